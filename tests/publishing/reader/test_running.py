import copy

import nbclient
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from support.notebooks import visible_text

from truegain.publishing.reader.assembly import Surroundings, readers_notebook
from truegain.publishing.reader.inline import Reference

BOOK = Surroundings({"thm-a": Reference("#thm-a", "", "Theorem", "4.1")}, {}, {}, {})
PAGE = new_notebook(
    cells=[
        new_markdown_cell("# Coins\n\nWe expect {glue:text}`heads:,d` heads, {glue:md}`why:myst`."),
        new_code_cell("tosses = 4000", metadata={"tags": ["parameters"]}),
        new_code_cell(
            "from truegain.publishing.notebook import glue\n"
            "glue(heads=tosses // 2, why='by {prf:ref}`thm-a`')"
        ),
        new_markdown_cell("```{exercise} Tails\nHow many?\n```\n\n```{solution-start} ex-a\n```"),
        new_code_cell("glue(tails=tosses // 2)"),
        new_markdown_cell("So {glue:text}`tails` tails.\n\n```{solution-end}\n```\n\nThe end."),
        new_code_cell("del tosses", metadata={"tags": ["remove-cell"]}),
    ]
)


def test_a_rerun_reaches_earlier_text_and_the_solutions(tmp_path):
    notebook = readers_notebook(copy.deepcopy(PAGE), BOOK)
    next(cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", [])).source += "0"
    text = visible_text(nbclient.execute(notebook, cwd=str(tmp_path)))
    assert "We expect 20,000 heads, by [Theorem 4.1](#thm-a).\n\n### Exercise: Tails\n\nHow many?" in text
    assert text.endswith(
        "#### Solution to Exercise\n\nSo 20000 tails.\n\n#### End of the solution\n\nThe end."
    )
    folded = [cell.source for cell in notebook.cells if cell.metadata.get("jp-MarkdownHeadingCollapsed")]
    assert len(folded) == 1 and folded[0].endswith("#### Solution to Exercise")


def test_another_version_and_a_bad_parameter_are_told_plainly(tmp_path):
    refusal = "from truegain.publishing.notebook import require\nrequire(False, 'tosses must be even')"
    notebook = readers_notebook(new_notebook(cells=[new_code_cell(refusal)]), BOOK)
    notebook.cells.insert(0, new_code_cell("import truegain; truegain.__version__ = '9.9'"))
    *_, set_up, refused = nbclient.execute(notebook, cwd=str(tmp_path), allow_errors=True).cells
    assert "".join(output.text for output in set_up.outputs).endswith("may fail with your version, 9.9\n")
    assert refused.outputs[0].traceback == [
        "This chapter cannot run: tosses must be even.",
        "Change it in the parameters cell, and run all cells again.",
    ]
