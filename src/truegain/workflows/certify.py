"""`truegain certify`: the verdict on a table of class labels."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from truegain.core.gate import checked_codes
from truegain.core.settings import setting
from truegain.core.wording import named
from truegain.labelling.gold_sheets import read_with_sheet
from truegain.reading.files import File, is_path, several
from truegain.reading.layout import Layout
from truegain.reporting.commands import table_command
from truegain.workflows.judgement import Judgement, judge


def certify_files(
    files: File | Sequence[File],
    *,
    sheet: File | None = None,
    alpha: float = 0.05,
    epsilon: float | None = None,
    method: str = "betting",
    encoding: str | None = None,
    allow: str | Iterable[str] = (),
    **columns: Any,
) -> Judgement:
    """Judge the candidate by the noisy or gold labels in a table. This is ``truegain certify``.

    Args:
        files: A table or data frame, or several that are joined by id.
        sheet: A labelled sheet from ``truegain sample``, which then supplies the gold labels.
        alpha: The largest probability of a false approval.
        epsilon: How far the judge may break its assumption. Without it, a judge alone accepts nothing.
        method: ``"betting"`` or ``"hoeffding"``.
        encoding: That of any text file which is not UTF-8.
        allow: The codes of the blockers that you accept.
        **columns: The attributes of `truegain.reading.Layout`, such as `incumbent`, `candidate` and `report`.

    Returns:
        A ``Judgement``, which is true only if the candidate may ship.
    """
    layout, allow = Layout(**columns), checked_codes(allow)
    if layout.report is None and layout.gold is None and sheet is None:
        raise ValueError(
            f"certify needs labels: give {setting('report', 'COL')} for noisy ones, or "
            f"{setting('gold', 'COL')}"
        )
    if layout.report is None and (layout.witnesses or epsilon):
        raise ValueError(
            f"{setting('witness')} and {setting('epsilon')} are about the noisy labels, so they need "
            f"{setting('report')}"
        )
    records = read_with_sheet(several(files), layout, sheet, encoding=encoding)
    test: dict[str, Any] = {"alpha": alpha, "epsilon": epsilon, "method": method, "allow": allow}
    judgement = judge(records, **test)
    gold = judgement.gold
    if sheet is None and gold is not None and gold.disagreements and gold.labelled == gold.skipped:
        raise ValueError(
            f"column {named(layout.gold)} has no label on any row where the models differ. Fill it in and "
            "save the file; `truegain sample` draws such rows"
        )
    draw = columns | test | {"encoding": encoding, "n": 100, "out": _unused_sheet_name()}
    return replace(
        judgement,
        source=", ".join(Path(str(file)).name for file in (*several(files), sheet) if is_path(file)),
        command=table_command("sample", files, draw),
        from_sheet=sheet is not None,
    )


def _unused_sheet_name() -> str:
    names = ("sheet.csv" if k == 1 else f"sheet-{k}.csv" for k in count(1))
    return next(name for name in names if not Path(name).exists())
