"""A matched comparison in words."""

from dataclasses import replace
from decimal import ROUND_DOWN, Context
from typing import TYPE_CHECKING

from truegain.core.reruns import rerun_warning
from truegain.core.slices import slice_table
from truegain.core.summary import Bar, IntervalChart, Summary, Table, Tone
from truegain.core.wording import counted, listed, named

if TYPE_CHECKING:
    from truegain.comparison.matched import MatchedComparison

TAKEN_AS_TRUE = (
    "This takes the scores as true. An LLM judge may favour either side, so its scores call for a check by "
    "people, with 'truegain audit'."
)
NEXT_STEPS = {
    "better": "If you trust the scores, switch. If a fallible judge gave them, run an audit first.",
    "worse": "Keep the incumbent.",
    "undecided": "Keep the incumbent for now. A larger, fresh set of items may decide.",
}
TONES: dict[str, Tone] = {"better": "good", "worse": "bad", "undecided": "neutral"}
GAIN_AXIS = "Candidate's score minus the incumbent's"

_PLAINLY_A_WIDER_SCALE = 10


def called(result: "MatchedComparison") -> tuple[str, str]:
    """The two names as a sentence shows them."""
    a, b = result.names
    return (a, b) if result.names == ("A", "B") else (named(a), named(b))


def between(low: float, high: float) -> str:
    return f"{low:+.3g} to {high:+.3g}"


def assumptions(result: "MatchedComparison") -> tuple[str, ...]:
    floor, ceiling = result.score_range
    untidy = []
    if _incomplete(result):
        untidy.append(
            "Whether an item went unmatched, or a run was dropped, had nothing to do with its scores. Only "
            "the interval that includes them does without this."
        )
    if result.repeated_in_a or result.repeated_in_b:
        untidy.append(
            "How often an item was run did not depend on the scores of those runs. Retrying only the "
            "failures raises that side's average."
        )
    if result.by and result.n_clusters is not None:
        untidy.append(
            "If a cluster spans slices, the slices' intervals need every slice that could occur to be among "
            "those seen. The verdict does not."
        )
    return (
        f"The {'items' if result.n_clusters is None else 'clusters'} are independent draws from the tasks of "
        "interest, and their number was not chosen by looking at the scores.",
        *untidy,
        "Neither system was tuned or selected on these items.",
        f"One evaluator scored both sides, higher is better, and no score can fall outside [{floor:g}, "
        f"{ceiling:g}].",
        "The result concerns that evaluator's scores, which may be biased, and not the truth.",
    )


def summarise(result: "MatchedComparison") -> Summary:
    headline, statement = finding(result)
    warnings, notes = remarks(result)
    if result.accepted and any(piece.verdict == "worse" for piece in result.slices):
        headline += " overall but lower on a slice"
    bars = [Bar("All items", result.interval)]
    bars += [Bar(str(piece.name), piece.interval) for piece in result.slices if piece.verdict == "worse"]
    return Summary(
        headline,
        f"{statement} {TAKEN_AS_TRUE}",
        _facts(result),
        notes=notes,
        assumptions=result.assumptions,
        next_step=NEXT_STEPS[result.verdict],
        tables=slice_tables(result),
        charts=[IntervalChart(bars, GAIN_AXIS, scale=1, threshold=-result.margin)],
        tone=TONES[result.verdict],
    ).warned(*warnings)


def finding(result: "MatchedComparison") -> tuple[str, str]:
    """The headline, and the sentence that says it in full."""
    (a, b), margin = called(result), f"{result.margin:g}"
    if result.winner == "b":
        return "Better: the candidate scores higher", f"{b} scores higher than {a}."
    if result.accepted:
        lower = f" It does score lower than {a}." if result.winner == "a" else ""
        return "Within the margin", f"{b} is less than {margin} below {a}, if it is below at all.{lower}"
    if result.verdict == "worse":
        by = f", by more than the margin of {margin}" if result.margin else ""
        return "Worse: the candidate scores lower", f"{b} scores lower than {a}{by}."
    if result.margin:
        lower = " It does score lower." if result.winner == "a" else ""
        return "Undecided", f"These items do not show whether {b} is within {margin} of {a}.{lower}"
    return (
        "Undecided",
        f"These items do not show which of {a} and {b} scores higher, nor that the two are equal.",
    )


def _facts(result: "MatchedComparison") -> list[tuple[str, str]]:
    a, b = called(result)
    size = counted(result.n, "matched item")
    if result.n_clusters is not None:
        size += f" in {counted(result.n_clusters, 'cluster')}, each counting equally"
    confidence = f"{100 * (result.interval.confidence or 0):.6g}% confidence"
    facts = [
        ("Gain", f"{result.gain:+.3g}, from {between(result.low, result.high)} ({confidence})"),
        ("Means", f"incumbent {a} {result.mean_a:.4g} and candidate {b} {result.mean_b:.4g}, on {size}"),
    ]
    if result.p_value is not None:
        p_value = f"= {result.p_value:.2g}" if result.p_value else "< 1e-300"
        facts.append(
            ("Exact test", f"{result.wins:,} wins against {result.losses:,} losses, two-sided p {p_value}")
        )
    if result.evaluator_drift is not None and result.task_shift is not None:
        down = Context(prec=3, rounding=ROUND_DOWN).create_decimal  # never promises more than was proved
        facts.append(
            (
                "Survives",
                f"evaluator drift below {down(result.evaluator_drift):f} on every score, or task shift below "
                f"{down(100 * result.task_shift):f}% in total variation, but not both in full",
            )
        )
    return facts


def slice_tables(result: "MatchedComparison", prefix: str = "") -> list[Table]:
    """The shared table of slices, with the gains in score units."""
    tables = []
    for column, pieces in result.by.items():
        table = slice_table(f"{prefix}By {column}", pieces, size="Items")
        gains = {str(piece.name): between(*piece.interval) for piece in pieces}
        rows = [(name, size, gains[name], verdict) for name, size, _, verdict in table.rows]
        tables.append(replace(table, columns=("Slice", "Items", "Gain", "Finding"), rows=rows))
    return tables


def remarks(result: "MatchedComparison") -> tuple[list[str], list[str]]:
    """The warnings and the notes."""
    (a, b), warnings = called(result), []
    for column, pieces in result.by.items():
        if worse := [piece.name for piece in pieces if piece.verdict == "worse"]:
            where = "the slice" if len(worse) == 1 else "the slices"
            of = "" if column == "slice" else f" of {named(column)}"
            warnings.append(f"{b} scores lower than {a} on {where} {listed(worse)}{of}.")
    fates = [
        (f"only in {a}, left out of the pairing", result.only_in_a),
        (f"only in {b}, left out of the pairing", result.only_in_b),
        (f"repeated in {a}, each averaged into one item", result.repeated_in_a),
        (f"repeated in {b}, each averaged into one item", result.repeated_in_b),
    ]
    notes = [f"{counted(len(ids), 'id')} {fate}: {listed(ids)}." for fate, ids in fates if ids]
    if _incomplete(result):
        low, high = result.worst_case_low, result.worst_case_high
        widest = f"Whatever the absent scores, the gain of {b} over every item is from {between(low, high)}."
        if result.verdict != "undecided" and low <= -result.margin <= high:
            warnings.append(f"Some items lack a score. {widest} They could overturn the conclusion.")
        else:
            notes.append(widest)
    for name, dropped in ((a, result.dropped_in_a), (b, result.dropped_in_b)):
        if dropped:
            notes.append(f"Dropped {counted(dropped, 'run')} of {name} with no score.")
    if result.accepted and result.gain_per_item is not None and result.gain_per_item <= -result.margin:
        warnings.append(
            f"Each cluster counts equally here. With each item counting equally, the gain of {b} is "
            f"{result.gain_per_item:+.3g}: it does worse in the large clusters."
        )
    warnings += [
        rerun_warning(name) for name, uneven in zip((a, b), result.uneven_runs, strict=True) if uneven
    ]
    if result.accepted and result.margin and _seem_shares(result):
        warnings.append(
            f"Neither mean score is above 1, though scores may reach {result.score_range[1]:g}. If they run "
            f"from 0 to 1, the margin of {result.margin:g} is on the wrong scale."
        )
    return warnings, notes


def _seem_shares(result: "MatchedComparison") -> bool:
    means = (result.mean_a, result.mean_b)
    return 0 <= min(means) <= max(means) <= 1 and result.score_range[1] >= _PLAINLY_A_WIDER_SCALE


def _incomplete(result: "MatchedComparison") -> bool:
    return bool(result.only_in_a or result.only_in_b or result.dropped_in_a or result.dropped_in_b)
