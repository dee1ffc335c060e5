"""A study: a frozen protocol, and a run that turns it into records."""

import dataclasses
import hashlib
import importlib
import json
import re
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Generic

import numpy as np
from filelock import FileLock

from truegain.experiments.fingerprint import Sources, read_sources
from truegain.experiments.records import (
    MANIFEST,
    ProtocolT,
    Records,
    RecordsError,
    encode,
    open_records,
    studies_folder,
    write_records,
)
from truegain.experiments.seeds import Seeds

STUDY_NAMES = ("minigrid", "mutable_state", "controls", "learned_witnesses")
_RESERVED_FILES = frozenset({MANIFEST, "protocol.json", "seeds.json", "code.json"})


@dataclasses.dataclass(frozen=True)
class Study(Generic[ProtocolT]):
    """A study whose records are computed once and kept until its protocol or its code changes.

    ``protocol`` is a frozen dataclass of numbers, strings and tuples of those. ``run(protocol, seeds, None)``
    returns the contents of each record file by name, each after those that it is made from. To check stored
    records, they are passed in place of None, and the run starts from their raw values wherever it can.
    """

    name: str
    protocol: ProtocolT
    run: Callable[[ProtocolT, Seeds, Records[ProtocolT] | None], Mapping[str, Any]]
    sources: Sources = dataclasses.field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w+", self.name):
            raise ValueError(f"name must be letters, digits and underscores, got {self.name!r}")
        if not getattr(getattr(self.protocol, "__dataclass_params__", None), "frozen", False):
            raise ValueError("protocol must be an instance of a frozen dataclass")
        if not _is_flat(tuple(vars(self.protocol).values())):
            raise ValueError("protocol must hold only numbers, strings, None and tuples of those")
        # Hashed on import: a long-lived kernel must not file results of old code under the hash of new code.
        object.__setattr__(self, "sources", read_sources(self.run.__module__))

    def protocol_with(self, changes: Mapping[str, Any]) -> ProtocolT:
        """The protocol with some fields replaced. Lists become tuples."""
        protocol: Any = self.protocol
        valid = [field.name for field in dataclasses.fields(protocol)]
        if unknown := sorted(set(changes) - set(valid)):
            raise ValueError(f"{self.name} has no protocol field {unknown[0]!r}; it has {', '.join(valid)}")
        values = {name: _like(getattr(protocol, name), value, name) for name, value in changes.items()}
        return dataclasses.replace(protocol, **values)

    def folder(self, **changes: Any) -> Path:
        """Where the records go. A changed protocol has its own folder and leaves the book's in place."""
        protocol = self.protocol_with(changes)
        if protocol == self.protocol:
            return studies_folder() / self.name
        digest = hashlib.sha256(encode("protocol.json", protocol)).hexdigest()
        return studies_folder() / f"{self.name}-{digest[:12]}"

    def records(self, **changes: Any) -> Records[ProtocolT]:
        """The records under the protocol with these fields changed. The study runs only if it must."""
        protocol, folder, code = self.protocol_with(changes), self.folder(**changes), self.sources.describe()
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f".{folder.name}.lock")):
            for abandoned in folder.parent.glob(f".{folder.name}.*/"):
                shutil.rmtree(abandoned)
            stored = self._open_cached(folder)
            wanted = json.loads(encode("protocol.json", protocol))
            if stored is None or stored.protocol != wanted or stored["code.json"] != code:
                write_records(folder, self.name, {**self.execute(protocol), "code.json": code})
                stored = open_records(folder)
        return self.typed(stored)

    def execute(self, protocol: ProtocolT) -> dict[str, Any]:
        """Run the study, storing nothing: its files, with its protocol and the seeds that it drew."""
        seeds = Seeds(self.name)
        contents = dict(self.run(protocol, seeds, None))
        if reserved := sorted(_RESERVED_FILES & contents.keys()):
            raise ValueError(f"run must not return {reserved[0]}: every study's records already have one")
        return {**contents, "protocol.json": protocol, "seeds.json": seeds.to_dict()}

    def typed(self, stored: Records[Any]) -> Records[ProtocolT]:
        """Opened records with their protocol as this study's dataclass."""
        return dataclasses.replace(stored, protocol=self.protocol_with(stored.protocol))

    def _open_cached(self, folder: Path) -> Records[dict[str, Any]] | None:
        try:
            return open_records(folder) if folder.exists() else None
        except RecordsError as error:
            # Rerunning over damaged records would hide that they were damaged.
            raise RecordsError(
                error.file, f"{error.problem}; delete {folder} to run the study again"
            ) from None


def load_study(name: str) -> Study[Any]:
    """One of the book's studies, by name."""
    if name not in STUDY_NAMES:
        raise ValueError(f"study must be one of {', '.join(STUDY_NAMES)}, got {name!r}")
    return importlib.import_module(f"truegain.experiments.{name}.study").STUDY


def _is_flat(value: Any) -> bool:
    return (
        all(map(_is_flat, value)) if isinstance(value, tuple) else isinstance(value, int | float | str | None)
    )


def _like(default: Any, value: Any, name: str) -> Any:
    """The value in the form of the field's default, so that equal protocols are stored as equal text."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple) and isinstance(default, tuple | None):
        example = default[0] if default and len({type(item) for item in default}) == 1 else None
        return tuple(_like(example, item, name) for item in value)
    if isinstance(default, float) and type(value) is int:
        return float(value)
    if default is None or value is None or type(value) is type(default):
        return value
    if type(default) is int and isinstance(value, float) and value.is_integer():
        return int(value)
    raise ValueError(f"{name} must be of the same kind as {default!r}, got {value!r}")
