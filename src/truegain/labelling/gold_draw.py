"""Drawing a sheet for gold labels from a table, without giving away which model said what."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from truegain.core.spelling import canonical
from truegain.gold.sampling import draw
from truegain.labelling.gold_keys import Key, item_mark, name_draw, table_digest
from truegain.labelling.gold_sheets import GOLD_COLUMN, OPTION_COLUMNS, ROW_COLUMN
from truegain.labelling.sheets import KEY_COLUMN, Form
from truegain.reading.files import File
from truegain.reading.headers import column_key
from truegain.reading.layout import MODELS, Layout
from truegain.reading.records import OpenTable, Records, opened
from truegain.reading.transcripts import read_chat
from truegain.reporting.transcript_text import turns_text

GUIDANCE = (
    f"Write every row's true label in the column '{GOLD_COLUMN}'; it may be neither answer. A row that is "
    "left empty, or marked 'cannot tell', counts against the candidate."
)
_OWN_COLUMNS = (ROW_COLUMN, *OPTION_COLUMNS, GOLD_COLUMN, KEY_COLUMN)
_TELLING_WORDS = re.compile(
    r"\b(gold|judges?|pred(ict(ion|ed))?s?|labels?|grades?|verdict|scores?|confidence|probs?|probability|"
    r"logprobs?|logits?|correct|rationale|reasoning|winner)\d*\b"
)


@dataclass(frozen=True)
class Draw:
    """A sheet, with the table's `rows` that they show and the columns left off."""

    records: Records
    form: Form
    rows: list[int]
    disagreements: int
    shown: list[str]
    withheld: list[str]


def draw_sheet(
    files: File | Sequence[File],
    layout: Layout,
    *,
    n: int,
    seed: int,
    show: Sequence[str] | None,
    encoding: str | None,
) -> Draw:
    """Draw up to `n` disagreements as `sample_disagreements` would. Without `show`, hints are withheld."""
    with opened(files, layout, shown=show, encoding=encoding) as table:
        source, records = table.source, table.records()
        groups, disagreements = _draw_rows(table, records, n, seed)
        columns = list(
            range(len(source.names)) if show is None else dict.fromkeys(map(source.position, show))
        )
        mark = "NULL" if layout.id is None or _ids_repeat(table) else item_mark(source.position(layout.id))
        found = source.query(
            f"SELECT row, {mark}{''.join(f', c{j}' for j in columns)} FROM numbered "
            f"WHERE row IN ({', '.join(map(str, groups))}) ORDER BY row"
        ).fetchall()
        cells = {j: {line[0]: line[k] for line in found} for k, j in enumerate(columns, 2)}
        shown, withheld = (columns, []) if show is not None else _blind_columns(table, records, cells)
    titles = [source.names[j] for j in shown]
    header = [
        f"{name} (table)" if column_key(name).replace(" ", "_") in _OWN_COLUMNS else name for name in titles
    ]
    rows = {}
    digest, marks = table_digest(table.groups), {line[0]: line[1] for line in found}
    name = name_draw(list(groups), clustered=layout.cluster is not None)
    written = [records.groups.columns[role].array() for role in MODELS]
    for place, (row, group) in enumerate(groups.items(), 1):
        key = Key(name, place, row, marks[row]).sealed(digest, [answers[group] for answers in written])
        # One spelling for each class, since a model's own habits would show whose answer it is.
        options = [
            records.spelled[label] for label in sorted([records.incumbent[group], records.candidate[group]])
        ]
        rows[str(key)] = [str(row), *(_readable(cells[j][row]) for j in shown), *options, ""]
    classes = [records.spelled[label] for label in records.classes]
    form = Form([ROW_COLUMN, *header, *OPTION_COLUMNS, GOLD_COLUMN], rows, [GOLD_COLUMN], classes, [GUIDANCE])
    return Draw(records, form, list(groups), disagreements, titles, [source.names[j] for j in withheld])


def _readable(cell: str) -> str:
    return turns_text(turns) if (turns := read_chat(cell)) else cell


def _ids_repeat(table: OpenTable) -> bool:
    mark = item_mark(table.source.position(str(table.layout.id)))
    return bool(table.source.query(f"SELECT count(*) > count(DISTINCT {mark}) FROM filled").fetchall()[0][0])


def _draw_rows(table: OpenTable, records: Records, n: int, seed: int) -> tuple[dict[int, int], int]:
    """The group of each row drawn, in the order of the draw, and how many rows there were to draw from."""
    disputed = np.flatnonzero(records.incumbent != records.candidate)
    if not disputed.size:
        raise ValueError(
            f"the models agree on every row of {table.source.name}, so there is nothing to label"
        )
    cells = {
        f"c{table.positions[role]}": texts.array()[disputed] for role, texts in records.groups.columns.items()
    }
    rows, places = table.source.find_rows(cells)
    clusters = None
    if records.clusters is not None:
        clusters = np.unique(records.clusters[disputed], return_inverse=True)[1][places]
    drawn = draw(len(rows), n, clusters, seed)
    return dict(zip(rows[drawn].tolist(), disputed[places[drawn]].tolist(), strict=True)), len(rows)


def _blind_columns(
    table: OpenTable, records: Records, cells: Mapping[int, Mapping[int, str]]
) -> tuple[list[int], list[int]]:
    """The columns to show, and those withheld because they seem to come from a model or a judge."""
    source = table.source
    named = [j for role, j in table.positions.items() if role.split()[0] in (*MODELS, "report", "witness")]
    speakers = [_words(source.title(j)) for j in named]
    classes = set(map(canonical, records.classes))
    shown: list[int] = []
    withheld: list[int] = []
    for j, name in enumerate(source.names):
        title, values = source.title(j), [canonical(cell) for cell in cells[j].values() if cell.strip()]
        namesakes = [k for k in cells if k != j and source.title(k) == title and title != name]
        is_parent = any(other.startswith(f"{name}.") for other in source.names) and all(
            value[0] in "{[" for value in values if value
        )
        is_copy = any(cells[k] == cells[j] for k in namesakes if k in (*shown, table.ids))
        if j in named or not title.strip() or is_parent or (is_copy and j != table.ids):
            continue
        telling = (
            2 * sum(value in classes for value in values) > len(values)
            or _TELLING_WORDS.search(_words(title))
            or any(speaker in _words(title) for speaker in speakers)
            or any(cells[k] != cells[j] for k in namesakes)
        )
        if values or telling:
            (withheld if telling and j != table.ids else shown).append(j)
    return shown, withheld


def _words(name: str) -> str:
    return f" {column_key(re.sub(r'[.]|(?<=[a-z])(?=[A-Z])', ' ', name))} "
