"""Reading a large JSON document one record at a time.

Inspect writes a bare NaN for a failed grading. Streaming parsers refuse that, so the records go through the
standard library's decoder.
"""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TextIO

# An agent's run, with its screenshots, is far larger than a row of a table.
LARGEST_RECORD_BYTES = 100_000_000
_CHUNK = 1 << 20
_SPACE = re.compile(r"\s*")
_decode = json.JSONDecoder().raw_decode


def stream(path: Path, route: Sequence[str]) -> Iterator[tuple[str | None, Any]]:
    """Yield (None, element) for the array at `route`, and (key, value) for the members passed on the way."""
    with path.open(encoding="utf-8-sig") as file:
        yield from _Cursor(file).walk(route)


def json_lines(path: Path) -> Iterator[Any]:
    with path.open("rb") as file:
        for number, line in enumerate(iter(lambda: file.readline(LARGEST_RECORD_BYTES), b""), 1):
            if len(line) == LARGEST_RECORD_BYTES:
                raise record_too_large()
            try:
                if line.strip():
                    yield json.loads(line)
            except json.JSONDecodeError as error:
                raise ValueError(f"line {number:,} is damaged or ends early ({error.msg})") from None


def record_too_large() -> ValueError:
    return ValueError(f"one record is over {LARGEST_RECORD_BYTES // 10**6} MB, the limit")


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
                value, end = _decode(self._text, self._at)
            except json.JSONDecodeError as error:
                if not self._read_more():
                    raise ValueError(f"the JSON is damaged or ends early ({error.msg})") from None
            else:
                # A number may go on in the next chunk, after a cut such as "1.5e-".
                if len(self._text) - end > 2 or not self._read_more():
                    self._at = end
                    return value
