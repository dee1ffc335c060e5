"""Every chapter's notebook, as a reader finds it before running it."""

import functools
import re

import nbformat
import pytest
from support.built_book import ROOT
from support.notebooks import visible_text

from truegain.publishing.pipeline.project import Project
from truegain.publishing.reader.filling import WAITING

pytestmark = pytest.mark.browser

BOOK = Project(ROOT)
FAULTS = {
    "role": r"\{[a-z][\w:-]*\}`[^`\s]",
    "directive": r"(?:```|:::)\{.*|^(?:> )?:[a-z-]+:.*|^: .*",
    "label": r"^\(\S+\)=|\$\$ *\([\w-]+\)",
    "key": r"\b(?:thm|lem|prop|cor|def|ass|exm|eq|fig|tab|sec|ch|ex)-[a-z][\w-]*",
    "citation key": r"\b[a-z]{3,}(?:19|20)\d\d[a-z]*\b",
    "placeholder": rf"\{{\{{ .*|%s|\{{number\}}|{re.escape(WAITING)}",
    "missing number": r"\*\*(?:Figure|Table|Theorem|Exercise)[.:*]|\[\(?\)?\]\(",
}


@functools.cache
def read(name, folder=BOOK.downloads):
    return nbformat.read(folder / f"{name}.ipynb", as_version=4)


@pytest.fixture(params=BOOK.chapter_names())
def name(request):
    return request.param


def test_nothing_raw_is_on_show(name):
    shown = re.sub(
        r'<a id="[^"]+"></a>|(?<=\]\()[^()\s]+|\[(?:https?|doi):[^\]]+', "", visible_text(read(name))
    )
    found = {fault: re.findall(pattern, shown, flags=re.M) for fault, pattern in FAULTS.items()}
    assert {fault: places for fault, places in found.items() if places} == {}


def test_a_download_links_to_no_other_notebook(name):
    assert re.findall(r"[('] ?\w+\.ipynb.{0,30}", nbformat.writes(read(name)).replace(".ipynb::", "")) == []


def test_links_in_the_lab_lead_somewhere(name):
    text = visible_text(read(name, BOOK.linked_notebooks))
    for file, place in set(re.findall(r"\]\((?!https?:)([^()#\s]*)#?([^()\s]*)\)", text)):
        if file:
            cells = {
                f"cell-id={cell.id}"
                for cell in read(file.removesuffix(".ipynb"), BOOK.linked_notebooks).cells
            }
            assert place in {"", *cells}, f"{file}#{place}"
        else:
            assert f'<a id="{place}">' in text


def test_figures_and_tables_are_in_place_and_solutions_follow_their_exercises(name):
    source, notebook = (ROOT / "notebooks" / f"{name}.md").read_text(encoding="utf-8"), read(name)
    text = visible_text(notebook)
    outputs = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output for output in outputs) == source.count("{glue:figure}")
    assert len(re.findall(r"\*\*Table \S+\*\*", text)) == len(re.findall(r"[`:]\{\S*table\}", source))
    solved = re.findall(r"^### (Exercise [\w.]+).*\n(?:(?!#).*\n)*#### Solution to \1$", text, flags=re.M)
    assert len(solved) == source.count("{solution-start}")
