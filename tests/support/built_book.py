"""Where the tests that follow a build find its pages and its values."""

import ast
import json
from pathlib import Path

from sphinx_external_toc.parsing import parse_toc_yaml

from truegain.publishing.reader.filling import glued_values

ROOT = Path(__file__).parents[2]
HTML = ROOT / "_build" / "html"
DESKTOP, PHONE = 1400, 375

_DOCUMENTS = {document.rpartition("/")[2]: document for document in parse_toc_yaml(ROOT / "_toc.yml")}
PAGES = list(_DOCUMENTS)


def page_path(name):
    return HTML / f"{_DOCUMENTS.get(name, name)}.html"


def pages_with(text):
    """The built pages whose HTML holds this text."""
    paths = {name: page_path(name) for name in PAGES}
    return [name for name, path in paths.items() if path.exists() and text in path.read_text("utf-8")]


def page_with(element_id):
    [name] = pages_with(f'id="{element_id}"')
    return name


def glued(chapter):
    """What a chapter glued in the last build: numbers and words as they were, and tables as Markdown."""
    page = json.loads((ROOT / "book/chapters" / f"{chapter}.ipynb").read_bytes())
    return {
        name: _literal("".join(forms["text/plain"]))
        if "text/plain" in forms
        else "".join(forms["text/markdown"])
        for name, forms in glued_values(page).items()
        if "text/markdown" in forms
    }


def _literal(text):
    return float(text) if text.endswith("inf") else ast.literal_eval(text)


def wait_until_typeset(page):
    page.wait_for_load_state()
    page.wait_for_selector("article.bd-article")
    page.evaluate("async () => { await window.MathJax?.startup?.promise; await document.fonts.ready }")
