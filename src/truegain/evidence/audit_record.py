"""An audit's record: all that its verdict rests on, and none of its users' text. It is safe to commit."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from truegain.core.gate import CODES
from truegain.core.transcript import Response
from truegain.evidence.audit_contents import Item
from truegain.evidence.audit_file import AuditFile, record_text

_COUNTED = ("answered", "undone", "settled", "extended")


def make_record(file: AuditFile, until: int | None = None) -> str:
    """Keep scores, grades and the names of models, judges and columns. Number or drop all other text.

    The record as far as event number `until` is the start of any later one, which receipts rely on.
    """
    settings = file.settings
    cluster, person = _numbering("cluster"), _numbering("labeller")
    parts = {column: _numbering("slice") for column in settings.slices}

    def without_text(row: int, item: Item) -> Item:
        # Version 1 had crashes graded like any answer.
        answers = [
            None if answer is None and file.version > 1 else Response(str(first))
            for answer, first in zip(item.answers, item.first_alike(), strict=True)
        ]
        group = None if item.cluster is None else cluster(item.cluster)
        columns = {column: number(item.columns[column]) for column, number in parts.items()}
        kept = {name: getattr(item, name) for name in ("scores", "earlier", "absent", "recalled")}
        return Item(str(row), "", "", answers, cluster=group, columns=columns, **kept)

    kept = replace(
        settings,
        choices=list(map(_numbering("class"), settings.choices))
        if settings.ask == "class"
        else settings.choices,
        instructions="",
        masked=[],
        accounts=[account | {"file": ""} for account in settings.accounts],
        notes=[],
        blockers=[replace(each, message=f"At the start, {CODES[each.code]}.") for each in settings.blockers],
        warnings=["Its text is in the audit file." for _ in settings.warnings[:1]],
    )
    events = (
        replace(event, who=person(event.who), details=event.details | {"seat": ""})
        if event.kind == "answered"
        else replace(event, who="")
        for event in file.events()
        if event.kind in _COUNTED and (until is None or event.number <= until)
    )
    return record_text(kept, (without_text(*each) for each in enumerate(file.items())), events)


def _numbering(noun: str) -> Callable[[str], str]:
    names: dict[str, str] = defaultdict(lambda: f"{noun} {len(names) + 1}")
    return names.__getitem__
