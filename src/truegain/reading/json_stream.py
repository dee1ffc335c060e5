"""Reading JSON Lines, or a large JSON document, one record at a time.

Inspect writes a bare NaN for a failed grading. Streaming parsers refuse that, so the records go through the
standard library's decoder.
"""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO
from zipfile import BadZipFile

from truegain.reading.limits import too_deep

# An agent's run, with its screenshots, is far larger than a row of a table.
LARGEST_RECORD_BYTES = 100_000_000
_CHUNK = 1 << 20
_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder(strict=False)


def stream(path: Path, route: Sequence[str]) -> Iterator[tuple[str | None, Any]]:
    """Yield (None, element) for the array at `route`, and (key, value) for the members passed on the way."""
    with path.open(encoding="utf-8-sig") as file:
        yield from _Cursor(file).walk(route)


def json_lines(path: Path, largest: int = LARGEST_RECORD_BYTES) -> Iterator[tuple[int, Any]]:
    """The number and the value of each line that is not blank."""
    with path.open(encoding="utf-8") as file:
        for number, line in enumerate(iter(lambda: file.readline(largest), ""), 1):
            if len(line) == largest:
                raise record_too_large(f"line {number:,}", largest)
            if line := line.strip("\ufeff \t\n"):
                yield number, parsed(line, number)


def parsed(text: str, first_line: int = 1) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise ValueError(f"line {line:,} is not JSON ({error.msg}, at character {error.colno:,})") from None


def record_too_large(place: str = "one record", largest: int = LARGEST_RECORD_BYTES) -> ValueError:
    return ValueError(f"{place} is over {largest // 10**6} MB, the limit for a record")


@contextmanager
def faults_named(file: object) -> Iterator[None]:
    """Whatever goes wrong with a file's records is a ValueError that names the file."""
    try:
        yield
    except (ValueError, BadZipFile) as error:
        raise ValueError(f"{file} cannot be read: {error}") from None
    except RecursionError:
        raise too_deep(str(file)) from None
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError(f"{file} is not laid out as its tool's files are: {error!r}") from None


class _Cursor:
    def __init__(self, file: TextIO) -> None:
        self._file, self._text, self._at = file, "", 0

    def walk(self, route: Sequence[str]) -> Iterator[tuple[str | None, Any]]:
        opening, closing = "{}" if route else "[]"
        self._take(opening)
        while self._peek() != closing:
            key = None
            if route:
                key = self._value()
                self._take(":")
            if route and key == route[0] and self._peek() in "[{":
                yield from self.walk(route[1:])
            else:
                yield key, self._value()
            if self._peek() != closing:
                self._take(",")
        self._take(closing)

    def _read_more(self) -> bool:
        rest = self._text[self._at :]
        if len(rest) > LARGEST_RECORD_BYTES:
            raise record_too_large()
        if more := self._file.read(min(max(_CHUNK, len(rest)), LARGEST_RECORD_BYTES + 1 - len(rest))):
            self._text, self._at = rest + more, 0
        return bool(more)

    def _peek(self) -> str:
        while True:
            self._at = _SPACE.match(self._text, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._text):
                return self._text[self._at]
            if not self._read_more():
                raise ValueError("the JSON ends early")

    def _take(self, mark: str) -> None:
        if (found := self._peek()) != mark:
            raise ValueError(f"the JSON has {found!r} where {mark!r} belongs")
        self._at += 1

    def _value(self) -> Any:
        self._peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                if not self._read_more():
                    raise ValueError(f"the JSON is damaged or ends early ({error.msg})") from None
            else:
                # A number may go on in the next chunk, after a cut such as "1.5e-".
                if len(self._text) - end > 2 or not self._read_more():
                    self._at = end
                    return value
