"""The files of `certify`, `sample` and `plan` as one table, whose rows can be counted."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from truegain.core.spelling import as_asked, canonical
from truegain.core.wording import listed
from truegain.reading.files import File, LocalFile, local_file, write_records
from truegain.reading.joining import JoinedTable
from truegain.reading.layout import Layout
from truegain.reading.logs.formats import log_rows
from truegain.reading.runs import Remarks, choose
from truegain.reading.scan import literal
from truegain.reading.source import Source, open_source
from truegain.reading.table import Table


@contextmanager
def open_tables(
    given: Sequence[File],
    layout: Layout,
    *,
    with_gold: bool,
    shown: Sequence[str] | None,
    encoding: str | None,
) -> Iterator[tuple[Source, Layout]]:
    """One file, or several joined, and a layout that names them. `shown` adds columns; None is all."""
    names, remarks = layout.names(with_gold=with_gold), Remarks()
    wanted = [
        name for name in dict.fromkeys((*names.values(), layout.id, *(shown or ()))) if name is not None
    ]
    with ExitStack() as stack:
        files = [
            stack.enter_context(_as_table(one, number, wanted, encoding, remarks))
            for number, one in enumerate(given, 1)
        ]
        if is_joined := len(files) > 1:
            layout = replace(layout, files=layout.files or _file_names(files))
        parts, first = dict[str, Source](), None
        for alias, file in zip(layout.files if is_joined else [""], files, strict=True):
            own = [name.removeprefix(f"{alias}.") for name in wanted] if is_joined else wanted
            source = stack.enter_context(open_source(file, own, worksheet=layout.worksheet, beside=first))
            first, models = first or source, _rows_of_each_model(source, layout, is_alone=not is_joined)
            if twice := parts.keys() & (models or [alias]):
                raise ValueError(f"several files hold the rows of {listed(sorted(twice))}. Put them in one")
            parts |= models or {alias: source}
            remarks.notes += source.notes if models else []
        if is_joined or models:
            source = JoinedTable(parts, layout, names, shown)
        source.notes += remarks.notes
        source.blockers += remarks.blockers
        yield source, layout


def _rows_of_each_model(source: Source, layout: Layout, *, is_alone: bool) -> dict[str, Source]:
    """For a table that has a row for each system and item, and otherwise nothing."""
    table, models = Table(source, layout.request, source.name), (layout.incumbent, layout.candidate)
    if table.present(models) or (column := table.names(table.role("system"))) is None:
        return {}
    found = [name for (name,) in source.query(f"SELECT DISTINCT {column} FROM filled ORDER BY 1").fetchall()]
    # A model is given by its name, or as a column of its own such as old.prediction.
    known = set(map(canonical, found))
    asked = [name if canonical(name) in known else name.rpartition(".")[0] or name for name in models]
    names, parts = as_asked(found, asked), {}
    if not (is_alone or (asked[0] != asked[1] and set(asked) <= set(names.values()))):
        return {}
    for name in asked:
        choose(source.name, "system", list(dict.fromkeys(names.values())), name, "")
        spellings = ", ".join(literal(cell) for cell in found if names[cell] == name)
        parts[name] = source.where(f"list_contains([{spellings}], {column})")
    return parts


@contextmanager
def _as_table(
    given: File, number: int, wanted: Sequence[str], encoding: str | None, remarks: Remarks
) -> Iterator[LocalFile]:
    """The file itself or, for a log, a copy with a row for each run."""
    with local_file(given, encoding=encoding, number=number) as file:
        if file.origin is None or (rows := log_rows(file.path, file.origin, wanted, remarks)) is None:
            yield file
            return
        with TemporaryDirectory(prefix="truegain-") as folder:
            yield replace(file, path=write_records(Path(folder, "log"), rows), suffix=".jsonl")


def _file_names(files: Sequence[LocalFile]) -> list[str]:
    """A short name for each of several files: its own without the ending, or as much more as it takes."""
    paths = [file.origin or Path(file.name) for file in files]
    stems = [Path(path.name.removesuffix(".gz")).stem for path in paths]
    for names in (
        stems,
        [f"{path.parent.name}/{stem}".lstrip("/") for path, stem in zip(paths, stems, strict=True)],
        [path.as_posix() for path in paths],
    ):
        if len(set(names)) == len(names):
            return names
    raise ValueError("the same file is given twice")
