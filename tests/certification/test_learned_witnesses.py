import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.validity import holds_level

from truegain.certification.certify import accepts, certify
from truegain.certification.learned_witnesses import Split, design_regions, split_records

COLOURS = np.array(["red", "green", "blue"])


def always(label):
    return lambda histories: np.full(len(histories), label)


def given_score(score):
    return lambda histories, report: score


def by_position(histories):
    return np.column_stack([-np.asarray(histories), histories])


def memorise(histories, report):
    """The most overfitted score there is: the report itself for a known history."""
    known = dict(zip(histories.tolist(), report, strict=True))
    return lambda asked: by_position([known.get(history, 0) for history in asked.tolist()])


def three_colours(n, seed):
    rng = np.random.default_rng(seed)
    histories = rng.normal(size=(n, 3))
    report = np.where(rng.random(n) < 0.8, COLOURS[histories.argmax(axis=1)], "green")
    return split_records(histories, report, design=n // 4, selection=n // 4, rng=rng)


def biased_null(n, rng):
    """The truth is a fair coin and the reports favour 1, so constant one gains nothing on constant zero."""
    return Split(rng.random(n), (rng.random(n) < 0.8).astype(int), rng.integers(2**62, size=n))


@pytest.mark.parametrize("method", ["hoeffding", "betting"])
def test_any_labels_and_any_method_give_the_plain_certificate_with_the_learned_masks(method):
    design, selection, calibration = three_colours(8_000, 0)
    witnesses = design_regions(design, given_score(np.asarray), classes=COLOURS).select(selection)
    policies = {"incumbent": always("red"), "candidate": lambda histories: COLOURS[histories.argmax(axis=1)]}
    certificate = witnesses.certify(calibration, **policies, epsilon=0.01, method=method)
    columns = [policy(calibration.histories) for policy in policies.values()]
    masks = witnesses.masks(calibration.histories)
    plain = certify(
        *columns, calibration.report, witnesses=masks, classes=COLOURS, epsilon=0.01, method=method
    )
    assert certificate.accepted
    assert (certificate.bound, certificate.method) == (plain.bound, method)


@pytest.mark.parametrize("method", ["hoeffding", "betting"])
def test_the_level_holds_for_a_memorising_score_unless_calibration_is_passed_off_as_fresh(method):
    rng, trials = np.random.default_rng(1), 50
    honest = cheating = 0
    for _ in range(trials):
        design, selection, calibration = (biased_null(300, rng) for _ in range(3))
        renamed = [Split(design.histories, design.report, split.ids) for split in (selection, calibration)]
        family = design_regions(design, memorise, classes=[0, 1])

        def verdict(selection, calibration, family=family):
            table = family.select(selection).tabulate(calibration, incumbent=always(0), candidate=always(1))
            return accepts(table, method=method)

        honest += verdict(selection, calibration)
        cheating += verdict(*renamed)
    assert holds_level(honest, trials, 0.05)
    assert not holds_level(cheating, trials, 0.05)


@settings(max_examples=40, deadline=None)
@given(st.integers(0, 2**32), st.integers(4, 60))
def test_selection_takes_the_lowest_rate_and_then_the_largest_region(seed, n):
    design, selection, _ = three_colours(n, seed)
    family = design_regions(design, given_score(np.round), classes=COLOURS, quantiles=[0.9, 0.1, 0.5])
    witnesses = family.select(selection)
    for k, colour in enumerate(COLOURS):
        options = []
        for threshold in np.quantile(np.round(design.histories[:, k]), [0.1, 0.5, 0.9]):
            inside = np.array(selection.report)[np.round(selection.histories[:, k]) <= threshold]
            options.append((np.mean(inside == colour) if len(inside) else 1.0, -threshold))
        assert witnesses.thresholds[k] == -min(options)[1]


def test_split_records_deals_every_row_once_with_its_own_report():
    splits = split_records(np.arange(10) * 2, list("abcdefghij"), design=3, selection=2, rng=0)
    assert list(map(len, splits)) == [3, 2, 5]
    rows = [row for split in splits for row in zip(split.ids, split.histories, split.report, strict=True)]
    assert sorted(rows) == [(index, 2 * index, "abcdefghij"[index]) for index in range(10)]


DESIGN = Split([0.1, 0.2, 0.9], [0, 0, 1], ["a", "b", "c"])
SELECTION = Split([0.1, 0.2, 0.9], [0, 0, 1], ["d", "e", "f"])
FAMILY = design_regions(DESIGN, given_score(by_position), classes=[0, 1])


def calibrate(split, candidate=None):
    return FAMILY.select(SELECTION).certify(
        split, incumbent=always(0), candidate=candidate or always(1), epsilon=0
    )


def test_an_empty_calibration_split_is_not_certified():
    assert not calibrate(Split([], [], [])).accepted


@pytest.mark.parametrize(
    ("message", "call"),
    [
        ("selection reuses 3", lambda: FAMILY.select(DESIGN)),
        ("calibration reuses 1", lambda: calibrate(Split([0.3, 0.4], [0, 1], ["a", "z"]))),
        ("calibration reuses 3", lambda: calibrate(SELECTION)),
        ("calibration must be a Split", lambda: calibrate([0.3])),
        ("candidate must be a function", lambda: calibrate(Split([0.3], [0], ["z"]), candidate=[1])),
        ("selection has no records", lambda: FAMILY.select(Split([], [], []))),
        ("outside classes", lambda: FAMILY.select(Split([0.5], [2], ["z"]))),
        ("same length", lambda: Split([0.5], [0, 1], [0, 1])),
        ("ids must be distinct", lambda: Split([0.5, 0.5], [0, 1], [7, 7])),
        ("report", lambda: Split([0.5], [None], [7])),
        ("one column per class", lambda: design_regions(DESIGN, given_score(np.asarray), classes=[0, 1])),
        ("infinite", lambda: FAMILY.select(Split([np.nan], [0], ["z"]))),
        ("learn_score must return", lambda: design_regions(DESIGN, given_score(None), classes=[0, 1])),
        ("quantiles", lambda: design_regions(DESIGN, memorise, classes=[0, 1], quantiles=[])),
        ("quantiles", lambda: design_regions(DESIGN, memorise, classes=[0, 1], quantiles=[1.5])),
        ("no calibration", lambda: split_records([1, 2], [0, 1], design=1, selection=1, rng=0)),
    ],
)
def test_misuse_is_refused_with_its_cause(message, call):
    with pytest.raises(ValueError, match=message):
        call()
