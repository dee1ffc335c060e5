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
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from truegain.evidence import receipts

FORMAT = "truegain-study-records"
VERSION = 1
MANIFEST = "manifest.json"
FOLDER_VARIABLE = "TRUEGAIN_STUDIES_DIR"
_FILE_NAME = re.compile(r"\w[\w.-]*\.(json|npz)")
# Whole numbers, flags and text must be equal. Floats may differ in the last digits between machines.
_close = partial(np.isclose, rtol=1e-10, atol=1e-13, equal_nan=True)
# A verdict stored before there was a gate differs in having or lacking these.
_GATE_FIELDS = {"blockers", "verdict", "warnings"}
# A comparator's verdict stored before it had a gate lacks this.
_ADDED_FIELDS = {"trust_judge"}

ProtocolT = TypeVar("ProtocolT")
Arrays = Mapping[str, NDArray[Any]]


class RecordsError(ValueError):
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
            raise RecordsError(
                self.folder / file, f"is not among the records, which are {', '.join(self._bytes)}"
            )
        return _decode(self.folder / file, self._bytes[file])

    def expect(self, file: str, rebuilt: Any, remark: str = "") -> None:
        """Raise RecordsError unless the file holds the value that was rebuilt."""
        difference = first_difference(self[file], _decode(self.folder / file, encode(file, rebuilt)))
        self.require(file, difference is None, f"{difference}{remark}")

    def require(self, file: str, condition: object, problem: str) -> None:
        """Raise RecordsError, naming the file, unless the condition holds."""
        if not condition:
            raise RecordsError(self.folder / file, problem)


def stack_runs(runs: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """Join each run's share of every file: a JSON file lists them, and an npz file stacks each array."""
    shares = {file: [run[file] for run in runs] for file in runs[0]}
    return {
        file: {name: np.stack([run[name] for run in each]) for name in each[0]} if ".npz" in file else each
        for file, each in shares.items()
    }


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
    folder, index = Path(folder), Path(folder) / MANIFEST
    manifest = _decode(index, _read(index))
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise RecordsError(index, "is not a manifest of study records")
    version, study, hashes = map(manifest.get, ("version", "study", "files"))
    if version != VERSION:
        raise RecordsError(index, f"has format version {version!r}; this release reads version {VERSION}")
    if not (isinstance(study, str) and isinstance(hashes, dict) and "protocol.json" in hashes):
        raise RecordsError(index, "must name its study and list its files, protocol.json among them")
    stored = {}
    for name, expected in hashes.items():
        if not _FILE_NAME.fullmatch(name):
            raise RecordsError(index, f"lists {name!r}, which is not the name of a record file")
        stored[name] = _read(folder / name)
        if hashlib.sha256(stored[name]).hexdigest() != expected:
            raise RecordsError(folder / name, f"does not match its hash in {MANIFEST}")
    return Records(study, _decode(folder / "protocol.json", stored["protocol.json"]), folder, stored)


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
        raise RecordsError(path, f"cannot be read ({error.strerror})") from error


def _decode(path: Path, stored: bytes) -> Any:
    try:
        if path.suffix == ".json":
            return json.loads(stored)
        with np.lib.npyio.NpzFile(io.BytesIO(stored), allow_pickle=False) as archive:
            return dict(archive)
    except (ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise RecordsError(path, f"is not valid {path.suffix[1:]} ({error})") from error


def first_difference(stored: Any, rebuilt: Any, where: str = "") -> str | None:
    """A sentence that locates the first difference between two decoded record files, or None."""
    place = where or "the file"
    if isinstance(stored, dict) and isinstance(rebuilt, dict):
        excused = _GATE_FIELDS if "accepted" in stored and "blockers" not in stored else set()
        if odd := sorted((stored.keys() ^ rebuilt.keys()) - excused - (_ADDED_FIELDS - stored.keys())):
            return f"{place} {'has an unexpected' if odd[0] in stored else 'lacks the'} entry {odd[0]!r}"
        keys = [key for key in stored if key in rebuilt]
        if stored.get("format") == receipts.FORMAT:
            # A receipt's hash covers every digit, so it must fit its own contents, not the rebuilt ones.
            try:
                receipts.Receipt.from_dict(stored)
            except ValueError as error:
                return f"{place}: {error}"
            keys.remove("hash")
        parts = ((stored[key], rebuilt[key], f"{where}.{key}" if where else key) for key in keys)
    elif isinstance(stored, list) and isinstance(rebuilt, list):
        if len(stored) != len(rebuilt):
            return f"{place} has {len(stored)} entries, but rebuilding gives {len(rebuilt)}"
        parts = ((stored[index], rebuilt[index], f"{where}[{index}]") for index in range(len(stored)))
    elif isinstance(stored, np.ndarray):
        return _array_difference(stored, rebuilt, where)
    elif stored == rebuilt or (type(stored) is type(rebuilt) is float and _close(stored, rebuilt)):
        return None
    else:
        return f"{place} is {stored!r:.80}, but rebuilding gives {rebuilt!r:.80}"
    return next(filter(None, (first_difference(*part) for part in parts)), None)


def _array_difference(stored: np.ndarray, rebuilt: np.ndarray, where: str) -> str | None:
    if stored.shape != rebuilt.shape:
        return f"{where} has shape {stored.shape}, but rebuilding gives {rebuilt.shape}"
    same = np.asarray(_close(stored, rebuilt) if stored.dtype.kind == "f" else stored == rebuilt)
    if same.all():
        return None
    index = tuple(int(axis) for axis in np.unravel_index(same.argmin(), same.shape))
    return f"{where}{list(index)} is {stored[index].item()!r}, but rebuilding gives {rebuilt[index].item()!r}"
