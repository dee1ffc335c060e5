"""The book's parts: lettered appendices, and on paper an unnumbered introduction and a page for each part."""

import re
from string import ascii_uppercase
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.environment.collectors.toctree import TocTreeCollector
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util.texescape import escape

from truegain.publishing.rendering.print_tables import fit_tables

_APPENDICES = "Appendices"
# From the superscripts to the dingbats.
_RARE_CHARACTER = re.compile(r"([\u2070-\u27bf])")


def letter_appendices(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Turn 2.1 into B.1 in the headings, menus, figures and tables of the part called Appendices."""
    pages = [page for part in _parts(env) if part["caption"] == _APPENDICES for page in part["includefiles"]]
    for letter, page in zip(ascii_uppercase, pages, strict=False):
        numbers: Any = env.toc_secnumbers[page]
        numbers.update({anchor: (letter, *number[1:]) for anchor, number in numbers.items() if number})
        for node in (env.titles[page], *env.tocs[page].findall(nodes.reference)):
            if node.get("secnumber"):
                node["secnumber"] = (letter, *node["secnumber"][1:])
    # Counted again, or appendix A would carry on from the figures of chapter 1.
    return TocTreeCollector().assign_figure_numbers(env)


class PrintLayout(SphinxPostTransform):
    """Sphinx would make the introduction's title the book's, and nest every chapter in it."""

    default_priority = 700
    formats = ("latex",)

    def run(self, **kwargs: Any) -> None:
        self._drop_what_paper_does_not_need()
        contents = self._detach_parts()
        book = nodes.section("", nodes.title("", self.config.html_title), _latex("\n\\bookintroduction\n"))
        book += [*self.document.children, _latex("\n\\bookchapters\n")]
        for part, chapters in zip(_parts(self.env), contents, strict=True):
            if part["numbered"]:
                caption = escape(part["caption"])
                number, _, title = caption.rpartition(". ")
                book += _latex(f"\n\\bookpart{{{caption}}}{{{number}}}{{{title}}}\n")
            if part["caption"] == _APPENDICES:
                book += _latex("\n\\bookappendices\n")
            book += chapters
        self.document[:] = [book]
        fit_tables(self.document)
        self._mark_rare_characters()

    def _drop_what_paper_does_not_need(self) -> None:
        for container in list(self.document.findall(nodes.container)):
            if "cell_input" in container["classes"] and "tag_hide-input" in container.parent["classes"]:
                container.parent.remove(container)
        # LaTeX sets the bibliography under a heading of its own, which would leave this page empty.
        for page in list(self.document.findall(addnodes.start_of_file)):
            if page["docname"] == "book/bibliography":
                page[:] = list(page.findall(nodes.citation))

    def _detach_parts(self) -> list[nodes.compound]:
        """Take out the root's toctrees, and move each nested one to the end of its chapter."""
        parts = []
        for wrapper in list(self.document.findall(nodes.compound)):
            if "toctree-wrapper" not in wrapper["classes"]:
                continue
            section: Any = wrapper.parent
            section.remove(wrapper)
            while isinstance(section.parent, nodes.section):
                section = section.parent
            if section.parent is self.document:
                parts.append(wrapper)
            else:
                section += wrapper
        return parts

    def _mark_rare_characters(self) -> None:
        """In prose, truegain.sty takes these from another font if it must."""
        for text in list(self.document.findall(nodes.Text)):
            verbatim = isinstance(text.parent, nodes.FixedTextElement | nodes.math | nodes.literal)
            if not verbatim and len(pieces := _RARE_CHARACTER.split(text)) > 1:
                marked: list[nodes.Node] = [*map(nodes.Text, pieces)]
                marked[1::2] = [_latex(rf"\booksymbol{{{character}}}") for character in pieces[1::2]]
                text.parent.replace(text, marked)


def _parts(env: BuildEnvironment) -> list[addnodes.toctree]:
    return list(env.tocs[env.config.root_doc].findall(addnodes.toctree))


def _latex(text: str) -> nodes.raw:
    return nodes.raw("", text, format="latex")
