"""A chapter's MyST text as a series of plain Markdown blocks: paragraphs, boxes, figures and tables."""

import inspect
import pkgutil
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from docutils.nodes import make_id
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.colon_fence import colon_fence_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.myst_blocks import myst_block_plugin

from truegain.publishing.reader.inline import References, anchor, plain_markdown
from truegain.publishing.repository import repository_url

_PARSER = MarkdownIt().enable("table").disable("inline")
for _plugin in (colon_fence_plugin, deflist_plugin, dollarmath_plugin, myst_block_plugin):
    _PARSER.use(_plugin)


class Block(NamedTuple):
    text: str
    kind: Literal["text", "heading", "solution-start", "solution-end"] = "text"


@dataclass(frozen=True)
class Converter:
    """Converts one chapter. `sections` has the number of each heading, under the heading's id."""

    references: References
    sections: Mapping[str, str]

    def blocks(self, source: str) -> Iterator[Block]:
        lines, anchors = source.split("\n"), ""
        for token in _PARSER.parse(source):
            if token.type == "myst_target":
                anchors += anchor(token.content)
            elif token.map and not token.level and token.type != "myst_line_comment":
                for block in self._converted(token, "\n".join(lines[slice(*token.map)]).strip("\n")):
                    yield Block(f"{anchors}\n\n{block.text}", block.kind) if anchors else block
                    anchors = ""
        yield Block(anchors)

    def _converted(self, token: Token, text: str) -> Iterator[Block]:
        if token.type == "heading_open":
            yield self._heading(text)
        elif directive := re.fullmatch(r"\{([\w:-]+)\}\s*(.*)", token.info.strip()):
            yield from self._directive(directive[1], directive[2], token.content)
        elif token.type == "dl_open":
            yield Block(self._inline(re.sub(r"^(.+)\n+: +", r"**\1**  \n", text, flags=re.M)))
        elif text == "<!-- source -->":
            yield Block(f"It is at <{url}>." if (url := repository_url()) else "")
        else:
            yield Block(text if token.type in ("fence", "code_block") else self._inline(text))

    def _inline(self, text: str) -> str:
        return plain_markdown(text, self.references)

    def _body(self, source: str) -> str:
        return "\n\n".join(block.text for block in self.blocks(source) if block.text)

    def _heading(self, text: str) -> Block:
        marks, _, title = text.partition(" ")
        number = self.sections.get("" if marks == "#" else make_id(title))
        return Block(f"{marks} {f'{number}. ' if number else ''}{self._inline(title)}", "heading")

    def _directive(self, name: str, argument: str, content: str) -> Iterator[Block]:
        _, head, body = re.split(r"\A((?::[\w-]+:.*\n)*)", content, maxsplit=1)
        options, body = dict(re.findall(r":([\w-]+): *(.*)", head)), body.strip("\n")
        label = options.get("label") or options.get("name")
        target = anchor(label)
        match name:
            case "glue:figure":
                image = f"![{options.get('alt', '')}]({{{{ {argument} }}}})"
                yield Block(f"{target}\n\n{image}\n\n{self._caption('Figure', label, body)}")
            case "glue:table":
                yield Block(f"{target}{self._caption('Table', label, body)}\n\n{{{{ {argument}:markdown }}}}")
            case "table":
                yield Block(f"{target}{self._caption('Table', label, argument)}\n\n{self._inline(body)}")
            case "prf:proof":
                gap = "\n\n" if body.endswith(("$$", ")")) else " "
                yield Block(f"*Proof.* {self._body(body)}{gap}∎")
            case "solution-start":
                heading = f"#### Solution to {self._numbered('Exercise', argument)}"
                yield Block(f"{anchor(f'solution-{argument}')}\n\n{heading}", "solution-start")
            case "solution-end":
                yield Block("", "solution-end")
            case "eval-rst":
                yield Block(_documented_names(body))
            case "exercise":
                # A heading, since only a heading ends the fold of the solution before it.
                yield Block(f"{target}\n\n### {self._title('Exercise', label, argument)}".lstrip(), "heading")
                yield from self.blocks(body)
            case "admonition":
                yield self._box(label, self._inline(argument), body)
            case _ if name.startswith("prf:"):
                title = self._title(name.removeprefix("prf:").capitalize(), label, argument)
                yield self._box(label, title, body)
            case "note" | "tip" | "warning" | "important" | "caution":
                yield self._box(label, name.capitalize(), f"{argument}\n{body}".strip())
            case _:
                yield from self.blocks(body)

    def _numbered(self, kind: str, label: str | None) -> str:
        target = self.references.get(label or "")
        return f"{kind} {target.number}".strip() if target else kind

    def _title(self, kind: str, label: str | None, name: str) -> str:
        return self._numbered(kind, label) + (f": {self._inline(name)}" if name else "")

    def _caption(self, kind: str, label: str | None, caption: str) -> str:
        return f"**{self._numbered(kind, label)}.** {self._inline(caption)}"

    def _box(self, label: str | None, title: str, body: str) -> Block:
        text = f"{anchor(label)}**{title}**\n\n{self._body(body)}"
        return Block("\n".join(f"> {line}" if line else ">" for line in text.split("\n")))


def _documented_names(rst: str) -> str:
    """In place of autodoc's entries: each name's summary, and how to read the rest in a notebook."""
    entries = []
    for name in re.findall(r"^\.\. auto\w+:: ([\w.]+)", rst, flags=re.M):
        summary = (inspect.getdoc(pkgutil.resolve_name(name)) or "").partition("\n\n")[0]
        entries.append(f"- **`{name}`**. {' '.join(summary.split())} Run `help({name!r})` for the rest.")
    return "\n".join(entries)
