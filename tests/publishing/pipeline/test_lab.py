import nbformat
import pytest

from truegain.publishing.pipeline.lab import copy_notebooks


@pytest.fixture
def copy(project):
    publish(project, "alpha = 0.05")
    copy_notebooks(project)
    return project.lab / "coins.ipynb"


def publish(project, source):
    project.linked_notebooks.mkdir(parents=True, exist_ok=True)
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)])
    nbformat.write(notebook, project.linked_notebooks / "coins.ipynb")


def test_a_copy_that_was_only_run_follows_the_book(project, copy, capsys):
    notebook = nbformat.read(copy, as_version=4)
    notebook.cells[0].execution_count = 7
    notebook.cells.append(nbformat.v4.new_code_cell())
    nbformat.write(notebook, copy)
    publish(project, "alpha = 0.1")
    copy_notebooks(project)
    assert "alpha = 0.1" in copy.read_text()
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("change", [lambda text: text.replace("0.05", "0.01"), lambda text: text[:50]])
def test_a_changed_copy_is_kept_and_named(project, copy, capsys, change):
    copy.write_text(mine := change(copy.read_text()))
    publish(project, "alpha = 0.1")
    copy_notebooks(project)
    assert copy.read_text() == mine
    assert "Kept your changes in lab/coins.ipynb" in capsys.readouterr().out
