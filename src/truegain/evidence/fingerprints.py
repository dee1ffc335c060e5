"""Fingerprints of fitted policies, and of calibration data whatever the order of its rows."""

import hashlib
import json
import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truegain.certification.table import CountTable
from truegain.core.counting import count_rows
from truegain.core.labels import Column, is_missing, read_column, read_complete_column, read_counts


@dataclass(frozen=True)
class Fingerprint:
    """Three SHA-256 digests of one calibration sample. Make one with `fingerprint`.

    `table` covers all that the certificate read. `labels` leaves out the witnesses, clusters and class
    list, so it survives a second attempt with other options. `records` covers the records' own ids or
    histories, if they were given, so it also survives a second attempt with another candidate.
    """

    table: str
    labels: str
    records: str | None = None

    def same_sample(self, other: "Fingerprint") -> bool:
        """Compare the records if both sides name them; otherwise equal counts are taken for reuse."""
        if self.records is not None and other.records is not None:
            return self.records == other.records
        return self.labels == other.labels

    @classmethod
    def from_dict(cls, digests: Any) -> "Fingerprint":
        if not isinstance(digests, dict) or digests.keys() != {"table", "labels", "records"}:
            raise ValueError("calibration must hold exactly the digests table, labels and records")
        for name, digest in digests.items():
            if (name, digest) != ("records", None) and not re.fullmatch("[0-9a-f]{64}", str(digest)):
                raise ValueError(f"calibration[{name!r}] is not a SHA-256 digest: {digest!r}")
        return cls(**digests)


def fingerprint(table: CountTable, *, records: Any = None) -> Fingerprint:
    """Fingerprint a sample. `records` is one id per record, or a 2-D array with one row per record.

    Rows should hold what was observed (the history and the report) and no policy's answers.
    """
    classes = list(table.classes)
    labels = [Column(codes, classes) for codes in (table.incumbent, table.candidate, table.report)]
    regions = sorted((label_text(classes[k]), k) for k in table.regions)
    extras = [read_column(table.regions[k], "witnesses") for _, k in regions]
    if table.clusters is not None:
        extras.append(read_column(table.clusters, "clusters"))
    layout = [sorted(map(label_text, classes)), [name for name, _ in regions]]
    return Fingerprint(
        table=_digest(labels + extras, table.counts, layout),
        labels=_digest(labels, table.counts),
        records=None if records is None else _digest_records(records, table.n),
    )


def digest_rows(columns: Sequence[Any], *, counts: Any = None) -> str:
    """A digest of any columns of equal length that ignores row order. Missing values are allowed."""
    encoded = [read_column(values, "columns") for values in columns]
    if len({len(column.codes) for column in encoded}) != 1:
        raise ValueError("columns must be one or more columns of the same length")
    return _digest(encoded, None if counts is None else read_counts(counts, len(encoded[0].codes)))


def policy_identifier(name: str, parameters: Any) -> str:
    """`name` with a hash of its JSON `parameters`, so that a receipt cannot pass to a refitted policy."""
    # Another processor fits the same policy with other last digits, and must arrive at the same name.
    rounded = json.loads(json.dumps(parameters), parse_float=lambda text: round(float(text) * 10**6))
    return f"{name}@{hashlib.sha256(json.dumps(rounded, sort_keys=True).encode()).hexdigest()[:16]}"


def record_id_texts(record_ids: Any, calibration: Fingerprint) -> list[str]:
    """The ids as text, after checking that they are distinct and that `calibration` was made from them."""
    column = read_complete_column(record_ids, "record_ids")
    if _digest([column], None) != calibration.records:
        raise ValueError("record_ids are not the records that the receipt's fingerprint was made from")
    texts = [label_text(column.labels[code]) for code in column.codes]
    if repeats := len(texts) - len(set(texts)):
        raise ValueError(f"record_ids must be distinct, but {repeats:,} of them are repeats")
    return texts


def label_text(label: Hashable) -> str:
    """One spelling for 1, 1.0, True and "1", so that a trip through a text file changes no digest."""
    whole = isinstance(label, int) or (isinstance(label, float) and label.is_integer())
    return str(int(label)) if whole else str(label)  # type: ignore[call-overload]


def _digest_records(records: Any, n: int) -> str:
    is_matrix = getattr(records, "ndim", 1) == 2
    columns = [
        read_complete_column(values, "records")
        for values in (np.asarray(records).T if is_matrix else [records])
    ]
    if not columns or len(columns[0].codes) != n:
        raise ValueError(f"records must have one id or one row for each of the table's {n} records")
    return _digest(columns, None)


def _digest(columns: Sequence[Column], counts: NDArray[np.int64] | None, layout: Any = None) -> str:
    """Hash each column's sorted spellings, then the distinct rows in order with their counts."""
    spellings, ranks = [], []
    for column in columns:
        codes = column.codes if counts is None else column.codes[counts > 0]
        used, position = np.unique(codes, return_inverse=True)
        texts = ["" if is_missing(column.labels[code]) else label_text(column.labels[code]) for code in used]
        rank_of = {text: rank for rank, text in enumerate(sorted(set(texts)))}
        spellings.append(list(rank_of))
        ranks.append(np.array([rank_of[text] for text in texts], dtype=np.int64)[position])
    weights = None if counts is None else counts[counts > 0]
    cells, totals = count_rows(ranks, [len(texts) for texts in spellings], weights)
    digest = hashlib.sha256(json.dumps([layout, spellings], separators=(",", ":")).encode())
    for values in (*cells, totals):
        digest.update(values.astype("<i8").tobytes())
    return digest.hexdigest()
