"""What a study or a chapter stands on: the files of truegain that it reaches, and the packages under them."""

import functools
import hashlib
import importlib.metadata
import json
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from truegain.experiments.imports import SourceTree

# These decide where and when a study runs, never what it finds.
_MACHINERY = frozenset(
    [
        "truegain.experiments.fingerprint",
        "truegain.experiments.imports",
        "truegain.experiments.parallel",
        "truegain.experiments.study",
    ]
)
_ALWAYS = ("truegain.experiments.records", "truegain.experiments.seeds")


@dataclass(frozen=True)
class Sources:
    """The hash of each module and packaged data file, and the outside packages that the modules import."""

    modules: Mapping[str, str]
    imports: frozenset[str]

    @classmethod
    def reached(cls, tree: SourceTree, names: Iterable[str], skip: frozenset[str] = frozenset()) -> "Sources":
        """All that these dotted names lead to, except through the modules in `skip`."""
        files, outside = tree.reach(names, skip)
        hashes = {name: hashlib.sha256(files[name].read_bytes()).hexdigest() for name in sorted(files)}
        return cls(hashes, frozenset(outside - sys.stdlib_module_names))

    def describe(self) -> dict[str, Any]:
        """The contents of a study's ``code.json``."""
        modules, packages = dict(self.modules), _versions(self.imports)
        return {"hash": code_hash(modules, packages), "modules": modules, "packages": packages}


def code_hash(modules: Mapping[str, str], packages: Mapping[str, str]) -> str:
    return hashlib.sha256(json.dumps([modules, packages], sort_keys=True).encode()).hexdigest()


def read_sources(module: str) -> Sources:
    """Follow the imports of a study's loaded module through truegain and through its own package."""
    entry = getattr(sys.modules.get(module), "__file__", None)
    if entry is None:
        raise ValueError(
            f"run must be defined in a module file, so that its code can be hashed, not in {module}"
        )
    if module != "__main__":
        return Sources.reached(SourceTree(module.partition(".")[0]), [module, *_ALWAYS], _MACHINERY)
    tree, script = SourceTree(), Path(entry).read_bytes()
    used = Sources.reached(tree, [*tree.used_by_script(script.decode()), *_ALWAYS], _MACHINERY)
    return Sources({module: hashlib.sha256(script).hexdigest(), **used.modules}, used.imports)


@functools.cache
def providers() -> Mapping[str, list[str]]:
    """The packages that provide each top-level module."""
    return importlib.metadata.packages_distributions()


@functools.cache
def _installed(name: str) -> tuple[str, str, list[str]] | None:
    """A package's name, version and unconditional requirements. Like a loaded module, they are read once."""
    try:
        package = importlib.metadata.distribution(name)
    except importlib.metadata.PackageNotFoundError:
        return None
    required = [line for line in package.requires or [] if "extra" not in line.partition(";")[2]]
    return package.name, package.version, [re.split(r"[^\w.-]", line, maxsplit=1)[0] for line in required]


def _versions(imports: frozenset[str]) -> dict[str, str]:
    """Python's version, and that of each package imported or unconditionally required by one."""
    versions = {"python": f"{sys.version_info.major}.{sys.version_info.minor}"}
    pending = [package for name in imports for package in providers().get(name, [])]
    while pending:
        if (package := _installed(pending.pop())) and package[0] not in versions:
            name, version, required = package
            versions[name] = version
            pending.extend(required)
    return dict(sorted(versions.items()))
