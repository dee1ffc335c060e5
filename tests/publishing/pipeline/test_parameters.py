import pytest
from support.miniature_book import edit

from truegain.publishing.__main__ import main
from truegain.publishing.pipeline.parameters import parse_settings


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("", {}),
        ("bias=0.5 tosses=4_000", {}),
        ("tosses=1e3 bias=1", {"bias": 1.0, "tosses": 1000}),
        ("side=tails", {"side": "tails"}),
        ("side=7", {"side": "7"}),
        ("side='on edge' 'sizes=[3, 4]'", {"side": "on edge", "sizes": (3, 4)}),
    ],
)
def test_settings_take_the_type_of_their_default(project, settings, expected):
    assert repr(parse_settings(project.chapters()[1], settings)) == repr(expected)


@pytest.mark.parametrize(
    ("chapter", "settings", "message"),
    [
        ("coin", "", "no chapter 'coin'. The chapters are: opening, coins."),
        ("", "", "Name a chapter with NAME=. The chapters are: opening, coins."),
        ("coins", "toses=5", "no parameter 'toses'. Its parameters are: tosses=4000, bias=0.5"),
        ("opening", "tosses=5", "Its parameters are: none"),
        ("coins", "tosses", "name=value"),
        ("coins", "tosses=2.5", "same kind as 4000"),
        ("coins", "tosses=True", "same kind as 4000"),
        ("coins", "bias=high", "same kind as 0.5"),
        ("coins", "side='open", "No closing quotation"),
    ],
)
def test_a_mistake_is_explained_before_anything_is_built(project, capsys, chapter, settings, message):
    assert main([f"--chapter={chapter}", f"--parameters={settings}"]) == 1
    assert message in capsys.readouterr().err
    assert not project.output.exists()


@pytest.mark.parametrize(
    ("line", "message"), [("bias = 1 / 2", "not `bias = 1 / 2`"), ("bias = 5%", "not valid")]
)
def test_a_mistake_in_the_parameters_cell_is_placed(project, capsys, line, message):
    edit(project, "notebooks/coins.md", "bias = 0.5", line)
    assert main([]) == 1
    error = capsys.readouterr().err
    assert "notebooks/coins.md:13: the parameters cell" in error and message in error


def test_a_missing_notebook_is_named(project, capsys):
    (project.root / "notebooks/coins.md").unlink()
    assert main([]) == 1
    assert "do not exist: notebooks/coins.md" in capsys.readouterr().err


@pytest.mark.parametrize(("old", "new"), [("python3}", "python3"), ("[parameters]", "[parameters")])
def test_a_malformed_notebook_is_named(project, capsys, old, new):
    edit(project, "notebooks/coins.md", old, new)
    assert main([]) == 1
    assert "notebooks/coins.md has bad front matter or cell options" in capsys.readouterr().err
