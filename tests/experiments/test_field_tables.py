from importlib.resources import files

import numpy as np
import pytest

from truegain.experiments.field_data import find_data
from truegain.experiments.field_tables import TABLES, load_judged, read_table
from truegain.experiments.field_tables.upstream import differing_tables


def test_the_tables_are_small_credited_and_free_of_text():
    package = files("truegain.experiments.field_tables")
    assert sum(len((package / f"{name}.csv").read_bytes()) for name in TABLES) < 1_500_000
    for name in TABLES:
        assert f"`{name}.csv`" in (package / "NOTICE.md").read_text("utf-8")
        for _, column in read_table(name).select_dtypes(exclude="number").items():
            assert column.str.len().max() < 40


@pytest.mark.parametrize(
    ("name", "count"),
    [("nq301", 45), ("xstest", 10), ("hanna", 55), ("arena", 10), ("imagenhub", 28), ("realsumm", 276)],
)
def test_each_pair_comes_once_with_the_better_system_as_candidate(name, count):
    pairs = load_judged(name)
    assert len(pairs) == len({frozenset((pair.incumbent, pair.candidate)) for pair in pairs}) == count
    for pair in pairs:
        assert pair.gain == -pair.swapped().gain > 0
        assert pair.incumbent_judged.shape == (len(pair.candidate_human), len(pair.judges))
        assert 0 <= np.nanmin(pair.candidate_judged) < np.nanmax(pair.candidate_judged) <= 1


def test_a_pairs_scores_belong_to_its_systems_item_by_item():
    wide = read_table("nq301").pivot(index="item", columns="system")
    for pair in load_judged("nq301"):
        assert pair.candidate_human.tolist() == wide["human", pair.candidate].tolist()
        assert pair.incumbent_judged[:, 3].tolist() == wide["judge_exact", pair.incumbent].tolist()


def test_an_arena_vote_of_one_goes_to_the_second_system():
    shares = read_table("arena").groupby(["system_a", "system_b"])["human"].mean()
    assert [pair.candidate for pair in load_judged("arena")] == [
        second if share > 0.5 else first for (first, second), share in shares.items()
    ]


@pytest.mark.parametrize("reader", [read_table, load_judged])
def test_an_unknown_name_is_refused(reader):
    with pytest.raises(ValueError, match=r"one of .*nq301"):
        reader("nq")


def test_the_stored_tables_are_what_upstream_gives():
    if (folder := find_data()) is None:
        pytest.skip("the upstream files are absent; run `make data`")
    assert differing_tables(folder) == []
