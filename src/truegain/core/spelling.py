"""When two cells may mean the same thing."""

import re
import unicodedata
from collections.abc import Collection, Hashable, Iterable, Mapping
from decimal import Decimal, InvalidOperation
from typing import Any

# "1,000" may be a thousand, so a comma counts as a decimal mark only before one or two zeros.
_WHOLE_NUMBER = re.compile(r"\+?(-?\d+)(?:\.0*|,00?)?")
# As numpy.savetxt writes 1; the exponent is small, so no digit has been lost.
_SCIENTIFIC = re.compile(r"[+-]?\d(\.\d+)?[eE]\+0?[0-5]")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+")
# Full Unicode folding would go too far: it turns 2² into 22.
_PLAIN_LETTERS = {0xFEFF: None, 0x200B: None} | {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}
_FULL_STOP_AFTER_WORD = re.compile(r"(?<=[^\W\d_])\.$")


def plain_spelling(text: str) -> str:
    """One spelling for a cell, whatever its stray spaces; 1.0 becomes 1. Letter case is kept."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_PLAIN_LETTERS)
    text = " ".join(text.split())
    if _SCIENTIFIC.fullmatch(text) and float(text).is_integer():
        return str(int(float(text)))
    whole = _WHOLE_NUMBER.fullmatch(text)
    return whole[1] if whole else text


def label_spelling(text: str) -> str:
    """The plain spelling without a closing full stop. Cells that agree in this are surely one label."""
    text = plain_spelling(text)
    return _FULL_STOP_AFTER_WORD.sub("", text) if text.endswith(".") else text


def canonical(text: str) -> str:
    """The spelling by which labels and column names are compared."""
    return label_spelling(text).casefold()


def group_names(rows: Mapping[str, int], *, fold_case: bool) -> dict[str, str]:
    """One name for all spellings of a slice or cluster, since a loss that is split in two may go unseen."""
    key, names = canonical if fold_case else plain_spelling, {"": ""}
    commonest_first = sorted(rows, key=lambda cell: (-rows[cell], cell))
    return {cell: names.setdefault(key(cell), cell.strip()) for cell in commonest_first}


def as_asked(names: Iterable[str], asked: Collection[str]) -> dict[str, str]:
    """Each name as it was asked for, so that the rows of "Old" are not left out of "old"."""
    spelled = {canonical(name): name for name in asked}
    return {name: name if name in asked else spelled.get(canonical(name), name) for name in names}


def as_number(label: Hashable) -> Decimal | None:
    """The number that a label is or spells, if any."""
    if isinstance(label, str):
        label = plain_spelling(label).removesuffix("%")
        label = label.replace(",", "" if _THOUSANDS.fullmatch(label) else ".")
    elif isinstance(label, float):
        label = repr(label)
    elif not isinstance(label, int | Decimal):
        return None
    try:
        number = Decimal(label)
    except InvalidOperation:
        return None
    return number if number.is_finite() and abs(number.adjusted()) < 25 else None


def in_order(labels: Iterable[Hashable]) -> tuple[Hashable, ...]:
    """Distinct labels in an order that does not depend on the order of the rows."""

    def key(label: Any) -> tuple[str, Any]:
        return ("", label) if isinstance(label, int | float) else (type(label).__name__, str(label))

    return tuple(sorted(dict.fromkeys(labels), key=key))
