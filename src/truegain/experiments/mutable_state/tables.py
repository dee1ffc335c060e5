"""Tidy tables read from the study's records."""

import numpy as np
import pandas as pd
from scipy.stats import norm

from truegain.certification.table import CountTable
from truegain.experiments.mutable_state.protocol import REGIMES, Protocol
from truegain.experiments.mutable_state.selection import (
    CANDIDATES,
    HARMFUL,
    INCUMBENT,
    LockedPolicies,
)
from truegain.experiments.mutable_state.study import RULES, audit_tables, read_reports
from truegain.experiments.records import Records

POLICY_NAMES = {
    INCUMBENT: "Last-write-wins",
    "current-anchor": "Current anchor",
    "native-nous": "Native Nous",
    "root-capped-nous": "Root-capped Nous",
    "suffix-one": "Suffix-one",
    "suffix-two": "Suffix-two",
    "independent-hmm": "Independent HMM",
    "joint-hmm": "Joint HMM",
    "selected": "Selected",
    HARMFUL: "Constant one",
}
REGIME_NAMES = dict(zip(REGIMES, ("Independent", "Copied", "Delayed copy"), strict=True))


def accuracies(records: Records[Protocol]) -> pd.DataFrame:
    """One row per run and policy: test accuracy and, for the candidates, development next-anchor accuracy."""
    results, locks = records["results.json"], records["policies.json"]
    return pd.DataFrame(
        {
            "run": run,
            "regime": regime,
            "policy": policy,
            "accuracy": accuracy,
            "development": locks[run]["development_accuracy"].get(policy, np.nan),
            "selected": policy == locks[run]["selected"],
        }
        for run, regime in records.protocol.run_names.items()
        for policy, accuracy in results[run]["accuracy"].items()
    )


def mean_accuracy(records: Records[Protocol]) -> pd.DataFrame:
    """Policies down, regimes across."""
    return accuracies(records).pivot_table("accuracy", "policy", "regime", sort=False)


def accuracy_table(records: Records[Protocol]) -> pd.DataFrame:
    """The paper's Table 4: percentage accuracy, as mean ± sample standard deviation over the runs."""

    def summary(values: pd.Series) -> str:
        spread = f" ± {100 * values.std():.2f}" if len(values) > 1 else ""
        return f"{100 * values.mean():.2f}{spread}"

    cells = accuracies(records).groupby(["policy", "regime"])["accuracy"].agg(summary).unstack()
    named = cells.loc[list(POLICY_NAMES), list(REGIMES)].rename(index=POLICY_NAMES, columns=REGIME_NAMES)
    return named.rename_axis(index="Policy", columns=None).reset_index()


def revisions(records: Records[Protocol]) -> pd.DataFrame:
    """One row per run: the governed memory against last-write-wins, with a paired normal 95% interval."""
    results, locks, receipts = (records[f"{name}.json"] for name in ("results", "policies", "receipts"))
    frame = pd.DataFrame(
        {
            "run": run,
            "regime": regime,
            "selected": locks[run]["selected"],
            "certified": receipts[run]["verdict"]["accepted"],
            **{name: value for name, value in results[run].items() if name != "accuracy"},
        }
        for run, regime in records.protocol.run_names.items()
    )
    radius = norm.ppf(0.975) * frame["standard_error"]
    return frame.assign(low=frame["gain"] - radius, high=frame["gain"] + radius)


def revision_table(records: Records[Protocol]) -> pd.DataFrame:
    """The paper's Table 5, with gains in percentage points."""
    return pd.DataFrame(
        {
            "Run": row.run.capitalize().replace("-", " "),
            "Selected": POLICY_NAMES[row.selected],
            "Certified": row.certified,
            "Gain (95% interval)": f"{100 * row.gain:.1f} ({100 * row.low:.1f} to {100 * row.high:.1f})",
            "Mended": row.beneficial,
            "Broken": row.harmful,
        }
        for row in revisions(records).itertuples()
    )


def calibration_tables(records: Records[Protocol]) -> dict[tuple[str, str], CountTable]:
    """The calibration counts by run and proposal ("selected" or "constant-one"), against last-write-wins."""
    calibration = records["calibration.npz"]
    tables: dict[tuple[str, str], CountTable] = {}
    for run, lock in records["policies.json"].items():
        reports, audit = read_reports(calibration, run), calibration[f"{run}.audit"]
        counted = audit_tables(LockedPolicies.from_dict(lock), reports, audit)
        tables |= {(run, proposal): table for proposal, table in counted.items()}
    return tables


def comparisons(records: Records[Protocol]) -> pd.DataFrame:
    """One row per run and proposal: its proxy gain in calibration, its test gain, and each rule's verdict."""
    results, certificates = records["results.json"], records["certificates.json"]
    return pd.DataFrame(
        {
            "run": run,
            "proposal": proposal,
            "proxy_gain": table.proxy_gain,
            "gain": results[run]["accuracy"][proposal] - results[run]["accuracy"][INCUMBENT],
            **{rule: certificates[run][proposal][rule]["accepted"] for rule in RULES},
        }
        for (run, proposal), table in calibration_tables(records).items()
    )


def selection_chances(
    records: Records[Protocol], *, rng: np.random.Generator, trials: int = 200
) -> pd.DataFrame:
    """Runs down, candidates across: how often each wins a development split resampled from the test set."""
    reports, predictions = records["reports.npz"], records["predictions.npz"]
    chances = {}
    for run in records.protocol.run_names:
        answers = np.array([predictions[f"{run}.{name}"] for name in CANDIDATES])
        agrees = answers == reports[f"{run}.test.next_anchor"]
        resamples = rng.integers(records.protocol.test, size=(trials, records.protocol.development))
        winners = agrees[:, resamples].sum(axis=2).argmax(axis=0)
        chances[run] = np.bincount(winners, minlength=len(CANDIDATES)) / trials
    return pd.DataFrame.from_dict(chances, orient="index", columns=list(CANDIDATES))
