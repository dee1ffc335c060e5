"""Code, highlighted."""

import re
from functools import cache
from html import escape
from itertools import groupby

from pygments.lexer import Lexer
from pygments.lexers import get_all_lexers, get_lexer_by_name
from pygments.token import Token

from truegain.labelling.rendering.characters import direction

_LANGUAGES = {alias for _, aliases, _, _ in get_all_lexers(plugins=False) for alias in aliases}
_MOST_HIGHLIGHTED = 20_000  # characters; more would keep the next item waiting
_STYLES = {
    Token.Comment: "comment",
    Token.Keyword: "keyword",
    Token.Operator.Word: "keyword",
    Token.Name.Tag: "keyword",
    Token.String: "string",
    Token.Generic.Inserted: "string",
    Token.Number: "number",
    Token.Generic.Deleted: "number",
    Token.Name.Function: "name",
    Token.Name.Class: "name",
    Token.Name.Builtin: "name",
}
_INDENTED = re.compile(r"^(?: {2,}|\t)(?![-*+•] |\d+[.)] )\S", re.MULTILINE)
_STATEMENT = re.compile(r"[:;{}()\[\],]\s*$| [-+*/]?= |^\s*(#|//|(return|import|from|pass|break)\b)")
_MARKUP = re.compile(r"```|~~~|\$\$|\\[\[(]|\*\*\w[^*\n]*\w:?\*\*")


def code_block(code: str, caption: str = "") -> str:
    """`caption` is a fence's opening line, whose first word may name the language."""
    language = next(iter(caption.lower().split()), "")
    pieces = [("", code)]
    if language in _LANGUAGES and len(code) <= _MOST_HIGHLIGHTED:
        styled = groupby(_lexer(language).get_tokens(code), key=lambda token: _style(token[0]))
        found = [(style, "".join(text for _, text in tokens)) for style, tokens in styled]
        if "".join(text for _, text in found) == code:  # Some lexers rewrite what they read.
            pieces = found
    body = "".join(
        f'<span class="{style}">{escape(text)}</span>' if style else escape(text) for style, text in pieces
    )
    heading = f"<figcaption>{escape(caption)}</figcaption>" if caption else ""
    runs = "ltr" if language in _LANGUAGES - {"text"} else direction(code) or "ltr"
    return f'<figure class="code">{heading}<pre dir="{runs}"><code>{body}</code></pre></figure>'


def is_bare_code(text: str) -> bool:
    """Whether `text` is a program with no fence around it, as coding benchmarks ask for."""
    if not _INDENTED.search(text) or _MARKUP.search(text):
        return False
    lines = [line for line in text.split("\n") if line.strip()]
    return 2 * sum(bool(_STATEMENT.search(line)) for line in lines) > len(lines) and direction(text) != "rtl"


@cache
def _lexer(language: str) -> Lexer:
    return get_lexer_by_name(language, stripnl=False, ensurenl=False)


@cache
def _style(kind: tuple[str, ...]) -> str:
    return next((style for family, style in _STYLES.items() if kind[: len(family)] == family), "")
