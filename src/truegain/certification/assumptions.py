"""What a verdict on a judge's labels assumes."""

from truegain.core.gate import Blocker
from truegain.core.settings import setting
from truegain.core.wording import percent

SLICE_ASSUMPTION = (
    "The slices were chosen beforehand, all of them occur, and they do not depend on the labels."
)
FAIR_MISTAKES = "have nothing to do with the item or the answers"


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


def judge_only() -> Blocker:
    """What stands beside a gain that rests on a judge, until the user states how biased it may be."""
    return Blocker(
        "judge-only",
        "This rests on a judge's labels alone. Real judges often favour one model, and their labels cannot "
        "show it. Have people label a sample, or state the share of labels that may be biased, with "
        f"{setting('epsilon')}.",
    )
