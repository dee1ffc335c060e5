"""An audit's cards on a sheet, and the answers from a sheet that has come back: all of them, or none."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from truegain.core.wording import counted, listed, quoted
from truegain.evidence.audit_contents import CANNOT_TELL, Settings
from truegain.evidence.audit_state import SHEET_SEAT, Task
from truegain.labelling.blinding import KEY_VERSION, choices_of, key_prefix
from truegain.labelling.cards import Card, make_card
from truegain.labelling.desk import Desk
from truegain.labelling.rendering.characters import spelled_out
from truegain.labelling.sheets import Form, Line, Returned, is_unsure, read_sheet, resaved
from truegain.reporting.transcript_text import response_text, turns_text

_NO_ANSWER = "(no answer was given)"
_WHO_COLUMN = "labeller"
_CHOICES_LISTED = 12
# Up to this many systems, every sheet of an audit has the same columns.
_MOST_SPARE_COLUMNS = 6
_SYNONYMS = {
    ("wrong", "right"): {
        **dict.fromkeys(("0", "n", "no", "false", "incorrect", "fail"), 0),
        **dict.fromkeys(("1", "y", "yes", "true", "correct", "pass"), 1),
    },
    ("1", "2", "tie"): {
        "answer_1": 0,
        "answer 1": 0,
        "answer_2": 1,
        "answer 2": 1,
        "equal": 2,
        "same": 2,
        "=": 2,
    },
}


@dataclass(frozen=True)
class Loaded:
    """A sheet's rows by what became of them. `overtaken` ones had been answered otherwise on the page."""

    new: int = 0
    repeated: int = 0
    overtaken: int = 0
    empty: int = 0
    half_filled: int = 0


def audit_form(settings: Settings, cards: Sequence[Card]) -> Form:
    width = max(min(len(settings.systems), _MOST_SPARE_COLUMNS), *(len(card.answers) for card in cards))
    to_fill, choices = _to_fill(settings, width), choices_of(settings)
    reminder = " | ".join([*(choices if len(choices) <= _CHOICES_LISTED else ["any class"]), CANNOT_TELL])
    rows = {}
    for card in cards:
        question, *answers = _texts(card, width)
        rows[card.key] = [question, spelled_out(card.reference), *answers, *[""] * len(to_fill), reminder, ""]
    columns = ["question", "reference", *_numbered("answer", width), *to_fill, "choices", _WHO_COLUMN]
    return Form(columns, rows, to_fill, choices, [guidance(settings), settings.instructions])


def guidance(settings: Settings) -> str:
    """How to fill a sheet in."""
    choices = choices_of(settings)
    options = (
        ", ".join(choices) if len(choices) <= _CHOICES_LISTED else f"one of the {len(choices):,} classes"
    )
    task = {
        "grade": f"Grade each answer in the column with its number, from worst to best: {options}.",
        "better": "In the column 'better' write 1 or 2 for the better answer, or tie.",
        "class": f"In the column 'class' write the true class, which may be none of the answers: {options}.",
    }[settings.ask]
    return (
        f"{task} If unsure, write '{CANNOT_TELL}' in that cell alone, but mark a garbled answer down. Work "
        "from the top, as an empty cell holds up the verdict."
    )


def load_answers(
    desk: Desk, path: Path, who: str, *, worksheet: str | None = None, encoding: str | None = None
) -> Loaded:
    """Record a sheet's answers as given by `who`, or by the person named in a row's own column."""
    settings, width = desk.settings, len(desk.settings.systems)
    shown = ["question", *_numbered("answer", width)]
    sheet = read_sheet(
        path,
        f"ta{KEY_VERSION}",
        _to_fill(settings, width),
        [*shown, _WHO_COLUMN],
        worksheet=worksheet,
        encoding=encoding,
    )
    positions = _positions(sheet, settings)
    with desk.turn():
        tasks = [_task(desk, sheet, line) for line in sheet.lines]
        cards = [make_card(desk.file, task) for task in tasks]
        _check_alignment(sheet, shown, [_texts(card, width) for card in cards])
        fates, new, unfilled, changed = Counter[str](), {}, [], []
        for line, task, card in zip(sheet.lines, tasks, cards, strict=True):
            cells = _filled(sheet, line, settings, card, positions)
            picks, earlier = [positions.get(cell) for cell in cells], desk.state.answer_to(task)
            # Version 1 took one "cannot tell" for the whole item, and stored no picks.
            unsure_again = earlier and earlier.picks is None and any(map(is_unsure, cells))
            if unsure_again or (earlier and all(cells) and earlier.picks == picks):
                fates["repeated"] += 1
            elif not all(cells):
                unfilled.append(task)
                fates["half_filled" if any(cells) else "empty"] += 1
            elif earlier is None:
                new[task] = (line.cells.get(_WHO_COLUMN) or who, picks)
            elif earlier.seat == SHEET_SEAT and task in desk.state.final:
                changed.append(line.number)
            else:
                fates["overtaken"] += 1
        if changed:
            raise ValueError(
                f"{sheet.name} changes {counted(len(changed), 'answer')} loaded before (below the header, "
                f"row {listed(changed)}). An answer that has counted cannot change: restore or empty those "
                "rows. Nothing was loaded"
            )
        desk.answer_sheet(new)
        desk.release(sorted(set(unfilled) & set(desk.on_sheets())))
    return Loaded(len(new), **fates)


def _numbered(name: str, width: int) -> list[str]:
    return [f"{name}_{side + 1}" for side in range(width)]


def _to_fill(settings: Settings, width: int) -> list[str]:
    return _numbered("grade", width) if settings.ask == "grade" else [settings.ask]


def _texts(card: Card, width: int) -> list[str]:
    """The question and the answers, as a sheet shows them."""
    question = "\n\n".join(filter(None, [card.question, turns_text(card.opening)]))
    texts = (response_text(answer) if answer else "" for answer in card.answers)
    answers = [text if text.strip() else _NO_ANSWER for text in texts]
    return [*map(spelled_out, [question, *answers]), *[""] * (width - len(answers))]


def _task(desk: Desk, sheet: Returned, line: Line) -> Task:
    if task := desk.task_of(line.key):
        return task
    if line.key.startswith(key_prefix(desk.file)):
        raise sheet.unknown_key(line)
    raise ValueError(f"{sheet.name}: {line} belongs to another audit")


def _check_alignment(sheet: Returned, columns: Sequence[str], written: list[list[str]]) -> None:
    """Spreadsheets alter cells, so a row that differs passes, unless its texts are plainly another's."""
    expected = [tuple(map(resaved, texts)) for texts in written]
    questions, answers = {texts[0] for texts in expected}, {texts[1:] for texts in expected}
    for line, texts in zip(sheet.lines, expected, strict=True):
        question, *given = (resaved(line.cells.get(name, "")) for name in columns)
        other_question = question and question != texts[0] and question in questions
        other_answers = tuple(given) != texts[1:] and (
            tuple(given) in answers or sorted(given) == sorted(texts[1:])
        )
        if other_question or other_answers:
            raise sheet.sorted_apart(f"the texts in {line} no longer go with its key")


def _positions(sheet: Returned, settings: Settings) -> dict[str, int | None]:
    """For each filled cell that can be understood, its place among the choices, or None if unsure."""
    choices, columns = list(choices_of(settings)), _to_fill(settings, len(settings.systems))
    cells = {line.cells.get(name, "") for line in sheet.lines for name in columns} - {""}
    # Where grades count something bad, "1" or "yes" could mean either end of the scale.
    has_synonyms = settings.ask == "better" or (settings.ask == "grade" and settings.higher_is_better)
    synonyms = _SYNONYMS.get(tuple(map(resaved, choices)), {}) if has_synonyms else {}
    positions: dict[str, int | None] = dict.fromkeys(filter(is_unsure, cells))
    positions |= {cell: synonyms[resaved(cell)] for cell in cells if resaved(cell) in synonyms}
    return positions | {cell: choices.index(label) for cell, label in sheet.as_typed(cells, choices).items()}


def _filled(
    sheet: Returned, line: Line, settings: Settings, card: Card, positions: dict[str, int | None]
) -> list[str]:
    """A row's cell for each thing that it asks."""
    asked = _to_fill(settings, len(card.answers))
    for column in _to_fill(settings, len(settings.systems)):
        cell = line.cells.get(column)
        where = f"{sheet.name}: {line} has {quoted(cell or '')} in {column}"
        if cell is None and column in asked:
            raise ValueError(f"{sheet.name} has no column {quoted(column)}. Nothing was loaded")
        if cell and cell not in positions:
            choices = listed(choices_of(settings), _CHOICES_LISTED)
            raise ValueError(f"{where}. Write {choices} or '{CANNOT_TELL}'. Nothing was loaded")
        if cell and column not in asked and positions[cell] is not None:
            raise ValueError(f"{where}, but no answer with that number. Nothing was loaded")
    return [line.cells[column] for column in asked]
