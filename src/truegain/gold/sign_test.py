"""A verdict from a few gold labels on the rows where the policies differ. It assumes nothing about noise."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any, TypeVar

import numpy as np
from scipy.special import bdtrc

from truegain.certification.assumptions import SLICE_ASSUMPTION, grades_as_answers
from truegain.core.checks import check_alpha, check_fraction
from truegain.core.gate import Blocker
from truegain.core.interval import Interval
from truegain.core.label_faults import TOO_MANY_TO_AGREE
from truegain.core.results import verdict_of
from truegain.core.slices import Slice, slice_blockers
from truegain.gold.certificate import GoldCertificate
from truegain.gold.channel import check_channel
from truegain.gold.gain import gain_over_clusters, gain_over_rows
from truegain.gold.parts import class_gains, classes_with_more_errors, slice_gains
from truegain.gold.sampling import seems_hand_picked
from truegain.gold.table import SKIPPED, GoldTable, read_rows

_Part = TypeVar("_Part", bound=Slice)
_BEYOND_CHANCE = 0.01

_GOLD_IS_RIGHT = "The gold labels are right, and every column holds answers, not grades of answers."
_ROW_ASSUMPTIONS = (
    _GOLD_IS_RIGHT,
    "The labelled rows were drawn at random from the disagreements, and their number was fixed beforehand.",
    "The records are independent draws from the population of interest, and no policy was tuned on them.",
)
_CLUSTER_ASSUMPTIONS = (
    _GOLD_IS_RIGHT,
    "Every cluster with a disagreement had the same chance to be labelled, its labelled rows were drawn at "
    "random from its disagreements, and the numbers were fixed beforehand.",
    "The clusters are independent draws from the population of interest, and no policy was tuned on them.",
    "The gain is that on a random row of a random cluster, so large and small clusters count alike.",
)
_CLUSTER_CHECK_ASSUMPTION = (
    "The check of the report, unlike the verdict, also takes a row's noise not to depend on the true labels "
    "of the other rows in its cluster."
)


def certify_with_gold(
    incumbent: Any,
    candidate: Any,
    gold: Any,
    *,
    report: Any = None,
    counts: Any = None,
    classes: Any = None,
    clusters: Any = None,
    alpha: float = 0.05,
    epsilon: float = 0.0,
    by: Any = None,
    allow: str | Iterable[str] = (),
) -> GoldCertificate:
    """Test the candidate exactly, on the disagreements that have a gold label.

    Pass every record, labelled or not, and choose the rows to label with ``sample_disagreements``.
    The verdict assumes nothing about the noise and never depends on the report.

    Args:
        incumbent: The incumbent's prediction for each record.
        candidate: The candidate's prediction for each record.
        gold: The true label of each record, or None, NaN or null on a row that was not drawn. On a drawn
            row that nobody could decide, put ``"cannot tell"``: it counts against either verdict.
        report: The noisy label of each record. If given, the result also tests the channel assumption.
        counts: A whole-number frequency for each row.
        classes: The label set. By default it is the labels seen.
        clusters: A cluster for each row. Give ``sample_disagreements`` the same ones.
        alpha: The level, strictly between 0 and 0.5.
        epsilon: The budget at which the channel assumption is tested.
        by: A slice for each row, such as its language, to get the gain on each slice as well.
        allow: The codes of blockers that you accept, such as ``"slice-worse"``.

    Returns:
        A ``GoldCertificate``, which is true exactly when the candidate is certified and no blocker stands.

    Raises:
        ValueError: If an argument is malformed, or the columns seem not to share one set of labels.

    Warns:
        LabelWarning: If spellings were merged, or the labels raise a blocker.

    Notes:
        The columns hold answers, not grades: a policy is right where its answer equals the gold label.
        The verdict is on overall accuracy. A slice shown worse is a blocker. So is a class whose recall is
        shown to fall, if the candidate makes more errors about it in all. So are labelled rows that plainly
        differ from the other disagreements, though a choice that no column reflects goes unseen.
        ``truegain.gold.parts`` has the proof for their intervals.

    See Also:
        ``sample_disagreements``: The rows to label.

        ``certify``: A verdict from noisy labels alone.

    References:
        McNemar (1947) for the test on discordant pairs, and Clopper and Pearson (1934) for the intervals.

    Examples:
        >>> from truegain import certify_with_gold
        >>> incumbent, candidate = [0] * 20, [1] * 10 + [0] * 10
        >>> gold = [1] * 9 + [0] + [None] * 10
        >>> result = certify_with_gold(incumbent, candidate, gold)
        >>> print(result.accepted, round(result.p_value, 4))
        True 0.0107
    """
    if gold is None:
        raise ValueError("gold must be a column with one entry per row, got None")
    columns = {"report": report, "counts": counts, "classes": classes, "clusters": clusters, "by": by}
    table = read_rows(incumbent, candidate, gold=gold, **columns)
    return certify_gold_table(table, alpha=alpha, epsilon=epsilon).with_blockers(allow=allow)


def certify_gold_table(table: GoldTable, *, alpha: float, epsilon: float) -> GoldCertificate:
    """``certify_with_gold`` for rows that have already been read."""
    alpha, epsilon, table = check_alpha(alpha), check_fraction(epsilon), table.collapsed()
    gain_of = gain_over_rows if table.clusters is None else gain_over_clusters
    worst, best = table.skipped_as(table.incumbent), table.skipped_as(table.candidate)
    gain, per_class, slices = gain_of(worst, alpha), class_gains(worst, alpha), slice_gains(worst, alpha)
    if best is not worst:
        gain = replace(gain, high=gain_of(best, alpha).high)
        per_class = tuple(map(_up_to, per_class, class_gains(best, alpha)))
        slices = tuple(map(_up_to, slices, slice_gains(best, alpha)))
    verdict = verdict_of(gain.low > 0, gain.high)
    # Any move of a threshold costs one class some recall. It is a harm if it buys too little precision.
    exposed = list(compress(per_class, classes_with_more_errors(worst)))
    doubts = _doubts_about_a_gain(table, slices, exposed) if verdict == "better" else ()
    assumptions: tuple[str, ...] = _ROW_ASSUMPTIONS if table.clusters is None else _CLUSTER_ASSUMPTIONS
    if table.clusters is not None and table.report is not None:
        assumptions += (_CLUSTER_CHECK_ASSUMPTION,)
    if table.slices is not None:
        assumptions += (SLICE_ASSUMPTION,)
    return GoldCertificate(
        verdict=verdict,
        interval=Interval(gain.low, gain.high, 1 - 2 * alpha),
        estimate=gain.estimate,
        p_value=gain.p_value,
        wins=table.total(worst.wins),
        losses=table.total(worst.losses),
        neither=table.total(table.checked & ~table.wins & ~table.losses),
        skipped=table.total(table.disagrees & (table.gold == SKIPPED)),
        labelled_agreements=table.total(~table.disagrees & (table.gold >= 0)),
        disagreements=table.total(table.disagrees),
        n=int(table.counts.sum()),
        n_clusters=None if table.clusters is None else int(table.clusters.max(initial=-1)) + 1,
        alpha=alpha,
        channel=None if table.report is None else check_channel(table, alpha=alpha, epsilon=epsilon),
        assumptions=assumptions,
        per_class=tuple(part for part in per_class if part.n),
        slices=slices,
        notes=table.labels.notes,
        blockers=(*table.labels.blockers, *doubts),
    )


def _doubts_about_a_gain(
    table: GoldTable, slices: Sequence[Slice], exposed: Sequence[Slice]
) -> Iterator[Blocker]:
    yield from slice_blockers(slices)
    yield from slice_blockers(exposed, part="class")
    yield from grades_as_answers(table.labels.classes)
    if table.counts.sum() >= TOO_MANY_TO_AGREE and not table.total(table.gold != table.report):
        yield Blocker(
            "judge-only",
            "The gold labels equal the judge's on every row, as if they were copied from them. Give as gold "
            "only what people labelled.",
        )
    if _seems_pasted(table):
        yield Blocker(
            "misplaced-gold",
            "Where the models agree, the gold labels match their answer no more than chance would. If a "
            "sheet's column was pasted into the table, they are on the wrong rows: match them by id, or give "
            "`truegain certify` the sheet itself.",
        )
    if seems_hand_picked(table):
        yield Blocker(
            "not-random",
            "The labelled disagreements differ from the unlabelled ones far beyond chance, in the models' "
            "answers, the judge's preference or the slice. Labels on chosen rows can make a worse model look "
            "better. Draw the rows with `truegain sample` or `sample_disagreements`, or label them all.",
        )


def _seems_pasted(table: GoldTable) -> bool:
    """A sheet holds only disagreements. Pasted, it falls on all rows alike, and is unrelated to them."""
    labelled, agree = table.gold >= 0, ~table.disagrees
    both = labelled & agree
    labels, trials = table.total(labelled), table.total(both)
    if labelled.all() or 2 * trials <= labels * table.total(agree) / table.counts.sum():
        return False
    frequency = np.bincount(table.gold[labelled], table.counts[labelled], table.n_classes)
    chance = table.counts[both] @ frequency[table.candidate[both]] / labels / trials
    matches = table.total(both & (table.gold == table.candidate))
    return bool(bdtrc(matches - 1, trials, chance) > _BEYOND_CHANCE)


def _up_to(worst: _Part, best: _Part) -> _Part:
    return replace(worst, interval=replace(worst.interval, high=best.interval.high))
