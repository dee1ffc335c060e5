"""From a path, a pipe, a gzip file or a data frame to a plain file that can be read more than once."""

import codecs
import gzip
import json
import os
import re
import shutil
import sys
import zlib
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from truegain.core.labels import is_missing
from truegain.core.settings import setting
from truegain.reading.limits import LONGEST_ROW_BYTES, check_unpacked

PARQUET = (".parquet", ".pq")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
JSON = (".jsonl", ".ndjson", ".json")
# A pipe has no name to tell its format.
_VAGUE_SUFFIXES = ("", ".txt", ".log", ".out")
_BEGINNINGS = {".parquet": rb"PAR1", ".xlsx": rb"PK\x03\x04", ".json": rb'(\xef\xbb\xbf)?\s*(\{\s*"|\[\s*\{)'}
_MARKS = {
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
    "utf-8-sig": (codecs.BOM_UTF8,),
}
_CHUNK_BYTES = 1 << 18


@dataclass(frozen=True)
class LocalFile:
    """`path` is a regular, uncompressed file, in UTF-8 if it is text. `suffix` tells the format.

    `origin` is the path that was given, and None for a data frame.
    """

    path: Path
    name: str
    suffix: str
    origin: Path | None

    def start(self, size: int) -> bytes:
        with self.path.open("rb") as file:
            return file.read(size)

    def check_size(self, most: int, kind: str, remedy: str) -> None:
        if self.path.stat().st_size > most:
            raise ValueError(f"{self.name} is over {most // 10**6:,} MB, the limit for {kind}. {remedy}")


# A path, a `LocalFile`, or a pandas or Polars frame.
File = Any


def is_path(given: File) -> bool:
    return isinstance(given, str | os.PathLike)


def several(given: File | Sequence[File]) -> list[File]:
    return list(given) if isinstance(given, list | tuple) else [given]


@contextmanager
def local_file(given: File, *, encoding: str | None = None, number: int = 1) -> Iterator[LocalFile]:
    """The file itself if it is plain, or else a temporary copy. "-" is standard input.

    Args:
        given: The file or frame.
        encoding: That of text which is not UTF-8 and has no byte-order mark.
        number: Which of several frames it is, for messages.
    """
    if isinstance(given, LocalFile):
        yield given
        return
    with TemporaryDirectory(prefix="truegain-") as folder:
        if not is_path(given):
            path = write_records(Path(folder, "frame"), frame_rows(given))
            yield LocalFile(path, f"data frame {number}", ".jsonl", None)
            return
        file = _regular(Path(given), Path(folder, "piped"))
        if file.start(2) == b"\x1f\x8b":
            file = _unpacked(file, Path(folder, f"unpacked{file.suffix}"))
        if file.suffix in _VAGUE_SUFFIXES:
            kinds = (kind for kind, pattern in _BEGINNINGS.items() if re.match(pattern, file.start(200)))
            file = replace(file, suffix=next(kinds, file.suffix))
        is_text = file.suffix not in (*PARQUET, *WORKBOOKS, ".eval")
        yield _as_utf8(file, encoding, Path(folder, "text")) if is_text else file


def _regular(path: Path, copy: Path) -> LocalFile:
    piped, suffix = str(path) == "-", Path(path.name.lower().removesuffix(".gz")).suffix
    if not piped and path.is_file():
        return LocalFile(path, path.name, suffix, path)
    if not (piped or path.is_fifo()):
        fault = "is not a regular file" if path.exists() else "does not exist"
        raise ValueError(f"{path} is a folder. Give a file in it" if path.is_dir() else f"{path} {fault}")
    with nullcontext(sys.stdin.buffer) if piped else path.open("rb") as pipe, copy.open("wb") as target:
        shutil.copyfileobj(pipe, target)
    return LocalFile(copy, "standard input" if piped else path.name, suffix, path)


def _unpacked(file: LocalFile, target: Path) -> LocalFile:
    try:
        with gzip.open(file.path) as packed, target.open("wb") as copy:
            while chunk := packed.read(_CHUNK_BYTES):
                copy.write(chunk)
                check_unpacked(file.name, file.path.stat().st_size, copy.tell())
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise ValueError(f"{file.name} cannot be read: it is cut short or damaged ({error})") from None
    return replace(file, path=target)


def chunks(path: Path) -> Iterator[bytes]:
    """A file in pieces that end where a line does, unless the line is very long."""
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK_BYTES) + file.readline(LONGEST_ROW_BYTES):
            yield chunk


def _as_utf8(file: LocalFile, encoding: str | None, copy: Path) -> LocalFile:
    """One `encoding` serves all the files of a command, so it leaves those in UTF-8 alone."""
    marked = next((name for name, marks in _MARKS.items() if file.start(4).startswith(marks)), None)
    if marked is None and _first_bad_line(file.path, "utf-8") is None:
        return file
    encoding = marked or encoding or "utf-8"
    if line := _first_bad_line(file.path, encoding):
        raise ValueError(
            f"{file.name}: line {line:,} is not {encoding.removesuffix('-sig').upper()} text. Save the file "
            f"as UTF-8, or name its encoding, as in {setting('encoding', 'cp1252')}"
        )
    with file.path.open(encoding=encoding) as text, copy.open("w", encoding="utf-8", newline="") as target:
        shutil.copyfileobj(text, target)
    return replace(file, path=copy)


def _first_bad_line(path: Path, encoding: str) -> int | None:
    try:
        texts = codecs.iterdecode(chunks(path), encoding)
        if "\0" in next(texts, "")[:4]:  # UTF-16 with no mark would pass for UTF-8.
            return 1
        deque(texts, maxlen=0)
    except LookupError:
        raise ValueError(f"{setting('encoding')} names no known encoding: {encoding!r}") from None
    except UnicodeError as error:
        if not isinstance(error, UnicodeDecodeError) or "BOM" in str(error):
            raise ValueError(f"{setting('encoding', encoding)} needs a byte order, as in utf-16-le") from None
        with path.open(encoding=encoding, errors="replace") as text:
            return next((number for number, line in enumerate(text, 1) if "\ufffd" in line), 1)
    return None


def frame_rows(given: Any) -> Iterable[dict[str, Any]]:
    import narwhals

    if getattr(getattr(given, "columns", None), "has_duplicates", False):
        raise ValueError("the data frame has several columns of one name. Rename all but one")
    if any(name is not None for name in getattr(getattr(given, "index", None), "names", ())):
        given = given.reset_index(drop=set(given.index.names) <= set(getattr(given, "columns", ())))
    frame = narwhals.from_native(given, eager_only=True, pass_through=True)
    if not isinstance(frame, narwhals.DataFrame):
        raise ValueError(f"expected a path or a pandas or Polars data frame, got {type(given).__name__}")
    return frame.iter_rows(named=True)


def write_records(path: Path, records: Iterable[Any]) -> Path:
    """Save JSON Lines. Half of an emoji, left by cutting text short, becomes a question mark."""

    def plain(value: Any) -> Any:
        return value.tolist() if hasattr(value, "tolist") else None if is_missing(value) else str(value)

    with path.open("w", encoding="utf-8", errors="replace") as file:
        file.writelines(json.dumps(record, ensure_ascii=False, default=plain) + "\n" for record in records)
    return path
