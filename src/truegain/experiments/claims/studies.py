"""The paper's claims about its experiments, beside the records of ours."""

import math
from collections.abc import Iterator

import numpy as np

from truegain.certification.releases import release_level
from truegain.experiments.claims.claim import OUR_EXAMPLE, Claim, Passage
from truegain.experiments.controls.tables import cell_table, predicted_acceptance
from truegain.experiments.learned_witnesses.tables import verdict_table
from truegain.experiments.minigrid.population import enumerate_population
from truegain.experiments.minigrid.protocol import CANDIDATE, INCUMBENTS
from truegain.experiments.minigrid.tables import comparison_table, success_table
from truegain.experiments.mutable_state import tables
from truegain.experiments.mutable_state.population import chance_agreement_accepts_constant_one
from truegain.experiments.mutable_state.protocol import REGIMES, Protocol
from truegain.experiments.mutable_state.selection import HARMFUL, HMM_IS_JOINT, INCUMBENT
from truegain.experiments.records import Records
from truegain.experiments.study import load_study
from truegain.experiments.verdicts import rerun

REPORTED_ACCURACY = {
    INCUMBENT: ("74.82%", "68.41%", "58.34%"),
    "joint-hmm": ("93.70%", "85.40%", "85.28%"),
    "selected": ("93.97%", "84.59%", "84.38%"),
}
# For each incumbent: its name, how many runs the paper certified, and their least and greatest budget.
REPORTED_MAZE_RUNS = {
    "constant_zero": ("constant zero", 9, "3.03%", "5.07%"),
    "last_write_wins": ("last-write-wins", 4, "0.18%", "1.37%"),
}
_FITTED_TO = "The paper omits its source accuracies, and ours were fitted to this figure."
_RESTS_ON_FIT = "Rests on our fitted source accuracies."
_RESTS_ON_READING = "Rests on the tie rule and starting belief that we chose to fit the paper's account."
_ABSENT, _NO_TABLES = (
    "not in our copy",
    "The text we worked from has the tables' captions but not their bodies.",
)
_PLAIN_TEST = "With paired agreement in place of the certificate"


def mutable_state() -> Iterator[Claim]:
    records, at = load_study("mutable_state").records(), Passage("sec-mutable-state-results", "Section 6.1")
    yield from accuracies(at, records)
    note = "The paper gives neither its code nor its hardware."
    yield at.citing("Appendix D").not_checkable("Run time of the mutable-state study", "42.55 seconds", note)

    at, selected = Passage("sec-mutable-state-selection", "Appendix D"), tables.revisions(records)["selected"]
    chances = tables.selection_chances(records, rng=np.random.default_rng(0))
    for name, chosen, count in (
        ("an HMM", [*HMM_IS_JOINT], 7),
        ("the suffix-two predictor", ["suffix-two"], 2),
    ):
        ours, chance = selected.isin(chosen).sum(), chances[chosen].sum(axis=1)
        row = at.draw(f"Runs that select {name}", count, ours, chance, "Chances are by resampling.")
        yield row.fitted("Rests on our fitted source accuracies and our smoothing.")

    at, protocol = Passage("sec-mutable-state-gate", "Section 6.1"), records.protocol
    verdicts = tables.comparisons(records).groupby("proposal")
    claim, harmful = (
        "Selected policies that the unrestricted certificate accepts",
        verdicts.get_group(HARMFUL),
    )
    yield at.always(claim, "9 of 9", verdicts.get_group("selected")["unrestricted"]).fitted(_RESTS_ON_FIT)
    yield at.draw(
        "Harmful constant-one proposals that paired agreement accepts",
        9,
        harmful["agreement"].sum(),
        [chance_agreement_accepts_constant_one(protocol, regime) for regime in protocol.run_names.values()],
        note="Needs only the audit rates and last-write-wins accuracies, which the paper prints.",
    ).against_count("With the unrestricted certificate instead", harmful["unrestricted"].sum())


def accuracies(at: Passage, records: Records[Protocol]) -> Iterator[Claim]:
    means, histories = tables.mean_accuracy(records), records.protocol.runs * records.protocol.test
    for policy, figures in REPORTED_ACCURACY.items():
        for regime, reported in zip(REGIMES, figures, strict=True):
            ours, selected = means.loc[policy, regime], policy == "selected"
            claim = f"{tables.POLICY_NAMES[policy]} accuracy, {tables.REGIME_NAMES[regime].lower()} regime"
            note = "We allow for test noise, not for the luck of selection." if selected else ""
            row = at.sampled(claim, reported, ours, math.sqrt(2 * ours * (1 - ours) / histories), note)
            yield row.fitted(_RESTS_ON_FIT if selected else _FITTED_TO)
    yield at.always(
        "Copy regimes in which the joint HMM beats the selected policy",
        "2 of 2",
        [means.loc["joint-hmm", regime] > means.loc["selected", regime] for regime in REGIMES[1:]],
        note="The two policies tie wherever every run selects the joint HMM.",
    ).fitted(_RESTS_ON_FIT)


def minigrid() -> Iterator[Claim]:
    records, at = load_study("minigrid").records(), Passage("sec-minigrid-results", "Section 6.2")
    protocol, comparisons, success = records.protocol, comparison_table(records), success_table(records)
    laws = map(enumerate_population(protocol).law, INCUMBENTS)
    others = [rerun(law, protocol.calibration_episodes, alpha=protocol.alpha) for law in laws]
    rows = []
    for incumbent, other in zip(INCUMBENTS, others, strict=True):
        name, reported, *_ = REPORTED_MAZE_RUNS[incumbent]
        runs = comparisons[comparisons["incumbent"] == incumbent]
        missed = len(runs.query("gain > 0 and not certified"))
        note = f"That leaves {missed} beneficial replacements uncertified (the paper: 5)."
        note = note if incumbent == "last_write_wins" else ""
        claim, chances = f"MiniGrid runs certified against {name}", [other.acceptance] * len(runs)
        rows.append(at.draw(claim, reported, runs["certified"].sum(), chances, note))
    claim = "MiniGrid comparisons accepted by the unrestricted certificate"
    chances = [other.unrestricted.mean() for other in others for _ in success.index]
    improved, beaten = comparisons.query("certified")["gain"] > 0, success["source_0"] > success[CANDIDATE]
    rows += [
        at.draw(claim, 0, comparisons["unrestricted"].sum(), chances),
        at.always("Every certified MiniGrid candidate improves held-out success", "all", improved),
        at.always("Source 0 beats the candidate in every MiniGrid run", "9 of 9", beaten),
    ]
    yield from (row.fitted(_RESTS_ON_READING) for row in rows)
    at, ours = at.citing("Tables 2 and 6"), f"candidate succeeds in {success[CANDIDATE].mean():.1%}"
    yield at.not_checkable("MiniGrid success rates and paired gains", _ABSENT, _NO_TABLES, ours)


def controls() -> Iterator[Claim]:
    records, at = load_study("controls").records(), Passage("sec-controls-lag", "Section 6.3")
    lag = cell_table(records, "lag")
    better, rest = lag[lag.kind == "beneficial"], lag[lag.kind != "beneficial"]
    note = f"{(~better.identifiable).sum()} of the {len(better)} cells cannot be identified."
    for kind, cells, remark in (("Beneficial", better, note), ("Null or harmful", rest, "")):
        chances = np.repeat(cells.predicted, cells.trials)
        row = at.draw(f"{kind} lagged proposals certified", 0, cells.accepted.sum(), chances, remark)
        yield row.against_count(_PLAIN_TEST, cells.agreement.sum())

    at, protocol = Passage("sec-controls-releases", "Section 6.3"), records.protocol
    cell, tally = protocol.release_cell(), records["results.json"]["releases"]
    levels = [release_level(protocol.alpha, release + 1) for release in range(protocol.releases)]
    chance = 1 - math.prod(1 - predicted_acceptance(cell.law, cell.n, alpha=level) for level in levels)
    claim = "Null series of ten releases with a false acceptance"
    yield at.draw(claim, 0, tally["accepted"], [chance] * tally["trials"]).uncounted(OUR_EXAMPLE)

    # The paper's other counts of cells follow from these two rows, and go in the notes.
    at, grid = Passage("sec-controls-grid", "Section 6.3"), cell_table(records, "grid")
    always, never = grid.predicted**grid.trials, (1 - grid.predicted) ** grid.trials
    full, empty = grid.accepted == grid.trials, grid.accepted == 0
    note = (
        f"The unrestricted certificate accepts {grid.unrestricted.sum()} samples (the paper: 0); "
        "it cannot accept a one-direction change. Chances are normal approximations."
    )
    row = at.draw("Grid cells certified in every repetition", 23, full.sum(), always, note)
    yield row.against_count(_PLAIN_TEST, (grid.agreement == grid.trials).sum())
    note = (
        f"That leaves {empty.sum()} never certified (the paper: 20), {(empty & grid.identifiable).sum()} of "
        "them identifiable (the paper: 4). Chances are normal approximations."
    )
    row = at.draw("Grid cells with partial power", 2, (~full & ~empty).sum(), 1 - always - never, note)
    yield row.against_count(_PLAIN_TEST, grid.agreement.between(1, grid.trials - 1).sum())


def witnesses() -> Iterator[Claim]:
    yield from _tolerated_budgets(Passage("sec-witnesses-sensitivity", "Section 6.4"))

    records, at = load_study("learned_witnesses").records(), Passage("sec-witnesses-results", "Section 6.4")
    verdicts = verdict_table(records)
    cells, severe = verdicts.query("regions == 'learned'"), verdicts.query("deviation == 0.1")
    moderate = verdicts.query("deviation == 0.03").groupby("regions")["certified"].sum()

    def helps(learned: int) -> Claim:
        return at.statement(
            "Learned witnesses help at moderate deviation",
            "more acceptances",
            f"learned {learned}, fixed {moderate['fixed']}, whole space {moderate['whole_space']}",
            holds=learned > moderate.drop("learned").max(),
            note=f"Counts are out of {records.protocol.replicates} replicates at γ = 0.03.",
        )

    def declines(count: int) -> Claim:
        ours = f"{count} of {len(severe)} certified"
        return at.statement(
            "Every choice of witnesses declines at ε = 0.10", "none certified", ours, not count
        )

    yield helps(moderate["learned"]).against("With no learning", helps(moderate["whole_space"]))
    budgeted, nominal = map(declines, severe[["certified", "nominal_certified"]].sum())
    yield budgeted.against("Without the budget", nominal)
    least, most = cells["test_gain"].min(), cells["test_gain"].max()
    row = at.statement(
        "The ridge candidates are beneficial", "gain > 0", f"{least:.3f} to {most:.3f}", least > 0
    )
    yield row.uncounted("A fitted classifier can hardly lose to a constant answer.")
    yield at.citing("Table 3").not_checkable(
        "Acceptance counts and gains of the learned-witness study",
        _ABSENT,
        note="The text we worked from has the table's caption but not its body.",
        ours=f"learned regions certify {cells['certified'].sum()} of {len(cells)}",
    )


def _tolerated_budgets(at: Passage) -> Iterator[Claim]:
    records, rng = load_study("minigrid").records(), np.random.default_rng(0)
    protocol, comparisons = records.protocol, comparison_table(records)
    for incumbent, (name, certified, least, greatest) in REPORTED_MAZE_RUNS.items():
        ours = comparisons.loc[comparisons["incumbent"] == incumbent, "epsilon_max"].dropna()
        law = enumerate_population(protocol).law(incumbent)
        others = rerun(law, protocol.calibration_episodes, alpha=protocol.alpha, draws=40_000)
        budgets = others.epsilon_max[others.bound > 0]
        for end, extreme, reported in (("Least", np.min, least), ("Greatest", np.max, greatest)):
            spreads = [extreme(rng.choice(budgets, (5_000, n)), axis=1).std() for n in (certified, len(ours))]
            claim = f"{end} tolerated budget among MiniGrid runs certified against {name}"
            yield at.sampled(claim, reported, extreme(ours), math.hypot(*spreads)).fitted(_RESTS_ON_READING)


def general() -> Iterator[Claim]:
    """The claims that no chapter can recompute."""
    at = Passage("sec-limitations-experiments", "Section 8")
    note = "The paper gives no policies, splits or report channel for these data."
    for claim, reported in (
        ("EEG accuracy before and after a revision that a nominal test accepted", "70.69% to 37.07%"),
        ("Occupancy accuracy before and after its revision", "55.36% to 99.49%"),
        ("Of those two revisions, accepted by the unrestricted certificate", "0 of 2"),
    ):
        yield at.not_checkable(claim, reported, note)
    claim = "Other baselines, override counts and paired intervals of the mutable-state study"
    yield at.citing("Tables 4 and 5").not_checkable(claim, _ABSENT, _NO_TABLES)
    note = "The text we worked from has no pictures. What their captions say is checked in other rows."
    yield at.citing("Figures 1 to 3").not_checkable("Values plotted in the figures", _ABSENT, note)
