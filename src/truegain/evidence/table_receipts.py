"""Now `Judgement.receipt`."""

from typing import Any


def table_receipt(judgement: Any, test: Any, *, sheet: bool) -> Any:
    return judgement.receipt(sheet=sheet)
