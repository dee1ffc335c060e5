"""The key that ties a row of a sheet for gold labels to its draw and to its item."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from truegain.core.spelling import canonical
from truegain.reading.groups import Groups
from truegain.reading.layout import MODELS
from truegain.reading.scan import id_of

VERSION = 2

_KEY = re.compile(
    r"(?P<draw>tg(?:1|(?P<placed>2))-[rc]\d{1,9}-[0-9a-f]{4})(?(placed)-(?P<place>\d{1,9}))"
    r"-(?P<row>\d{1,15})(?(placed)(?:-i(?P<item>[0-9a-f]{16}))?)-(?P<check>[0-9a-f]{10})"
)


@dataclass(frozen=True)
class Key:
    """As text, it is nothing that a spreadsheet takes for a number or a date.

    Attributes:
        draw: The version, the design, the size and a mark of the rows drawn.
        place: The row's place in the draw, from 1. Version 1 has none.
        row: The row's number in the table when it was drawn.
        item: A digest of the item's id, if the draw had ids.
        check: A digest of these, of the row's answers and of the table.
    """

    draw: str
    place: int | None
    row: int
    item: str | None
    check: str = ""

    @classmethod
    def read(cls, cell: str) -> "Key | None":
        if (found := _KEY.fullmatch(cell)) is None:
            return None
        place = None if found["place"] is None else int(found["place"])
        return cls(found["draw"], place, int(found["row"]), found["item"], found["check"])

    @property
    def size(self) -> int:
        return int(self.draw.split("-")[1][1:])

    @property
    def clustered(self) -> bool:
        return self.draw.split("-")[1][0] == "c"

    def sealed(self, digest: str, answers: Sequence[str]) -> "Key":
        contents = [digest, self.draw, self.row, sorted(map(canonical, answers))]
        contents += [] if self.place is None else [self.place, self.item]
        return replace(self, check=_digest(contents)[:10])

    def __str__(self) -> str:
        parts = (self.draw, self.place, self.row, self.item and f"i{self.item}", self.check)
        return "-".join(str(part) for part in parts if part is not None)


def item_mark(position: int) -> str:
    """SQL for `Key.item`, given the position of the ids."""
    return f"left(sha256({id_of(position)}), 16)"


def table_digest(groups: Groups) -> str:
    """A digest of the two models' answers, blind to spelling, to row order and to which model is which."""
    pairs: Counter[tuple[str, ...]] = Counter()
    answers = (groups.columns[role].respelled(canonical).array() for role in MODELS)
    for *pair, count in zip(*answers, groups.counts.tolist(), strict=True):
        pairs[tuple(sorted(pair))] += count
    return _digest(sorted(pairs.items()))


def name_draw(rows: Sequence[int], *, clustered: bool) -> str:
    return f"tg{VERSION}-{'c' if clustered else 'r'}{len(rows)}-{_digest(sorted(rows))[:4]}"


def _digest(contents: object) -> str:
    return hashlib.sha256(json.dumps(contents).encode()).hexdigest()
