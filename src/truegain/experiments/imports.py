"""Which files a piece of code can reach, read from its source. In doubt, a file counts as reached.

grimp finds the import statements. Added here are lazy names, modules named in strings, and data files.
"""

import ast
import fnmatch
import importlib.util
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import grimp

_DOTTED_STRING = re.compile(r"""["'](\w+\.[\w.{}]+)["']""")
# Starting a process, or importing by a name that is not spelled out, might run anything.
_MAY_RUN_ANYTHING = re.compile(
    r"""\bsubprocess\b|\bos\.(system|popen)\(|\b(import_module|__import__|run_module)\(\s*+(?!f?["']\w)"""
)
# `load_study` imports a study only when it is called, so the studies are charged to its callers.
_STUDY_LOADER = "truegain.experiments.study"


class SourceTree:
    """The source of truegain and of any other packages named, as it is on disk now."""

    def __init__(self, *packages: str) -> None:
        self._packages = sorted({"truegain", *packages})
        self._graph = grimp.build_graph(
            *self._packages,
            include_external_packages=True,
            exclude_type_checking_imports=True,
            cache_dir=None,
        )
        self._files = {
            module: path
            for package in self._packages
            for module, path in _module_files(package)
            if module in self._graph.modules
        }
        self._on_request = {module: _lazy_names(module, path) for module, path in self._files.items()}
        self._on_request[_STUDY_LOADER] = {"load_study": "truegain.experiments.*.study"}
        self._uses: dict[str, list[str]] = {}

    def used_by_script(self, code: str) -> list[str]:
        """The names that code outside any package may load."""
        imported = []
        for node in ast.walk(ast.parse(code)):
            if isinstance(node, ast.Import):
                imported += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                imported += [f"{node.module}", *(f"{node.module}.{alias.name}" for alias in node.names)]
        return [*imported, *self._loaded_by_name(code, imported)]

    def reach(self, names: Iterable[str], skip: frozenset[str]) -> tuple[dict[str, Path], set[str]]:
        """The modules and data files behind these names or patterns, and the outside packages imported."""
        files: dict[str, Path] = {}
        outside, seen, pending = set(), set(skip), list(names)
        while pending:
            if (name := pending.pop()) in seen:
                continue
            seen.add(name)
            if (top := name.partition(".")[0]) not in self._packages:
                outside.add(top)
            elif "*" in name:
                pending += fnmatch.filter(self._files, name)
            else:
                pending.append(name.rpartition(".")[0] or name)
                if path := self._files.get(name):
                    files |= {name: path, **_data_files(name, path)}
                    pending += self._used_by_module(name)
        return files, outside

    def _used_by_module(self, module: str) -> list[str]:
        if module not in self._uses:
            imported = self._graph.find_modules_directly_imported_by(module)
            code = "" if module == _STUDY_LOADER else self._files[module].read_text(encoding="utf-8")
            self._uses[module] = [*imported, *self._loaded_by_name(code, imported)]
        return self._uses[module]

    def _loaded_by_name(self, code: str, imported: Iterable[str]) -> Iterator[str]:
        if _MAY_RUN_ANYTHING.search(code):
            yield from (f"{package}.*" for package in self._packages)
        for name in _DOTTED_STRING.findall(code):
            if name.partition(".")[0] in self._packages:
                yield re.sub(r"\{.*?\}", "*", name)
        words = set(re.findall(r"\w+", code))
        takes_any = "__all__" in words or "import *" in code
        # `import a.b` binds `a` too.
        for module in {*imported, *re.findall(r"^\s*import (\w+)\.", code, flags=re.M)}:
            offered = self._on_request.get(module, {})
            yield from (home for name, home in offered.items() if takes_any or name in words)


def _module_files(package: str) -> Iterator[tuple[str, Path]]:
    spec = importlib.util.find_spec(package)
    assert spec is not None
    if spec.origin:
        yield package, Path(spec.origin)
    for folder in map(Path, spec.submodule_search_locations or []):
        for path in folder.rglob("*.py"):
            parts = path.relative_to(folder).with_suffix("").parts
            yield ".".join([package, *parts]).removesuffix(".__init__"), path


def _lazy_names(module: str, path: Path) -> dict[str, str]:
    """The home of each name in the stub that lazy_loader reads."""
    stub = path.with_suffix(".pyi")
    return {
        alias.name: f"{module}.{node.module or alias.name}"
        for node in (ast.parse(stub.read_bytes()).body if stub.exists() else [])
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    }


def _data_files(module: str, path: Path) -> dict[str, Path]:
    """What lies beside a module besides code. A subpackage reads its own data."""
    is_package = path.name == "__init__.py"
    # Libraries such as Jinja read packaged files unseen. A user's own folder may hold logs and results too.
    if not (is_package if module.startswith("truegain") else b"resources" in path.read_bytes()):
        return {}
    root, found, pending = path.parents[module.count(".") + is_package], {}, [path.parent]
    while pending:
        for entry in pending.pop().glob("[!.]*"):
            if entry.is_file() and entry.suffix not in (".py", ".pyc"):
                found[entry.relative_to(root).as_posix()] = entry
            elif entry.is_dir() and not (entry / "__init__.py").exists():
                pending.append(entry)
    return found
