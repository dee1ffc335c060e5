"""The doubts about a gain that only the whole table of class labels shows."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from scipy.special import bdtrc

from truegain.core.gate import Blocker
from truegain.core.settings import setting
from truegain.core.spelling import canonical
from truegain.core.wording import counted, listed, named
from truegain.reading.records import Records

FOR_GRADES = "For grades, use truegain audit, or truegain compare if they are true."
_GRADE_WORDS = frozenset({"correct", "incorrect", "right", "wrong", "partial", "partially correct"})
_SUSPICIOUS_RUN = 30
_BEYOND_CHANCE = 0.01


def doubts_about_a_gain(records: Records, least_gain: float) -> Iterator[Blocker]:
    """The blockers that stand beside a gain of at least `least_gain`."""
    rows = int(records.counts.sum())
    if {canonical(label) for label in records.classes} - {""} <= _GRADE_WORDS:
        yield Blocker(
            "doubtful-labels",
            f"The labels {listed(records.classes)} look like grades, but were read as answers. {FOR_GRADES}",
        )
    # Each lost row could be a loss, and with clusters a whole cluster.
    units = rows if records.clusters is None else len(set(records.clusters))
    if records.lost >= least_gain * units:
        yield Blocker(
            "missing-rows",
            f"Left out for want of a match or a label: {counted(records.lost, 'row')}. If the candidate is "
            "wrong there and the incumbent right, no gain is shown. Supply them.",
        )
    if records.gold is not None and _gold_seems_pasted(records):
        yield Blocker(
            "misplaced-gold",
            "Where the models agree, the gold labels match their answer no more than chance would. If a "
            f"sheet's column was pasted into the table, they are on the wrong rows: use {setting('sheet')}.",
        )
    if records.gold is None and rows >= _SUSPICIOUS_RUN:
        for judge, report in records.reports.items():
            if (report == records.candidate).all():
                yield Blocker(
                    "judge-copies",
                    f"{named(judge)} equals the candidate on every row. If one was derived from the other, "
                    "it says nothing about accuracy. Use another judge, or gold labels.",
                )


def _gold_seems_pasted(records: Records) -> bool:
    """A sheet holds only disagreements. Pasted, it falls on all rows alike, and is unrelated to them."""
    assert records.gold is not None
    counts, agree = records.counts, records.incumbent == records.candidate
    labelled = np.array([label is not None for label in records.gold], bool)
    labels, both = int(counts[labelled].sum()), labelled & agree
    trials = int(counts[both].sum())
    if labelled.all() or 2 * trials <= labels * counts[agree].sum() / counts.sum():
        return False
    frequency: Counter[str] = Counter()
    for label, count in zip(records.gold[labelled], counts[labelled], strict=True):
        frequency[label] += count
    chance = counts[both] @ [frequency[answer] for answer in records.candidate[both]] / labels / trials
    matches = int(counts[both & (records.gold == records.candidate)].sum())
    return bool(bdtrc(matches - 1, trials, chance) > _BEYOND_CHANCE)
