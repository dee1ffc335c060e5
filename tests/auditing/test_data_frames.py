"""Columns as data frames hand them over."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from truegain import Audit

FRAME = pd.DataFrame({"old": np.arange(40) % 2, "new": np.arange(40) % 3, "passage": np.arange(40) // 2})
SHUFFLED = FRAME.sample(frac=1, random_state=0)


@pytest.mark.parametrize(
    "columns",
    [
        {"candidate": SHUFFLED.new},
        {"identical": SHUFFLED.old == SHUFFLED.new},
        {"clusters": SHUFFLED.passage},
    ],
)
def test_a_column_in_another_order_is_refused(columns):
    with pytest.raises(ValueError, match="different indexes"):
        Audit(FRAME.old, **{"candidate": FRAME.new, **columns}, budget=10)


@pytest.mark.parametrize("frame", [SHUFFLED, FRAME[FRAME.new > 0], FRAME.rename(index=lambda row: row + 1)])
def test_ids_that_could_be_taken_for_positions_are_refused(frame):
    with pytest.raises(ValueError, match="mistaken for positions"):
        Audit(frame.old, frame.new)


@pytest.mark.parametrize("rename", [str, lambda row: row + 1000])
def test_a_series_indexed_by_id_is_audited_by_id(rename):
    frame = SHUFFLED.rename(index=rename)
    by_id, by_position = Audit(frame.old, frame.new), Audit(frame.old.to_numpy(), frame.new.to_numpy())
    first, *rest = by_id.next_items(5)
    assert [first, *rest] == list(frame.index[by_position.next_items(5)])
    assert list(by_id.next_items(4, skip=[first])) == rest
    with pytest.raises(ValueError, match="an id from the index"):
        by_id.record(by_position.next_items()[0], incumbent=0, candidate=1)
    by_id.record(first, incumbent=0, candidate=1)
    assert list(by_id.outstanding) == rest


@pytest.mark.parametrize("options", [{"human": (None, SHUFFLED.old)}, {"by": {"passage": SHUFFLED.passage}}])
def test_grades_and_slices_must_have_the_scores_index(options):
    with pytest.raises(ValueError, match="different indexes"):
        Audit(FRAME.old, FRAME.new, **options)


@pytest.mark.parametrize(
    "column",
    [lambda x: pd.Series(x, dtype="string"), lambda x: pa.chunked_array([pa.array(x).dictionary_encode()])],
)
def test_a_null_cluster_is_missing(column):
    with pytest.raises(ValueError, match="no value for item 39"):
        Audit(FRAME.old, FRAME.new, clusters=column([*map(str, range(39)), None]), budget=10)


@pytest.mark.parametrize("preference", [False, np.True_, 0.5, 0, 1])
def test_a_preference_coded_from_0_to_1_is_refused(preference):
    audit = Audit(FRAME.old, FRAME.new, budget=10)
    with pytest.raises(ValueError, match="must be one of"):
        audit.record(audit.next_items()[0], preference=preference)
    assert audit.labels == 0


@pytest.mark.parametrize(
    "flags",
    [
        np.ma.array(np.arange(40) > 0, mask=np.arange(40) == 39),
        pd.Series([False, *[True] * 38, None], dtype="boolean"),
        pa.chunked_array([pa.array([False, *[True] * 38, None]).dictionary_encode()]),
    ],
)
def test_a_null_flag_never_marks_an_item_identical(flags):
    with pytest.raises(ValueError, match="True or False for each"):
        Audit(FRAME.old, FRAME.new, identical=flags, budget=10)


def test_a_masked_score_is_a_gap():
    gaps = np.arange(40) % 4 == 0
    masked = np.ma.array(np.where(gaps, np.inf, FRAME.new), mask=gaps)
    asked = [
        Audit(FRAME.old, new, budget=10).next_items(10).tolist() for new in (masked, masked.filled(np.nan))
    ]
    assert asked[0] == asked[1]


@pytest.mark.parametrize(
    "answer", [{"incumbent": np.ma.masked, "candidate": 1}, {"preference": np.ma.masked}]
)
def test_a_masked_grade_is_refused(answer):
    audit = Audit(FRAME.old, FRAME.new, budget=10)
    with pytest.raises(ValueError, match="must be"):
        audit.record(audit.next_items()[0], **answer)
    assert audit.labels == 0
