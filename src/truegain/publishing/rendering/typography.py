"""Small changes to each page: captions on glued tables, minus signs, line breaks, proofs and exercises."""

import re
from typing import Any, ClassVar

from docutils import nodes
from docutils.parsers.rst import directives
from myst_nb.ext.glue.directives import PasteMarkdownDirective
from sphinx.application import Sphinx
from sphinx_exercise.nodes import exercise_enumerable_node
from sphinx_proof.nodes import proof_node

_WORDS_IN_A_SHORT_CELL = 7
_OPENING = "Proof."
_CLOSING = re.compile(r"[.,;:?!)\]’”]+|-\w+")


class GluedTable(PasteMarkdownDirective):
    """`glue:table`, the twin of `glue:figure`: its argument is the key and its body is the caption."""

    has_content = True
    option_spec: ClassVar[dict[str, Any]] = {"name": directives.unchanged}

    def run(self) -> list[nodes.Node]:
        self.assert_has_content()
        self.options["format"] = "myst"
        pasted = super().run()
        table = pasted[0]
        if isinstance(table, nodes.table):
            caption, _ = self.state.inline_text(" ".join(self.content).strip(), self.lineno)
            table.insert(0, nodes.title("", "", *caption))
            self.add_name(table)
        return pasted


def mark_sentence_cells(app: Sphinx, doctree: nodes.document) -> None:
    """Let the stylesheet give long cells room, where a phone would squeeze them to a word a line."""
    for cell in doctree.findall(nodes.entry):
        if len(cell.astext().split()) > _WORDS_IN_A_SHORT_CELL:
            cell["classes"].append("sentence")


def set_minus_signs(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Give negative numbers in the text a minus sign in place of Python's hyphen."""
    for inline in doctree.findall(nodes.inline):
        text = inline.astext()
        if "pasted-text" in inline["classes"] and text[:1] == "-" and text[1:2].isdigit():
            inline[:] = [nodes.Text("−" + text[1:])]


def mark_proofs(app: Sphinx, doctree: nodes.document) -> None:
    """Set the opening word in italics, and drop the ids that sphinx-proof repeats on every box."""
    for section in list(doctree.findall(nodes.section)):
        if section["ids"] == ["proof-content"]:
            section.parent.replace(section, section.children)
    for proof in doctree.findall(proof_node):
        box = proof[0]
        box["ids"], box["classes"] = [], ["proof-body"]
        opening = next(box.findall(nodes.Text))
        rest = nodes.Text(opening.astext().removeprefix(_OPENING))
        opening.parent.replace(opening, [nodes.emphasis("", _OPENING), rest])


def unbracket_exercise_titles(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """A title ends with its grade in brackets, so it gets no second pair around it."""
    for exercise in doctree.findall(exercise_enumerable_node):
        title = exercise[0]
        if title.children[-1:] == [")"]:
            title.pop()
            title[title.children.index(" (")] = nodes.Text("\N{NO-BREAK SPACE} ")


def attach_punctuation(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    if app.builder.format != "html":
        return
    for formula in list(doctree.findall(nodes.math)):
        parent = formula.parent
        position = parent.index(formula)
        following = parent.children[position + 1 : position + 2]
        if following and isinstance(following[0], nodes.Text) and (marks := _CLOSING.match(following[0])):
            unbroken = nodes.inline("", "", formula, nodes.Text(marks[0]), classes=["unbroken"])
            parent[position : position + 2] = [unbroken, nodes.Text(following[0][marks.end() :])]
