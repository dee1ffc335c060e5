"""What a system did, or left undone, must not slip past an audit."""

import pytest
from support.commands import write_csv

from truegain.reading.items import read_items


@pytest.mark.parametrize("show", [(), ("tool_calls",)])
def test_a_column_of_tool_calls_tells_equal_words_apart(show):
    header = ["id", "answer", "tool_calls"]
    old = write_csv("old.csv", [[n, "Done.", "cancel"] for n in range(3)], header)
    new = write_csv("new.csv", [[n, "Done.", "cancel" if n else "delete"] for n in range(3)], header)
    items = read_items([old, new], texts=True, show=show)
    assert [items.answers(0, n) == items.answers(1, n) for n in range(3)] == [False, True, True]
    assert items.answers(1, 0)[0].shown == (("tool_calls", "delete"),)


@pytest.mark.parametrize(
    ("last", "codes"),
    [([2, "new", "c"], []), ([2, "old", "c"], ["missing-rows"]), (["", "new", "c"], ["missing-rows"])],
)
def test_a_system_alone_cannot_leave_items_out(last, codes):
    table = write_csv("t.csv", [[1, "old", "a"], [1, "new", "b"], last], ["id", "system", "answer"])
    items = read_items(table, candidate="new", alone=True, texts=True, empty="drop")
    assert [blocker.code for blocker in items.blockers] == codes
