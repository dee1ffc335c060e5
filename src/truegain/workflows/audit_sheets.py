"""`audit sheet` and `audit load`: an audit's items to a spreadsheet, and their grades back.

A labeller may be the one at the terminal, so nothing said here names a model or tells who leads.
"""

from dataclasses import asdict, replace
from pathlib import Path

from truegain.core.settings import setting
from truegain.core.summary import Summary
from truegain.core.wording import counted
from truegain.evidence.audit_state import AuditState
from truegain.labelling.audit_sheets import audit_form, guidance, load_answers
from truegain.labelling.cards import Card, make_card
from truegain.labelling.desk import Desk
from truegain.labelling.sheets import MOST_LETTERS, check_request, save_sheet
from truegain.reporting.commands import audit_command
from truegain.workflows import FilePath
from truegain.workflows.done import Done

_REMARKS = {
    "repeated": "Loaded before, and not counted again: {}.",
    "overtaken": "Answered differently elsewhere first, and that answer stands: {}.",
    "empty": "Left empty: {}. Fill them in and load again, or find them on the next sheet.",
    "half_filled": "Only partly graded, and so not loaded: {}.",
}


def write_sheet(
    path: FilePath,
    out: FilePath,
    *,
    n: int = 50,
    second: bool = False,
    reclaim: bool = False,
) -> Done:
    """Write the next items of an audit file to a new .xlsx, .csv or .tsv file.

    Args:
        path: The audit file.
        out: The sheet. None is written if no items are wanted, and `rows` is then 0.
        n: The most rows to write.
        second: Write the items that `overlap` wants a second person to grade.
        reclaim: First take back the items that are out on other sheets.
    """
    check_request(out := Path(out), n)
    with Desk(Path(path)) as desk:
        settings = desk.settings
        if second and not settings.overlap:
            raise ValueError(f"{setting('second')} needs an audit that was started with {setting('overlap')}")
        with desk.turn():
            if reclaim:
                desk.release(desk.on_sheets())
            elsewhere = {task for task in desk.on_sheets() if task.second == second}
            tasks = desk.deal_sheet(n, second=second)
            cards = [make_card(desk.file, task) for task in tasks]
            if cards:  # If this fails, the items are not handed out.
                save_sheet(out, form := audit_form(settings, cards))
        if not cards:
            summary = Summary("No sheet written", "The audit has no more items to hand out.")
            return replace(with_progress(desk.state, summary, sheet=None, rows=0), status=1)
    notes = []
    if waiting := len(elsewhere - set(tasks)):
        notes.append(
            f"Out on earlier sheets, and needed before these count: {counted(waiting, 'item')}. If such a "
            f"sheet is lost, add {setting('reclaim')}."
        )
    if repeated := len(elsewhere & set(tasks)):
        notes.append(f"Also on an earlier sheet that has not come back: {counted(repeated, 'item')}.")
    if form.has_overlong_cell:
        notes.append(f"A text has over {MOST_LETTERS:,} characters, which a spreadsheet may cut short.")
    if tall := form.tall_rows:
        notes.append(
            f"Taller than a spreadsheet's row, so open each cell to read it all: {counted(tall, 'item')}."
        )
    if pictured := sum(map(_has_image, cards)):
        notes.append(f"Only the page can show the images in {counted(pictured, 'item')}.")
    whom = "Give it to someone who has not graded these items. " if second else ""
    summary = Summary(
        "Sheet written",
        f"{out} holds {counted(len(cards), 'item')}, with the answers in random order and no names.",
        facts=[("Instructions", " ".join(settings.instructions.split()))] if settings.instructions else [],
        notes=notes,
        next_step=f"{whom}{guidance(settings)} The sheet may be sorted and re-saved. Then run:",
        command=audit_command("load", path, out),
    )
    return Done(summary, {"sheet": str(out), "rows": len(cards)})


def load_sheet(
    path: FilePath,
    sheet: FilePath,
    *,
    who: str | None = None,
    worksheet: str | None = None,
    encoding: str | None = None,
) -> Done:
    """Take the grades from a filled-in sheet: all of them or, if it is refused, none.

    Args:
        path: The audit file.
        sheet: The sheet, in any order and any format.
        who: The labeller of the rows that name none. By default, the sheet's file name.
        worksheet: The worksheet to read, if several have the columns.
        encoding: The encoding of a text file that is not UTF-8.
    """
    with Desk(Path(path)) as desk:
        loaded = load_answers(
            desk, Path(sheet), who or Path(sheet).name, worksheet=worksheet, encoding=encoding
        )
        fates = asdict(loaded)
        summary = Summary(
            "Sheet loaded" if loaded.new else "Nothing new",
            f"{sheet} gave {counted(loaded.new, 'new answer')}.",
            notes=[
                remark.format(counted(fates[fate], "row")) for fate, remark in _REMARKS.items() if fates[fate]
            ],
        )
        return with_progress(desk.state, summary, **fates)


def _has_image(card: Card) -> bool:
    turns = [*card.opening, *(turn for answer in card.answers if answer for turn in answer.turns)]
    return any(turn.images for turn in turns)


def with_progress(state: AuditState, summary: Summary, **fields: object) -> Done:
    """A labelling step's outcome, with how far the audit has got and no hint of its verdict."""
    left = "No more are needed." if state.finished else "More are wanted, on the page or on a sheet."
    if again := len(state.wanted_again()):
        left += f" A second person is to grade {again:,}, on the page or on a sheet with {setting('second')}."
    summary = replace(
        summary,
        statement=f"{summary.statement} Answered: {state.answered:,} of at most {state.most_items:,}. {left}",
        next_step="See the verdict:" if state.finished else "See where the audit stands:",
        command=audit_command("status", state.file.path),
    )
    return Done(summary, fields | {"answered": state.answered, "finished": state.finished})
