"""An audit file from a notebook or a script. Items go by their ids, never by position."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from truegain.core.checks import check_whole
from truegain.core.labels import is_missing
from truegain.core.transcript import Response
from truegain.core.wording import listed, named
from truegain.evidence.audit_contents import CANNOT_TELL, Item, Settings
from truegain.evidence.audit_state import Task
from truegain.labelling.blinding import BETTER_CHOICES, Picks, shown_answers
from truegain.labelling.desk import Desk
from truegain.reading.files import frame_rows
from truegain.reading.grades import grade_value
from truegain.workflows import FilePath, audit_export, audit_label, audit_sheets
from truegain.workflows.audit_status import AuditStatus, audit_status, extend_audit, save_record
from truegain.workflows.done import Done

_SEAT = "program"


class SavedAudit:
    """An audit kept in a file, from `start_audit` or `open_audit`.

    Every call acts on the file as it is now, so the page, sheets and other programs may work on it meanwhile.
    An id is text, as it would be written in a CSV file, and so cannot be used as a position by mistake.
    """

    _desk: Desk | None = None

    def __init__(self, path: FilePath) -> None:
        self.path = Path(path).absolute()

    def next_items(self, n: int = 10) -> list[str]:
        """The ids of the next `n` items to grade. Each comes again until it is answered; none, at the end."""
        desk = self._open()
        with desk.turn():
            return [
                desk.state.design.ids[task.row] for task in desk.lend(_SEAT, check_whole(n, "n", least=1))
            ]

    def wanted(self, id: object) -> dict[str, Response | None]:
        """The answers to an item that need a grade, by system. Equal answers may be listed once."""
        desk = self._open()
        with desk.turn():
            task = self._tasks([id])[0]
            if desk.state.answer_to(task):
                return {}
        answers = desk.file.item(task.row).answers
        return {desk.settings.systems[system]: answers[system] for system in task.systems}

    def record(self, id: object, answer: Mapping[str, object] | str, *, who: str = "program") -> None:
        """Record a person's answer to one item. It is final at once.

        Args:
            id: An id that `next_items` gave.
            answer: ``{system: grade}``, where a grade is a word of the scale, its number or "cannot tell".
                If the audit asks for the better answer, "candidate", "incumbent", "tie" or "cannot tell".
                If it asks for a class, that class.
            who: Who gave it.
        """
        self._record([(id, answer)], who)

    def load(self, grades: Any, *, who: str | None = None) -> None:
        """Record many answers, all or none.

        Args:
            grades: The path of a filled-in sheet, or a pandas or Polars frame. A frame has ``id``, and then a
                column of grades named after each system, or ``system`` and ``grade``, or ``preference`` or
                ``class`` if the audit asks for that. Rows without a grade are passed over.
            who: Who gave them.
        """
        if isinstance(grades, str | os.PathLike):
            audit_sheets.load_sheet(self.path, grades, who=who)
        else:
            self._record(list(_answers_in(grades, self._open().settings).items()), who or "program")

    def label(self, **options: Any) -> audit_label.Page:
        """Serve the labelling page in the background. The result has its ``address``, and ``stop()``."""
        return audit_label.open_page(self.path, **options)

    def sheet(self, out: FilePath, **options: Any) -> Done:
        """Write the next items to a blind spreadsheet, as ``truegain audit sheet`` does."""
        return audit_sheets.write_sheet(self.path, out, **options)

    def export(self, out: FilePath, **options: Any) -> Done:
        """Write every grade to a table, as ``truegain audit export`` does."""
        return audit_export.export_audit(self.path, out, **options)

    def extend(self, budget: int | None = None) -> None:
        """Raise the budget or, without one, go on labelling a fixed set after its verdict."""
        extend_audit(self.path, budget)

    def save_record(self, out: FilePath) -> None:
        """Write the record for CI, which holds no question, answer or person's name."""
        save_record(self.path, out)

    def result(
        self,
        *,
        candidate: str | None = None,
        by: str | Sequence[str] = (),
        allow: str | Iterable[str] = (),
        examples: int = 0,
        **pinned: Any,
    ) -> AuditStatus:
        """The verdict so far, with the options of ``truegain audit status``."""
        return audit_status(self.path, candidate=candidate, by=by, allow=allow, examples=examples, **pinned)

    def close(self) -> None:
        """Let go of the file, which Windows needs before it is moved. The next call opens it again."""
        if self._desk is not None:
            self._desk.file.close()
            self._desk = None

    __del__ = close

    def __bool__(self) -> bool:
        """Whether to ship, so that ``if audit:`` cannot pass a worse model."""
        return self.result().accepted

    def __repr__(self) -> str:
        return f"open_audit({str(self.path)!r})"

    def _repr_html_(self) -> str:
        return self.result()._repr_html_()

    def _open(self) -> Desk:
        self._desk = self._desk or Desk(self.path)
        return self._desk

    def _tasks(self, ids: Sequence[object]) -> list[Task]:
        state = self._open().state
        asked = {state.design.ids[task.row]: task for task in state.handed_out if not task.second}
        if unknown := [id for id in ids if str(id) not in asked]:
            raise ValueError(
                f"this audit has not asked about the id {listed(unknown)}. Answer the ids that next_items "
                "gives. Grades of other items go in `human`, when an audit starts"
            )
        return [asked[str(id)] for id in ids]

    def _record(self, answers: Sequence[tuple[object, Any]], who: str) -> None:
        desk = self._open()
        with desk.turn():
            new = {}
            for task, (id, answer) in zip(self._tasks([id for id, _ in answers]), answers, strict=True):
                try:
                    picks = _picks(
                        desk.settings, desk.file.item(task.row), shown_answers(desk.file, task), answer
                    )
                except ValueError as error:
                    raise ValueError(f"item {named(id)}: {error}. Nothing was recorded") from None
                if (earlier := desk.state.answer_to(task)) and earlier.picks != picks:
                    raise ValueError(f"item {named(id)} already has a different answer. Nothing was recorded")
                new[task] = (who, picks)
            desk.answer_sheet(new)


def open_audit(path: FilePath) -> SavedAudit:
    """Open an audit file, to label it or read its result.

    Examples:
        >>> from pathlib import Path
        >>> from truegain import start_audit
        >>> rows = [f"q{n},Question {n},Reply {n},1,{int(n % 20 > 0)}" for n in range(300)]
        >>> size = Path("model.csv").write_text("\\n".join(["id,question,answer,score,human", *rows]))
        >>> started = start_audit("model.csv", "bar.audit", at_least=0.9, scope="set", human="human")
        >>> open_audit("bar.audit").result(at_least=0.9).accepted
        True
    """
    audit = SavedAudit(path)
    audit._open()
    return audit


def _picks(settings: Settings, item: Item, shown: list[Response | None], answer: Any) -> Picks:
    """What a labeller would have picked on the card to give this answer."""
    if settings.ask != "grade":
        choices: dict[str, int | None] = {label: place for place, label in enumerate(settings.choices)}
        if settings.ask == "better":
            old, new = map(shown.index, item.answers)
            choices = {"candidate": new, "incumbent": old, "tie": BETTER_CHOICES.index("tie")}
        choices.setdefault(CANNOT_TELL, None)
        if str(answer) not in choices:
            raise ValueError(f"the answer must be one of {listed(choices, 12)}, got {answer!r}")
        return [choices[str(answer)]]
    if not isinstance(answer, Mapping) or not set(answer) <= set(settings.systems):
        raise ValueError(f"the answer must map the systems {listed(settings.systems)} to their grades")
    places: dict[object, int | None] = {grade: place for place, grade in enumerate(settings.grades)}
    places[CANNOT_TELL] = None
    picks = []
    for response in shown:
        names = [name for name, own in zip(settings.systems, item.answers, strict=True) if own == response]
        cells = (_cell(answer.get(name)) for name in names)
        given = {grade_value(cell, settings.choices, settings.grades) for cell in cells} - {None}
        grades = given if response is not None else {settings.grades[0]}
        if len(grades) != 1 or not grades <= places.keys():
            raise ValueError(
                f"the answer of {listed(names)} needs one grade of {listed(settings.choices, 12)}"
            )
        picks.append(places[grades.pop()])
    return picks


def _cell(grade: object) -> str:
    """A grade as text, where true and false are the numbers 1 and 0."""
    return "" if is_missing(grade) else {"True": "1", "False": "0"}.get(str(grade), str(grade))


def _answers_in(frame: Any, settings: Settings) -> dict[object, Any]:
    rows = list(frame_rows(frame))
    columns = set(rows[0] if rows else frame.columns)
    whole = {"better": "preference", "class": "class"}.get(settings.ask)
    wide = [name for name in settings.systems if name in columns]
    long = {"system", "grade"} <= columns
    if "id" not in columns or not (whole in columns if whole else wide or long):
        needed = named(whole) if whole else f"'system' and 'grade', or {listed(settings.systems)}"
        raise ValueError(f"the frame needs the columns 'id' and {needed}; it has {listed(frame.columns)}")
    answers = defaultdict[object, dict[str, object]](dict)
    for row in rows:
        cells = (
            {whole: row[whole]}
            if whole
            else {row["system"]: row["grade"]}
            if long
            else {n: row[n] for n in wide}
        )
        for name, cell in cells.items():
            if _cell(cell) and answers[str(row["id"])].setdefault(name, cell) != cell:
                raise ValueError(f"the frame has two different answers for item {named(row['id'])}")
    return {id: cells[whole] if whole else cells for id, cells in answers.items()}
