"""Which files a piece of code can reach, read from its source. In doubt, a file counts as reached."""

import ast
import fnmatch
import functools
import importlib.util
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

LIBRARY = Path(__file__).parents[2]

_COMMAND = "truegain.cli.main"
_IMPORTERS = {"import_module", "__import__", "run_module"}
_PROCESS_STARTERS = {"subprocess", "system", "popen"}
_DATA = "/data"

# These modules load only what their importer asks for, and so the imports are charged to the importer.
_AGENTS = {"truegain.experiments.study"}
_ON_REQUEST = {"truegain.experiments.study.load_study": ["truegain.experiments.*.study"]}


class SourceTree:
    """The source of truegain, and of any other packages, each given with the folder that holds it."""

    def __init__(self, roots: Mapping[str, Path] = {}, files: Mapping[str, Path] = {}) -> None:
        self._roots = {"truegain": LIBRARY, **roots}
        self._files = files
        self._found: dict[str, Path | None] = {}

    def reach(self, names: Iterable[str], skip: frozenset[str]) -> tuple[dict[str, Path], set[str]]:
        """The modules and data files behind these names, and the outside packages that they import."""
        files: dict[str, Path] = {}
        outside, seen, pending = set(), set(skip), list(names)
        while pending:
            name = pending.pop()
            if name in seen:
                continue
            seen.add(name)
            if (top := name.removesuffix(_DATA).partition(".")[0]) not in self._roots:
                outside.add(top)
            elif name.endswith(_DATA):
                files.update(self._data_files(name.removesuffix(_DATA)))
            elif "*" in name:
                pending.extend(fnmatch.filter(self._modules(top), name))
            else:
                parent, _, attribute = name.rpartition(".")
                pending.extend([parent or name, *_ON_REQUEST.get(name, [])])
                pending.extend(self._lazy_homes(parent, attribute))
                if path := self._source_file(name):
                    files[name] = path
                    package = name if path.name == "__init__.py" else parent
                    pending.extend(names_used(path.read_bytes(), name, package))
        return files, outside

    def _stem(self, module: str) -> Path:
        return self._roots[module.partition(".")[0]].joinpath(*module.split("."))

    def _source_file(self, module: str) -> Path | None:
        if module not in self._found:
            self._found[module] = self._files.get(module) or self._find(module)
        return self._found[module]

    def _find(self, module: str) -> Path | None:
        stem = self._stem(module)
        # By listing, or `truegain.Audit` would find audit.py on a disk that ignores case.
        found = (path for path in (stem / "__init__.py", stem.with_suffix(".py")) if path.is_file())
        return next((path for path in found if {stem, path} & {*stem.parent.iterdir()}), None)

    def _modules(self, top: str) -> Iterator[str]:
        for path in self._stem(top).rglob("*.py"):
            yield ".".join(path.relative_to(self._roots[top]).with_suffix("").parts).removesuffix(".__init__")

    def _lazy_homes(self, package: str, attribute: str) -> list[str]:
        """Where a package's `__getattr__` finds a name: what it tells type checkers, or else anywhere."""
        path = self._source_file(package) if package else None
        if not path or not _is_lazy(tree := _parse(path.read_bytes())):
            return []
        homes = [
            f"{_imported_from(node, package)}.{alias.name}"
            for node in ast.walk(tree)
            if isinstance(node, ast.ImportFrom)
            for alias in node.names
            if (alias.asname or alias.name) == attribute
        ]
        name = f"{package}.{attribute}"
        defined = {getattr(node, "name", None) or getattr(node, "id", None) for node in ast.walk(tree)}
        if homes or attribute in defined or self._source_file(name):
            return homes
        return [f"{package.partition('.')[0]}.*"]

    def _data_files(self, package: str) -> Iterator[tuple[str, Path]]:
        """What lies in a package besides code. A subpackage with code of its own reads its own data."""
        pending = [folder] if (folder := self._stem(package)).is_dir() else []
        while pending:
            for path in pending.pop().iterdir():
                if path.name.startswith(".") or path.name == "__pycache__":
                    continue
                if path.is_file() and path.suffix != ".py":
                    yield path.relative_to(self._roots[package.partition(".")[0]]).as_posix(), path
                elif path.is_dir() and not any(path.glob("[!_]*.py")):
                    pending.append(path)


@functools.cache
def names_used(source: bytes, module: str = "", package: str = "") -> frozenset[str]:
    """The dotted names that code may load. `a.*` is all under `a`, and `a/data` is the data files in `a`."""
    tree = _parse(source)
    nodes = list(_executed_nodes(tree))
    names = {*_imported_names(nodes, package)}
    words = {word for name in names for word in name.split(".")}
    words |= {getattr(node, "id", None) or getattr(node, "attr", "") for node in nodes}
    mentioned = {
        str(node.value)
        for node in nodes
        if isinstance(node, ast.Constant) and re.fullmatch(r"truegain(\.\w+)*", str(node.value))
    }
    if not _is_lazy(tree) and module not in _AGENTS:
        names.update(_computed_imports(nodes, package))
    if words & _PROCESS_STARTERS:
        programs = re.findall(r"-m\W+(truegain[\w.]*)", source.decode())
        names.update([_COMMAND, *programs, *(f"{program}.__main__" for program in programs)])
    # Libraries such as Jinja read packaged files unseen. A user's own folder may hold logs and results too.
    if package.startswith("truegain") or "resources" in words or not module:
        names.update(f"{name}{_DATA}" for name in [package, *mentioned] if name)
    return frozenset(names)


@functools.cache
def _parse(source: bytes) -> ast.Module:
    return ast.parse(source)


@functools.cache
def _is_lazy(tree: ast.Module) -> bool:
    return any(isinstance(node, ast.FunctionDef) and node.name == "__getattr__" for node in tree.body)


def _executed_nodes(tree: ast.AST) -> Iterator[ast.AST]:
    """Every node, function bodies included, but for what only a type checker reads."""
    pending = [tree]
    while pending:
        yield (node := pending.pop())
        if isinstance(node, ast.If) and ast.unparse(node.test) in ("TYPE_CHECKING", "typing.TYPE_CHECKING"):
            pending.extend(node.orelse)
        else:
            pending.extend(ast.iter_child_nodes(node))


def _imported_from(node: ast.ImportFrom, package: str) -> str:
    return importlib.util.resolve_name("." * node.level + (node.module or ""), package)


def _imported_names(nodes: list[ast.AST], package: str) -> Iterator[str]:
    """What the import statements name, and the attributes taken from that, which may be loaded lazily."""
    bound: set[tuple[str, str]] = set()
    for node in nodes:
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield alias.name
                top = alias.name.partition(".")[0]
                bound.add((alias.asname, alias.name) if alias.asname else (top, top))
        elif isinstance(node, ast.ImportFrom):
            yield (base := _imported_from(node, package))
            for alias in node.names:
                yield f"{base}.{alias.name}"
                bound.add((alias.asname or alias.name, f"{base}.{alias.name}"))
    taken = {node.value: node.attr for node in nodes if isinstance(node, ast.Attribute)}
    for node in nodes:
        if isinstance(node, ast.Name):
            for name in (name for variable, name in bound if variable == node.id):
                # A module that is passed around whole may be asked for anything.
                yield f"{name}.{taken.get(node, '<any>')}"


def _computed_imports(nodes: list[ast.AST], package: str) -> Iterator[str]:
    """A pattern for each module that is imported by a string, with `*` for the parts that are computed."""
    for node in nodes:
        if isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] in _IMPORTERS:
            name = node.args[0] if node.args else node
            parts = name.values if isinstance(name, ast.JoinedStr) else [name]
            pattern = "".join(str(part.value) if isinstance(part, ast.Constant) else "*" for part in parts)
            if pattern[:1].isalpha():
                yield pattern
            else:
                yield from {"truegain.*", f"{package.partition('.')[0] or 'truegain'}.*"}
