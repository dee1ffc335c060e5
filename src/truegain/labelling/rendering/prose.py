"""Markdown, less those of its features that take text out of sight."""

import re
from collections.abc import Iterator, Sequence
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from truegain.labelling.rendering.characters import direction, spelled_out, with_codes_marked
from truegain.labelling.rendering.code import code_block, is_bare_code
from truegain.labelling.rendering.maths import typeset

MOST_RENDERED = 100_000  # characters; a longer text is shown as it was written

# Links, images, HTML, entities and backslashes stay as they were typed, and so do line breaks and indents.
_RULES = ("blockquote", "code", "fence", "heading", "hr", "list", "backticks", "emphasis", "strikethrough")
_SYNTAX = re.compile(r"[\s*~`#>|:_+.)\\-]+")
_FORMULA = re.compile(
    r"\$\$(?P<dollars>(?:[^$]|\\\$){1,4000}?)\$\$"
    r"|\\\[(?P<brackets>(?:(?!(?<!\\)\\\[).){1,4000}?)\\\]"
    r"|\\\((?P<round>(?:(?!\\\().){1,1000}?)\\\)"
    # Not "$5 and $6", "$5 or 6$" or "$HOME/$USER".
    r"|(?<![\w$\\])\$(?![\s$]|[\d.,]+ [a-z]{2})(?P<dollar>[^$\n`]{1,1000})(?<![\s\\])\$(?![\w$])",
    re.DOTALL | re.ASCII,
)
# The stars of 2*3*4 and the underscores of __init__ are not emphasis.
_LITERAL = re.compile(r"_+|(?<=[\w)\]])\*+(?=[\w(\[])", re.ASCII)
_BULLETS = {"-": "dash", "+": "plus", "*": "dot"}


def render(text: str) -> str:
    """HTML for a text in Markdown."""
    return with_codes_marked(_rendered(spelled_out(text)))


def _rendered(text: str) -> str:
    if len(text) <= MOST_RENDERED:
        if is_bare_code(text):
            return code_block(text)
        # On a line by itself, "> 5" or "- 5" is more likely a value than a quotation or a list.
        for parser in (_WITH_TABLES, _WITHOUT_TABLES) if "\n" in text.strip() else (_ONE_LINE,):
            tokens = parser.parse(text)
            # A table drops surplus cells, and the parser whatever is nested too deeply.
            if _SYNTAX.sub("", "".join(_contents(tokens))) == _SYNTAX.sub("", text):
                _set_attributes(tokens, text.split("\n"))
                return str(parser.renderer.render(tokens, parser.options, {}))
    return f'<p class="by-line">{escape(text)}</p>'


def _contents(tokens: Sequence[Token]) -> Iterator[str]:
    for token in tokens:
        yield from _contents(token.children) if token.children else (token.info, token.content)


def _set_attributes(tokens: Sequence[Token], lines: list[str]) -> None:
    for token in tokens:
        token.hidden = False
        if alignment := token.attrs.pop("style", None):
            token.attrSet("class", str(alignment).removeprefix("text-align:"))
        if token.type == "list_item_open":  # Numbers and signs as written, not counted afresh.
            token.attrs |= {"value": token.info} if token.info else {"class": _BULLETS[token.markup]}
        if token.nesting == 1 and token.map and token.tag not in ("thead", "tbody", "tr"):
            own = lines[slice(*token.map)]
            if token.tag == "p" and {"ltr", "rtl"} <= set(map(direction, own)):
                token.attrSet("class", "by-line")
            elif runs := direction("".join(own)):
                token.attrSet("dir", runs)


def _inline_formula(state: StateInline, silent: bool) -> bool:
    found = _FORMULA.match(state.src, state.pos, state.posMax)
    if found and not silent:
        token = state.push("formula", "math", 0)
        token.content, token.meta = found[0], {"kind": found.lastgroup, "latex": found[found.lastgroup or 0]}
    state.pos = found.end() if found else state.pos
    return bool(found)


def _displayed_formula(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """Keep a formula's lines together, although one that begins with + or - looks like a list."""
    found = _FORMULA.match(state.src, state.bMarks[first] + state.tShift[first], state.eMarks[end - 1])
    if not found or found.lastgroup not in ("dollars", "brackets") or "\n\n" in found[0]:
        return False
    if not silent:
        state.line = first + found[0].count("\n") + 1
        state.push("paragraph_open", "p", 1)
        inline = state.push("inline", "", 0)
        inline.content, inline.children = (
            state.getLines(first, state.line, state.blkIndent, False).strip(),
            [],
        )
        state.push("paragraph_close", "p", -1)
    return True


def _literal(state: StateInline, silent: bool) -> bool:
    found = _LITERAL.match(state.src, state.pos, state.posMax)
    if found:
        state.pending += "" if silent else found[0]
        state.pos = found.end()
    return bool(found)


def _formula_html(token: Token) -> str:
    display = token.meta["kind"] in ("dollars", "brackets")
    html = typeset(token.meta["latex"], display=display) or f"<code>{escape(token.content)}</code>"
    return f'<span class="formula{" displayed" if display else ""}">{html}</span>'


def _indented_html(token: Token) -> str:
    if direction(token.content) == "rtl":
        return f'<p class="indented" dir="rtl">{escape(token.content.rstrip())}</p>'
    return code_block(token.content)


def _parser(*rules: str) -> MarkdownIt:
    parser = MarkdownIt("zero").enable(list(rules))
    parser.inline.ruler.before("emphasis", "formula", _inline_formula)
    parser.inline.ruler.before("emphasis", "literal", _literal)
    parser.block.ruler.before("fence", "formula", _displayed_formula, {"alt": ["paragraph"]})
    writers = {
        "formula": _formula_html,
        "code_block": _indented_html,
        "fence": lambda token: code_block(token.content, token.info.strip()),
    }

    def write(_: Any, tokens: Sequence[Token], at: int, *__: Any) -> str:
        return writers[tokens[at].type](tokens[at])

    for kind in writers:
        parser.add_render_rule(kind, write)
    return parser


_WITH_TABLES, _WITHOUT_TABLES = _parser(*_RULES, "table"), _parser(*_RULES)
_ONE_LINE = _parser("backticks", "emphasis", "strikethrough")
