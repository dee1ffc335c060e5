"""Writing files so that a reader never finds one half-written."""

import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

_USUAL, _OWNER_ONLY = 0o666, 0o600


def write_atomically(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Replace `path` with `content` in one step."""
    save_together({Path(path): content})


def save_together(files: Mapping[Path, str | bytes]) -> None:
    """Replace every file, or none if one of them cannot be written. Text is written as UTF-8."""
    with ExitStack() as stack:
        drafts = {path: stack.enter_context(_draft(path, content)) for path, content in files.items()}
        for path, draft in drafts.items():
            if path.exists():
                shutil.copymode(path, draft)
            draft.replace(path.resolve())


def save_new(path: Path, content: bytes, *, private: bool = False) -> None:
    """Make a file. One that is already there, even since a moment ago, must be empty or the same.

    A `private` file can be read by its owner alone.
    """
    target, mode = path.resolve(), _OWNER_ONLY if private else _USUAL
    if target.exists() and not target.stat().st_size:
        target.unlink(missing_ok=True)
    try:
        _publish(path, content, mode)
    except FileExistsError:
        if target.read_bytes() != content:
            raise ValueError(
                f"{path} already exists and may hold someone's labels. Choose another path, or delete it"
            ) from None


def _publish(path: Path, content: bytes, mode: int) -> None:
    """Try the safest way first. If the target is there, all three fail, the last with FileExistsError."""
    target = path.resolve()
    if sys.platform == "linux":  # Here a draft needs no name, so a killed process leaves nothing behind.
        unnamed = os.O_TMPFILE | os.O_WRONLY
        with suppress(OSError), os.fdopen(os.open(target.parent, unnamed, mode), "wb") as file:
            _write(file, content)
            # A folder's descriptor, though unused, makes the call follow /proc's link.
            os.link(f"/proc/self/fd/{file.fileno()}", target, src_dir_fd=file.fileno())
            return
    with _draft(path, content, mode) as draft, suppress(OSError):
        os.link(draft, target)
        return
    with _created(target, mode) as file:  # Memory sticks and some shared drives have no hard links.
        _write(file, content)


@contextmanager
def _draft(path: Path, content: str | bytes, mode: int = _USUAL) -> Iterator[Path]:
    draft = path.resolve().with_name(f".{uuid4().hex}.part")
    try:
        try:
            with _created(draft, mode) as file:
                _write(file, content)
        except OSError as error:
            raise ValueError(f"{path} cannot be written: {error.strerror}") from None
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def _write(file: BinaryIO, content: str | bytes) -> None:
    file.write(content.encode() if isinstance(content, str) else content)
    file.flush()
    os.fsync(file.fileno())


def _created(path: Path, mode: int) -> BinaryIO:
    return open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode))
