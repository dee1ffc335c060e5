"""Gathering every claim into the scorecard, for the page and for the CSV file."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pandas as pd

from truegain.core.files import write_atomically
from truegain.experiments.claims import separation, studies, theory
from truegain.experiments.claims.claim import VERDICTS, Claim, Kind

COLUMNS = ("claim", "source", "reported", "ours", "verdict", "note", "kind", "control")

# A line of algebra is far easier to reproduce than an experiment, so the kinds are counted apart.
KINDS: dict[Kind, str] = {
    "algebra": "Algebra",
    "simulation": "Guarantees, simulated",
    "experiment": "Experiments",
}
TOPICS = (
    separation.separation,
    separation.separation_proofs,
    theory.identification,
    theory.certification,
    theory.guarantees,
    theory.control_laws,
    studies.mutable_state,
    studies.minigrid,
    studies.controls,
    studies.witnesses,
    studies.general,
)


def gather_claims() -> dict[str, list[Claim]]:
    """Every topic's claims. A study that has no current records is run first."""
    return {topic.__name__: list(topic()) for topic in TOPICS}


def write_csv(claims: Iterable[Claim], path: Path) -> None:
    """One row per claim, in plain text."""
    table = pd.DataFrame(map(vars, claims), columns=COLUMNS)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, table.to_csv(index=False, lineterminator="\n"))


def verdict_counts(by_topic: Mapping[str, Sequence[Claim]]) -> pd.DataFrame:
    """How many claims of each kind got each verdict."""
    tally = Counter((claim.kind, claim.verdict) for claims in by_topic.values() for claim in claims)
    return pd.DataFrame(
        {"Verdict": verdict.capitalize()} | {title: tally[kind, verdict] for kind, title in KINDS.items()}
        for verdict in VERDICTS
    )


def claim_table(claims: Iterable[Claim]) -> pd.DataFrame:
    """Claims as Markdown cells. The source and notes share the claim's cell, so the table fits on paper."""
    rows: list[tuple[str | None, ...]] = [
        (
            _described(claim),
            _literal(claim.reported),
            _literal(claim.ours) or None,
            "**differs**" if claim.verdict == "differs" else claim.verdict,
        )
        for claim in claims
    ]
    return pd.DataFrame(
        rows or [("None.", None, None, None)], columns=["Claim", "The paper", "Ours", "Verdict"]
    )


def _described(claim: Claim) -> str:
    text = f"{_literal(claim.claim)} (the paper's {_literal(claim.source)})."
    if notes := f"{claim.note} {claim.control}".strip():
        text += f" *{_literal(notes)}*"
    return f"{text} See {{ref}}`{claim.passage}`." if claim.passage else text


def _literal(text: str) -> str:
    return re.sub(r"[\\`*_$<>\[\]{}&~]", r"\\\g<0>", text)
