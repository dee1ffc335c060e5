import pytest

from truegain.publishing.pipeline.chapter import BuildError, read_chapter
from truegain.publishing.pipeline.glue_check import check_glued_names

GLUED = {
    "coins": {"heads": {"text/plain": "2"}, "side": {"text/plain": "'up'"}},
    "dice": {"sixes": {"text/plain": "1"}},
}


def check(passage):
    check_glued_names({"coins": read_chapter("coins", f"# Coins\n\nWe see\n{passage}\n")}, GLUED)


def test_right_names_pass():
    check("{glue:text}`heads:,d` {glue:text}`side` {glue:text}`dice.ipynb::sixes:.0%`")


@pytest.mark.parametrize(
    ("passage", "message"),
    [
        ("{glue:text}`head:d`", "no cell of coins glues 'head'. Did you mean 'heads'?"),
        ("{glue:text}`dice.ipynb::heads`", "no cell of dice glues 'heads'."),
        ("{glue:text}`side:.1f`", "'side' is 'up', which does not take the format '.1f'."),
        ("```{glue:figure} heads", "'heads' is not glued in a form that glue:figure can show."),
    ],
)
def test_a_mistake_is_placed_in_the_source(passage, message):
    with pytest.raises(BuildError) as caught:
        check(passage)
    assert str(caught.value) == f"notebooks/coins.md:4: {message}"
