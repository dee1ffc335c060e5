"""Characters that would not be seen, and the direction in which a text runs."""

import re
import unicodedata
from html import escape

_NOT_PLAIN = re.compile(r"[^\t\n -~]")
_SPELLED = re.compile(r"⟨U\+[0-9A-F]{4,6}⟩")
# Drawn as nothing, although Unicode files them under letters, marks or symbols.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\ufffc\U000e0000-\U000e0fff]"
)
# Joiners, direction marks and the choice of emoji or text style: Persian, Hindi, Hebrew and emoji need them.
_PART_OF_SPELLING = "\u200c\u200d\u200e\u200f\u061c\ufe0e\ufe0f"
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_LETTER = re.compile(r"[^\W\d_]")


def spelled_out(text: str, *, strictly: bool = False) -> str:
    """`text` with each unseen character written as its code, such as ⟨U+200B⟩.

    Unless `strictly`, a joiner or a mark stays where it is part of another script's spelling.
    """
    text = text.replace("\r\n", "\n")

    def spell(found: re.Match[str]) -> str:
        letter, before = found[0], text[max(found.start() - 2, 0) : found.start()]
        if unicodedata.category(letter) not in ("Cc", "Cf", "Cs", "Zl", "Zp") and not _BLANK.match(letter):
            return letter
        # An emoji may have its style and then a joiner. Any longer run could carry a message.
        base = (before.removesuffix("\ufe0f") if letter == "\u200d" else before)[-1:]
        if not strictly and letter in _PART_OF_SPELLING and base > "\x7f" and base not in _PART_OF_SPELLING:
            return letter
        return f"⟨U+{ord(letter):04X}⟩"

    return _NOT_PLAIN.sub(spell, text)


def with_codes_marked(html: str) -> str:
    return _SPELLED.sub(r'<span class="unseen">\g<0></span>', html)


def verbatim(text: str, *, strictly: bool = False) -> str:
    """HTML that shows `text` as it is."""
    return with_codes_marked(escape(spelled_out(text, strictly=strictly)))


def direction(text: str) -> str | None:
    """The direction of most of the letters, "ltr" or "rtl". None if there are none."""
    if not _LETTER.search(text):
        return None
    backwards = len(_RIGHT_TO_LEFT.findall(text))
    return "rtl" if backwards and 2 * backwards >= len(_LETTER.findall(text)) else "ltr"
