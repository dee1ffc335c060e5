"""Which systems the files hold, in which order, and under which names."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from truegain.core.settings import setting
from truegain.core.wording import counted, named
from truegain.reading.files import File, is_path, local_file
from truegain.reading.limits import MOST_SYSTEMS
from truegain.reading.logs.formats import read_folder, read_log
from truegain.reading.names import say_the_order, seems_later, words_of
from truegain.reading.request import Request
from truegain.reading.runs import Remarks, Runs, choose
from truegain.reading.table import open_table
from truegain.reading.table_systems import read_table


@contextmanager
def open_systems(given: Sequence[File], request: Request, remarks: Remarks) -> Iterator[list[Runs]]:
    """The runs of each system that was asked for, the incumbent's first."""
    if len(given) > 1 and request.systems:
        raise ValueError(
            f"{setting('incumbent')} and {setting('candidate')} choose within one file. With several, the "
            f"first is the incumbent's, and {setting('names')} says what to call them"
        )
    _check_count(len(given))
    with ExitStack() as stack:
        files = list(_read(given, request, remarks, stack))
        systems = _selected(files, request)
        _check_order(systems, request, remarks)
        if request.alone:
            _check_coverage(systems[0], files[0], remarks)
        yield systems


def _read(files: Sequence[Any], request: Request, remarks: Remarks, stack: ExitStack) -> Iterator[list[Runs]]:
    """The systems in each file."""
    names, source = _short_names(files), None
    for number, given in enumerate(files, 1):
        if is_path(given) and Path(given).is_dir():
            logged = read_folder(Path(given), names[str(given)], request, remarks)
        else:
            file = stack.enter_context(local_file(given, encoding=request.encoding, number=number))
            name = names[str(given)] if file.origin else file.name
            if not file.origin or not (logged := read_log(file.path, file.origin, name, request, remarks)):
                table = stack.enter_context(open_table(file, name, request, source))
                source = table.source
                yield read_table(table, remarks, only_file=len(files) == 1)
                continue
        if request.kind != "grades":
            raise ValueError(
                f"{given} is an evaluation log, so its judges are named with {setting('score', 'NAME')}"
            )
        yield logged


def _check_count(systems: int) -> None:
    if systems > MOST_SYSTEMS:
        raise ValueError(f"there are {systems:,} systems, and the limit is {MOST_SYSTEMS}")


def _selected(files: list[list[Runs]], request: Request) -> list[Runs]:
    systems = [runs for file in files for runs in file]
    naming = f"{setting('incumbent', 'NAME')} and {setting('candidate', 'NAME')}"
    if request.systems:
        file, names = systems[0].file, [runs.system for runs in systems]
        systems = [systems[names.index(choose(file, "system", names, name, ""))] for name in request.systems]
    elif not request.every_system and (shared := next((file for file in files if len(file) > 1), None)):
        # The order inside a file does not say which system is in use.
        raise ValueError(
            f"{shared[0].file} holds several systems: "
            f"{', '.join(repr(runs.system) for runs in shared[:60])}. Give that file alone, with "
            f"{setting('candidate', 'NAME') if request.alone else naming}"
        )
    if request.alone and len(systems) != 1:
        raise ValueError(f"a bar is for one system, and these are {len(systems)}")
    if not request.alone and len(systems) < 2:
        raise ValueError(f"two systems are needed: give a file for each, or name their columns with {naming}")
    _check_count(len(systems))
    return systems


def _check_coverage(runs: Runs, in_file: Sequence[Runs], remarks: Remarks) -> None:
    """A system that stands alone has no rival whose runs would show what it left out."""
    ids = np.asarray(runs.ids)
    others = {name for other in in_file if other is not runs for name in np.asarray(other.ids)}
    if lost := max(len(others - {"", *ids}), int((ids == "").sum())):
        remarks.block(
            "missing-rows",
            f"The file has {counted(lost, 'item')} with no id, or that only other systems ran. They could "
            "have gone either way: give the system a run, and an id, for each.",
        )


def _short_names(given: Sequence[Any]) -> dict[str, str]:
    """Names and notes reach reports that are shared, so an absolute path keeps only the end that it needs."""
    paths = {str(each): Path(each).parts for each in given if is_path(each)}
    size = next(
        k for k in count(1) if len({parts[-k:] for parts in paths.values()}) == len({*paths.values()})
    )
    return {
        path: Path(*parts[-size:]).as_posix() if Path(path).is_absolute() else path
        for path, parts in paths.items()
    }


def _check_order(systems: Sequence[Runs], request: Request, remarks: Remarks) -> None:
    """A shell sorts `*.csv`, which puts "new" before "old". Only the names can show that."""
    if request.systems or request.every_system:
        return
    files, given = [runs.file for runs in systems], list(request.names)
    is_settled = len(given) > 1 and say_the_order(*given[:2])
    for names in (given,) if is_settled else (given, files, [runs.system for runs in systems]):
        for k, name in enumerate(names[1 : len(files)], 1):
            misnamed = given and set() < words_of(given[0]) <= words_of(files[k]) - words_of(files[0])
            if misnamed or seems_later(names[0], name):
                remarks.block(
                    "swapped",
                    f"{named((files if misnamed else names)[0])} was taken as the incumbent and "
                    f"{named((files if misnamed else names)[k])} as a candidate, though the names suggest "
                    "the reverse. Give the incumbent first.",
                )
                return


def with_names(systems: list[Runs], request: Request) -> list[Runs]:
    if request.names and len(request.names) != len(systems):
        raise ValueError(
            f"{setting('names')} has {counted(len(request.names), 'name')} for {len(systems)} systems"
        )
    names = list(request.names or (runs.system for runs in systems))
    for marks in ([runs.file for runs in systems], range(1, len(systems) + 1)):
        uses = Counter(names)
        pairs = zip(names, marks, strict=True)
        names = [name if uses[name] == 1 or name == mark else f"{name} ({mark})" for name, mark in pairs]
    return [replace(runs, system=name) for runs, name in zip(systems, names, strict=True)]
