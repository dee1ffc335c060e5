"""LaTeX as MathML, which browsers typeset by themselves."""

import re
import unicodedata
from collections import Counter
from html import escape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

_LEAVES = {"mi", "mn", "mo", "mtext"}
_SHRINKING = {"msub", "msup", "msubsup", "munder", "mover", "munderover", "mfrac", "mroot"}
_GROUPS = {"math", "mrow", "mstyle", "mpadded", "msqrt", "menclose", "mtable", "mtr", "mtd", *_SHRINKING}
# Nothing here can colour, shrink or move a symbol.
_ATTRIBUTE = re.compile(
    r"(accent|accentunder|columnalign|display|displaystyle|fence|form|largeop|mathvariant|movablelimits"
    r"|notation|stretchy)=[a-z -]+|linethickness=0|(width|minsize)=[0-3](\.\d+)?em"
)
_MOST_SHRINKINGS = 4
# A macro can expand without end.
_DEFINITION = re.compile(r"\\([egx]?def|let|(re)?new[a-z]+|providecommand|Declare[A-Za-z]+)(?![A-Za-z])")
_LAYOUT = re.compile(
    r"\\begin\{array\}\{[lcr| ]*\}"
    r"|\\(begin|end)\{(align(ed)?|array|d?cases|equation|gather(ed)?|([pbBvV]|small)?matrix|split)\*?\}"
    r"|\\\\(\[\d+(pt|mm|em|ex)\])?|\\[A-Za-z]+|\\[!,:;>]"
)
_AS_TYPED = str.maketrans("−∗∣′", "-*|'")


def typeset(latex: str, *, display: bool) -> str | None:
    """MathML for `latex`, or None if some of it would not be seen."""
    if _DEFINITION.search(latex) or "⟨U+" in latex:
        return None
    # Models write 50% for a percentage, never for a comment. The converter lines up only `align`.
    readable = re.sub(r"(?<!\\)%", r"\\%", latex).replace("{aligned}", "{align*}")
    shown: list[str] = []
    try:
        html = _written(convert_to_element(readable, display="block" if display else "inline"), shown)
    except Exception:  # The converter has no common base for its errors.
        return None
    return None if _symbols(_LAYOUT.sub(" ", latex)) - _symbols("".join(shown)) else html


def _written(element: Element, shown: list[str], shrinkings: int = 0) -> str:
    """The converter's own writer passes markup inside \\text through, so its tree is written out here."""
    tag = element.tag
    shrinkings += tag in _SHRINKING
    if shrinkings > _MOST_SHRINKINGS or not (
        tag in _GROUPS or (tag in (*_LEAVES, "mspace") and not len(element))
    ):
        raise ValueError(f"<{tag}> may hide what it holds")
    if element.get("linebreak"):
        raise ValueError("browsers would run the lines together")
    if tag in _LEAVES:
        shown.append(re.sub(r"&#x([0-9A-Fa-f]+);", lambda code: chr(int(code[1], 16)), element.text or ""))
        content = escape(shown[-1])
    else:
        content = "".join(_written(child, shown, shrinkings) for child in element)
    if tag == "mpadded":  # Its width could lay one symbol over another.
        return f"<mrow>{content}</mrow>"
    kept = {name: value for name, value in element.items() if _ATTRIBUTE.fullmatch(f"{name}={value}")}
    if tag == "mi" and len(content) > 1:  # Or "sin x" would read "sinx".
        kept["class"] = "function"
    if tag == "mo" and content == "|":
        kept |= {"lspace": "0", "rspace": "0"}
    attributes = "".join(f' {name}="{value}"' for name, value in kept.items())
    return f"<{tag}{attributes}>{content}</{tag}>"


def _symbols(text: str) -> Counter[str]:
    plain = unicodedata.normalize("NFKD", text).translate(_AS_TYPED)
    return Counter(re.sub(r"[\s{}\[\]^_&$~\\.]", "", plain))
