from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import truegain
from truegain.core.label_check import LabelError, Remedies, check_labels
from truegain.core.labels import read_column

pytestmark = pytest.mark.filterwarnings("error")

WORDS = ["ham"] * 60 + ["spam"] * 60
CODES = np.repeat([0, 1, 2], 40)
# One model twice: how the incumbent's answers were written, and how the other columns' were.
DISGUISES = {
    "renamed": ([word.replace("ham", "not_spam") for word in WORDS], WORDS),
    "rare class renamed": (["a"] * 500 + ["other"] * 6, ["a"] * 500 + ["misc"] * 6),
    "half in capitals": (["Ham"] * 30 + WORDS[30:], WORDS),
    "text among numbers": (["1"] * 30 + [1] * 30 + [0] * 60, [1] * 60 + [0] * 60),
    "float32": (np.float32([0.1] * 60 + [0.5] * 60), np.float64([0.1] * 60 + [0.5] * 60)),
    "counted from 1": (CODES + 1, CODES),
    "many classes counted from 1": (np.arange(400) % 200 + 1, np.arange(400) % 200),
    "bytes": ([word.encode() for word in WORDS], WORDS),
    "thousands": (["1,200"] * 3 + ["7"] * 9, ["1200"] * 3 + ["7"] * 9),
}
ENTRANCES = {
    "certify": lambda old, new: truegain.certify(old, new, new),
    "gold": lambda old, new: truegain.certify_with_gold(old, new, new),
    "panel": lambda old, new: truegain.certify_with_panel(old, new, {"a": new, "b": new}),
    "plan": lambda old, new: truegain.plan_from_pilot(old, new, new),
    "sample": truegain.sample_disagreements,
    "monitor": lambda old, new: truegain.Monitor(set(new)).update(old, new, new),
}


@pytest.mark.parametrize("entrance", ENTRANCES)
@pytest.mark.parametrize("disguise", DISGUISES)
def test_no_disguise_certifies_a_model_against_itself(disguise, entrance):
    with pytest.raises(ValueError):
        ENTRANCES[entrance](*DISGUISES[disguise])


def test_a_renamed_reference_is_refused_even_beside_a_sound_one():
    renamed, words = DISGUISES["renamed"]
    with pytest.raises(ValueError, match="gold holds 'not_spam' and never 'ham'"):
        truegain.certify_with_gold(words, words[::-1], renamed, report=words)


def test_a_class_that_is_renamed_only_sometimes_gets_a_warning():
    with pytest.warns(truegain.LabelWarning, match=r"Only incumbent holds 'ok' \(30 rows\)"):
        result = truegain.certify_with_gold(["ok"] * 30 + WORDS[30:], WORDS, WORDS)
    assert "ready to ship" not in str(result)


@pytest.mark.parametrize(
    ("old", "new", "blocks"),
    [
        ({f"1 (sure: {i})": 1 for i in range(60)}, {}, True),
        ({"-1": 6}, {}, True),
        ({"7": 60}, {}, True),
        ({"7": 6}, {}, False),
        ({}, {"I cannot say": 6}, False),
        ({}, {"I cannot say": 60}, True),
    ],
)
def test_unparsed_answers_block_where_they_could_mislead(old, new, blocks):
    plain = {"0": 200, "1": 200}
    labels = check_labels({"old": plain | old, "new": plain | new, "gold": plain}, gold="gold")
    assert [blocker.code for blocker in labels.blockers] == ["doubtful-labels"] * blocks


def test_a_merge_is_reported_and_gives_the_result_of_clean_columns():
    with pytest.warns(truegain.LabelWarning, match=r"'HAM ' as 'ham' \(60 cells\)") as caught:
        result = truegain.certify([word.upper() + " " for word in WORDS], WORDS, WORDS)
    assert caught[0].filename == __file__
    assert (result.classes, result.terms["disagreements"]) == (("ham", "spam"), 0)
    assert "Merged spellings" in result.to_markdown()


def test_spellings_that_look_like_classes_are_refused_until_declared():
    tallies = {"old": {"c": 100, "C": 20}, "new": {"c": 30, "C": 120}, "judge": {"c": 130, "C": 20}}
    with pytest.raises(LabelError, match=r"ambiguous.*after --classes"):
        check_labels(tallies, remedies=Remedies(classes="list them after --classes"))
    apart = check_labels(tallies, classes=["c", "C"])
    assert (apart.class_of, apart.keys, apart.notes) == ({"c": "c", "C": "C"}, {"c": "c", "C": "C"}, ())
    assert apart.find(" C") == "C"
    together = check_labels(tallies, classes=["c"])
    assert together.class_of["C"] == "c"
    assert "160 cells" in together.notes[0]


def test_cluster_ids_and_slices_are_never_merged():
    ids = ["a", "A", "a ", "1", "1.0", "01"] * 20
    result = truegain.certify(WORDS, WORDS[::-1], WORDS, clusters=ids, by=ids)
    assert result.terms["clusters"] == len(result.slices) == 6


@pytest.mark.parametrize(
    ("labels", "mark"), [((0, 1), -1), ((0, 1), -100), (("a", "b"), "nan"), (("a", "b"), "")]
)
def test_a_placeholder_for_no_gold_is_named_with_its_rows(labels, mark):
    old, new = list(labels) * 20, list(labels[::-1]) * 20
    with pytest.raises(ValueError, match=rf"gold has ('?{mark}'?|empty text) as a label \(30 rows\)"):
        truegain.certify_with_gold(old, new, new[:10] + [mark] * 30)


def test_minus_one_is_a_class_if_a_model_predicts_it():
    assert truegain.certify_with_gold([-1, 1] * 9, [1, -1] * 9, [1, -1] * 9).wins == 18


def test_misspelt_gold_is_refused_with_the_cell_as_written():
    tallies = {"old": Counter(WORDS), "new": Counter(WORDS), "truth": {"ham": 9, "spam": 9, "Spma ": 2}}
    with pytest.raises(LabelError, match=r"2 rows.*close to 'spam'") as caught:
        check_labels(tallies, gold="truth")
    assert (caught.value.column, caught.value.values) == ("truth", ("Spma ",))


def test_diagnosis_codes_and_wrong_sums_are_labels():
    codes = [f"{250 + k % 25}.1" for k in range(75)]
    assert len(truegain.certify(codes, codes[::-1], codes).classes) == 25
    rng = np.random.default_rng(0)
    sums = rng.integers(1000, 100_000, 200)
    weak = np.where(rng.random(200) < 0.2, sums, sums + rng.integers(1, 500, 200))
    assert truegain.certify_with_gold(weak.astype(str), sums.astype(str), sums.astype(str))
    with pytest.raises(ValueError, match="looks like ids"):
        truegain.certify(np.arange(200), np.arange(200) % 3, np.arange(200) % 2)


CELLS = ["a", None, "b", None]


@pytest.mark.parametrize(
    "column",
    [
        pa.array(CELLS).dictionary_encode(),
        pa.chunked_array([pa.array(CELLS[:2]).dictionary_encode(), pa.array(CELLS[2:]).dictionary_encode()]),
        pl.Series(CELLS, dtype=pl.Categorical),
        pl.Series(CELLS, dtype=pl.Enum(["b", "a"])),
        pd.Series(CELLS, dtype="category"),
        pd.Series(CELLS, dtype="string"),
        pd.Series(pd.arrays.ArrowExtensionArray(pa.array(CELLS).dictionary_encode())),
    ],
)
def test_nulls_are_missing_in_every_kind_of_column(column):
    assert read_column(column, "gold").tally(np.ones(4, int)) == {"a": 1, "b": 1}
    with pytest.raises(ValueError, match=r"report has 2 missing label\(s\), the first at position 1"):
        truegain.certify(list("abab"), list("abba"), column)


@pytest.mark.parametrize("make", [pl.Series, pa.array, lambda cells: pd.Series(cells, dtype="Int64")])
def test_large_whole_numbers_stay_exact_beside_nulls(make):
    assert read_column(make([2**60 + 1, None]), "gold").tally(np.ones(2, int)) == {2**60 + 1: 1}


@pytest.mark.parametrize("entrance", ENTRANCES)
def test_indexes_that_differ_are_refused(entrance):
    column = pd.Series(WORDS)
    for other in (column.iloc[::-1], column.set_axis(column.index + 1)):
        with pytest.raises(ValueError, match="matched by position"):
            ENTRANCES[entrance](other, column)
    ENTRANCES[entrance](column, column.copy())


@settings(max_examples=100, deadline=None, derandomize=True)
@given(
    st.lists(
        st.dictionaries(
            st.sampled_from(["a", "A", "a.", "b", "1", "1.0", "01", "-1", "nan", 1, 2.5]), st.integers(1, 30)
        ),
        min_size=2,
        max_size=4,
    )
)
def test_the_outcome_ignores_the_order_of_the_cells(columns):
    def outcome(step):
        try:
            return check_labels(
                {str(j): dict(list(x.items())[::step]) for j, x in enumerate(columns)}, gold="2"
            )
        except LabelError:
            return None

    assert outcome(1) == outcome(-1)


@pytest.mark.parametrize(("classes", "rows"), [(2, 10), (3, 30), (10, 60), (100, 200), (1000, 2000)])
def test_honest_columns_are_neither_refused_nor_warned_of(classes, rows):
    rng = np.random.default_rng(classes)
    for _ in range(40):
        truth = rng.integers(classes, size=rows)
        columns = [
            np.where(rng.random(rows) < p, truth, rng.integers(classes, size=rows)) for p in (0.6, 0.9, 0.7)
        ]
        assert not check_labels({str(j): Counter(x.tolist()) for j, x in enumerate(columns)}).blockers


def test_a_panels_judges_must_share_their_index():
    judge = pd.Series(WORDS)
    with pytest.raises(ValueError, match="different indexes"):
        truegain.certify_with_panel(WORDS, WORDS[::-1], {"a": judge, "b": judge.iloc[::-1]})
