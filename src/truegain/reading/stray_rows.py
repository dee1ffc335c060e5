"""Spotting a row of totals or units, which would otherwise count as a record with classes of its own."""

from collections.abc import Mapping

import numpy as np

from truegain.core.settings import setting
from truegain.core.wording import listed
from truegain.reading.groups import Groups, Texts, find_first_row
from truegain.reading.source import Source

# In a shorter table, or among many such rows, a label that occurs once is nothing unusual.
_ENOUGH_ROWS = 30
_MOST_STRAYS = 5


def check_stray_rows(
    source: Source, positions: Mapping[str, int], groups: Groups, labels: Mapping[str, Texts]
) -> list[str]:
    """Find rows with two labels that no other row has. Refuse them at the table's ends; else return notes."""
    tallies = [groups.tally(texts) for texts in labels.values()]
    repeated = {""} | {label for tally in tallies for label, rows in tally.items() if rows > 1}
    lone = {role: ~texts.where(repeated.__contains__) for role, texts in labels.items()}
    strays = np.flatnonzero(np.sum(list(lone.values()), axis=0) >= 2)
    if groups.counts.sum() < _ENOUGH_ROWS or not 0 < len(strays) <= _MOST_STRAYS:
        return []

    ((last,),) = source.query("SELECT max(row) FROM numbered").fetchall()
    found = []
    for group in strays:
        cells = {role: groups.columns[role].values[groups.columns[role].codes[group]] for role in labels}
        role = next(role for role in labels if lone[role][group])
        found.append((find_first_row(source, positions[role], [cells[role]]), listed(cells.values())))
    notes = []
    for row, held in sorted(found):
        fact = f"{source.place(row)} holds {held}, unlike any other row"
        if row <= len(found) or row > last - len(found):
            raise ValueError(
                f"{source.name}: {fact}. If it gives totals or units, delete it. "
                f"If it is a record, list every label in {setting('classes')}"
            )
        notes.append(
            f"{fact[0].upper()}{fact[1:]}. It was counted as a record; "
            "delete it if it is a subtotal or a heading."
        )
    return notes
