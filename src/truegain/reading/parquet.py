"""Parquet files."""

from collections.abc import Sequence
from typing import Any

import duckdb

from truegain.reading.files import LocalFile
from truegain.reading.nesting import dotted, fields_of
from truegain.reading.scan import Scan, file_literal, literal


def scan_parquet(file: LocalFile, wanted: Sequence[str], connection: duckdb.DuckDBPyConnection) -> Scan:
    table = f"read_parquet({file_literal(file.path)}, hive_partitioning = false)"
    relation = connection.sql(f"FROM {table}")
    shapes = dict(zip(relation.columns, map(_shape, relation.types), strict=True))
    fields, cells = fields_of([shapes], wanted), []
    for j, ((column, *steps), kind) in enumerate(fields.items()):
        value = f"(#{relation.columns.index(str(column)) + 1})"
        value += "".join(f"[{step + 1 if isinstance(step, int) else literal(step)}]" for step in steps)
        text = f"({value})::VARCHAR" if isinstance(kind, str) else f"to_json({value})::VARCHAR"
        if kind in ("float", "double"):
            text = f"CASE WHEN NOT isnan({value}) THEN {text} END"
        cells.append(f"coalesce({text}, '') AS c{j}")
    return Scan(list(map(dotted, fields)), f"SELECT {', '.join(cells)} FROM {table}")


def _shape(kind: Any) -> Any:
    if kind.id == "struct":
        return {name: _shape(inner) for name, inner in kind.children}
    return [_shape(kind.children[0][1])] if kind.id in ("list", "array") else kind.id
