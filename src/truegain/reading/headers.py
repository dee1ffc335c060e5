"""Finding the header row of a file, and the wanted columns in it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Generic, TypeVar

from truegain.core.spelling import canonical, plain_spelling
from truegain.core.wording import quoted

MOST_ROWS_ABOVE_HEADER = 50

Reading = TypeVar("Reading")


@dataclass(frozen=True)
class Header(Generic[Reading]):
    """The best candidate for a header under one reading of the file: a separator, or a worksheet."""

    reading: Reading
    rows_above: int
    names: list[str]
    found: int

    @property
    def merit(self) -> tuple[int, int]:
        return self.found, sum(bool(name.strip()) for name in self.names)


@lru_cache(10_000)
def column_key(name: str) -> str:
    return re.sub(r"[ _-]+", " ", canonical(name))


def count_found(names: Iterable[str], wanted: Sequence[str]) -> int:
    present = set(map(column_key, names))
    return sum(column_key(name) in present for name in wanted)


def find_header(reading: Reading, rows: Iterable[list[str]], wanted: Sequence[str]) -> Header[Reading]:
    """The first row that names every wanted column; failing that, the row that comes closest."""
    best = Header(reading, 0, [], 0)
    least = 1 if wanted else 2  # With no name to look for, a lone cell is taken for a title.
    for position, row in enumerate(islice(rows, MOST_ROWS_ABOVE_HEADER + 1)):
        header = Header(reading, position, row, count_found(row, wanted))
        if header.found == len(wanted) and header.merit[1] >= least:
            return header
        best = max(best, header, key=lambda option: option.merit)
    return best


def locate(name: str, names: Sequence[str], file: str) -> int | None:
    """The position of a column, if any. An exact spelling wins over one that differs in case or spacing."""
    for spelling in (plain_spelling, canonical, column_key):
        matches = [j for j, other in enumerate(names) if spelling(other) == spelling(name)]
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise ValueError(
                f"{file} has {len(matches)} columns called {quoted(name)}, at positions "
                f"{', '.join(str(j + 1) for j in matches)}. Rename all but one"
            )
    return None
