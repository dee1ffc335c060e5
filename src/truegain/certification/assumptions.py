"""What a verdict on class labels assumes, and the signs in a table that it does not hold."""

from collections.abc import Hashable, Iterator, Sequence

from truegain.certification.table import CountTable
from truegain.core.gate import Blocker
from truegain.core.settings import setting
from truegain.core.spelling import canonical
from truegain.core.wording import listed, percent

SLICE_ASSUMPTION = (
    "The slices were chosen beforehand, all of them occur, and they do not depend on the labels."
)
FAIR_MISTAKES = "have nothing to do with the item or the answers"
FOR_GRADES = "For grades, use truegain audit, or truegain compare if they are true."

_GRADE_WORDS = frozenset({"correct", "incorrect", "right", "wrong", "partial", "partially correct"})
_SUSPICIOUS_RUN = 30


def list_assumptions(epsilon: float, *, clustered: bool = False) -> tuple[str, ...]:
    """The conditions under which a verdict on noisy reports holds."""
    channel = (
        "Each of the judge's labels is either the true label or a random draw from one shared background "
        "distribution. Neither the chance of each nor the background depends on the item, its true label or "
        "the predictions"
    )
    if epsilon:
        channel += f", up to a distance of {percent(epsilon)} in total variation on every item"
    sampling = "The records are independent draws from the population where the candidate will be used."
    if clustered:
        sampling = (
            "The clusters are independent draws from the population where the candidate will be used. "
            "Accuracy is averaged within each cluster first, so every cluster counts equally. "
            "Labels may be correlated within a cluster, but a record's noise does not depend on the size of "
            "its cluster or on the other predictions in it."
        )
    return (
        channel + ". The judge's labels alone cannot confirm this.",
        sampling,
        "The policies and the witness regions were fixed without using these records. The test and, except "
        "in a monitor, the number of records were chosen beforehand. The classes include every "
        "possible label.",
    )


def doubts_about_a_judge(table: CountTable, stated_budget: float | None) -> Iterator[Blocker]:
    """The blockers that stand beside a gain shown by a judge's labels."""
    if stated_budget is None:
        yield Blocker(
            "judge-only",
            "This rests on a judge's labels alone. Real judges often favour one model, and their labels "
            "cannot show it. Have people label a sample, or state the share of labels that may be biased, "
            f"with {setting('epsilon')}.",
        )
    yield from grades_as_answers(table.classes)
    if table.n >= _SUSPICIOUS_RUN and not table.counts[table.report != table.candidate].any():
        yield Blocker(
            "judge-copies",
            "A judge's labels equal the candidate's answers on every row. If one was derived from the other, "
            "it says nothing about accuracy. Use another judge, or gold labels.",
        )


def grades_as_answers(classes: Sequence[Hashable]) -> Iterator[Blocker]:
    """A blocker if every class is a word for a grade. It belongs beside a gain."""
    if {canonical(str(label)) for label in classes} - {""} <= _GRADE_WORDS:
        yield Blocker(
            "doubtful-labels",
            f"The labels {listed(classes)} look like grades, but were read as answers. {FOR_GRADES}",
        )
