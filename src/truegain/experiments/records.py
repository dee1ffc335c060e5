"""A study's records on disk: JSON and npz files, and a manifest of their hashes."""

import dataclasses
import hashlib
import io
import json
import os
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from truegain.experiments.differences import first_difference

FORMAT = "truegain-study-records"
VERSION = 1
MANIFEST = "manifest.json"
FOLDER_VARIABLE = "TRUEGAIN_STUDIES_DIR"
_FILE_NAME = re.compile(r"\w[\w.-]*\.(json|npz)")

ProtocolT = TypeVar("ProtocolT")
Arrays = Mapping[str, NDArray[Any]]


class AuditError(ValueError):
    """A stored file is not what it should be."""

    def __init__(self, file: Path, problem: str) -> None:
        super().__init__(file, problem)
        self.file, self.problem = file, problem

    def __str__(self) -> str:
        return f"{self.file}: {self.problem}"


@dataclasses.dataclass(frozen=True)
class Records(Generic[ProtocolT]):
    """The files of one run of a study. ``records["results.json"]`` gives a fresh copy of one's contents."""

    study: str
    protocol: ProtocolT
    folder: Path
    _bytes: Mapping[str, bytes] = dataclasses.field(repr=False)

    @property
    def files(self) -> dict[str, int]:
        """The size of each file, in bytes."""
        return {name: len(stored) for name, stored in self._bytes.items()}

    def __getitem__(self, file: str) -> Any:
        if file not in self._bytes:
            raise AuditError(
                self.folder / file, f"is not among the records, which are {', '.join(self._bytes)}"
            )
        return _decode(self.folder / file, self._bytes[file])

    def expect(self, file: str, rebuilt: Any, *, key: str | None = None) -> None:
        """Raise AuditError unless the file, or its entry ``key``, holds the value that was rebuilt."""
        stored = self[file]
        if key is not None:
            stored, rebuilt = {key: stored[key]} if key in stored else {}, {key: rebuilt}
        difference = first_difference(stored, _decode(self.folder / file, encode(file, rebuilt)))
        self.require(file, difference is None, str(difference))

    def require(self, file: str, condition: object, problem: str) -> None:
        """Raise AuditError, naming the file, unless the condition holds."""
        if not condition:
            raise AuditError(self.folder / file, problem)


def stack_runs(runs: Iterable[Arrays]) -> Arrays:
    """Each run's arrays, joined for one record file."""
    listed = list(runs)
    return {name: np.stack([run[name] for run in listed]) for name in listed[0]}


def each_run(arrays: Arrays) -> list[Arrays]:
    """The arrays of a record file whose first axis counts the runs, one run at a time."""
    return [dict(zip(arrays, rows, strict=True)) for rows in zip(*arrays.values(), strict=True)]


def build_folder() -> Path:
    """``_build`` in the checkout around the package or the working directory; failing that, right here."""
    places = [*Path(__file__).resolve().parents[3:4], Path.cwd(), *Path.cwd().parents]
    checkout = next((place for place in places if (place / "src/truegain/experiments").is_dir()), Path.cwd())
    return checkout / "_build"


def studies_folder() -> Path:
    """Where all studies keep their records."""
    return Path(os.environ.get(FOLDER_VARIABLE) or build_folder() / "studies").absolute()


def open_records(folder: str | Path) -> Records[dict[str, Any]]:
    """Read stored records and check their hashes. Nothing is run, and the protocol stays a dictionary."""
    folder = Path(folder)
    manifest = _decode(folder / MANIFEST, _read(folder / MANIFEST))
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise AuditError(folder / MANIFEST, "is not a manifest of study records")
    if manifest.get("version") != VERSION:
        problem = f"has format version {manifest.get('version')!r}; this release reads version {VERSION}"
        raise AuditError(folder / MANIFEST, problem)
    hashes = manifest.get("files")
    if not (
        isinstance(manifest.get("study"), str) and isinstance(hashes, dict) and "protocol.json" in hashes
    ):
        raise AuditError(
            folder / MANIFEST, "must name its study and list its files, protocol.json among them"
        )
    stored = {}
    for name, expected in hashes.items():
        if not _FILE_NAME.fullmatch(name):
            raise AuditError(folder / MANIFEST, f"lists {name!r}, which is not the name of a record file")
        stored[name] = _read(folder / name)
        if hashlib.sha256(stored[name]).hexdigest() != expected:
            raise AuditError(folder / name, f"does not match its hash in {MANIFEST}")
    return Records(
        manifest["study"], _decode(folder / "protocol.json", stored["protocol.json"]), folder, stored
    )


def write_records(folder: Path, study: str, contents: Mapping[str, Any]) -> None:
    """Write every file beside the folder and then swap it in, so that no reader sees half a study."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}.") as scratch:
        fresh = Path(scratch) / "fresh"
        fresh.mkdir()
        hashes = {}
        for name in sorted(contents):
            stored = encode(name, contents[name])
            (fresh / name).write_bytes(stored)
            hashes[name] = hashlib.sha256(stored).hexdigest()
        manifest = {"format": FORMAT, "version": VERSION, "study": study, "files": hashes}
        (fresh / MANIFEST).write_bytes(encode(MANIFEST, manifest))
        if folder.exists():
            folder.rename(Path(scratch) / "replaced")
        fresh.rename(folder)


def encode(file: str, content: Any) -> bytes:
    """The bytes of a record file. They depend on the content alone: no clock, no pickle."""
    if not _FILE_NAME.fullmatch(file):
        raise ValueError(f"file must be a plain name ending in .json or .npz, got {file!r}")
    try:
        if file.endswith(".json"):
            return (json.dumps(content, indent=1, allow_nan=False, default=_plain) + "\n").encode()
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
            for name in sorted(content):
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, np.asarray(content[name], order="C"), allow_pickle=False)
        return buffer.getvalue()
    except (TypeError, ValueError) as error:
        raise ValueError(f"{file} cannot be stored: {error}") from error


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    raise TypeError(f"{type(value).__name__} has no JSON form")


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise AuditError(path, f"cannot be read ({error.strerror})") from error


def _decode(path: Path, stored: bytes) -> Any:
    try:
        if path.suffix == ".json":
            return json.loads(stored)
        with np.lib.npyio.NpzFile(io.BytesIO(stored), allow_pickle=False) as archive:
            return dict(archive)
    except (ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise AuditError(path, f"is not valid {path.suffix[1:]} ({error})") from error
