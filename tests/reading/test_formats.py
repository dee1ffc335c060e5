"""One table, saved in every way that people save it, gives the same cells."""

import gzip
import io
import json
import os
import sys
import threading
from pathlib import Path

import openpyxl
import pandas as pd
import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.commands import upgrade, write_csv

from truegain.reading import open_source

pytestmark = pytest.mark.usefixtures("scratch_folder")

NAMES = ["old", "new", "judge"]
ROWS = [tuple(row[1:4]) for row in upgrade(24, labels=("año", "crème", "€5"))]
FRAME = pd.DataFrame(ROWS, columns=NAMES)
CSV = FRAME.to_csv(index=False, lineterminator="\n")
JSONL = FRAME.to_json(orient="records", lines=True, force_ascii=False)


def cells(path, names=NAMES, **options):
    with open_source(path, names, **options) as source:
        return source.query(
            f"SELECT {', '.join(f'c{source.position(n)}' for n in names)} FROM filled"
        ).fetchall()


def saved(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


FORMS = {
    "excel.csv": CSV.encode("utf-8-sig"),
    "unicode.txt": CSV.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "t.csv.gz": gzip.compress(CSV.encode()),
    "t.jsonl.gz": gzip.compress(JSONL.encode()),
    "t.parquet.gz": gzip.compress(FRAME.to_parquet()),
    "powershell.jsonl": JSONL.encode("utf-16"),
    "marked.jsonl": JSONL.encode("utf-8-sig"),
    "marked.json": FRAME.to_json(orient="records").encode("utf-8-sig"),
    "no_ending": JSONL,
    "cut_emoji.jsonl": JSONL.replace("}", ', "text": "ok \\ud83d"}', 7),
    "wrapped.json": json.dumps(
        {"run": 3, "models": [{"name": "x"}], "rows": FRAME.to_dict("records")}, indent=1
    ),
    "spread.json": "\n".join(json.dumps(record, indent=1) for record in FRAME.to_dict("records")),
    "table.json": FRAME.to_json(orient="table"),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_cells(name):
    assert cells(saved(name, FORMS[name])) == ROWS


@pytest.mark.parametrize(
    "content", [CSV.encode(), gzip.compress(JSONL.encode()), FRAME.to_parquet()], ids=range(3)
)
def test_standard_input(content, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert cells("-") == ROWS


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_named_pipe():
    os.mkfifo("pipe")
    threading.Thread(target=saved, args=("pipe", CSV), daemon=True).start()
    assert cells("pipe") == ROWS


@pytest.mark.parametrize("name", ["t.jsonl", "t.parquet"])
def test_nested_fields_by_dotted_path(name):
    records = [{"runs": {"v1": {"answer": b}}, "tries": [["?"], [g]], "a.b": y} for b, g, y in ROWS]
    frame = pl.DataFrame(records)
    frame.write_ndjson(name) if name.endswith("l") else frame.write_parquet(name)
    assert cells(name, ["runs.v1.answer", "tries.1.0", "a.b"]) == ROWS
    with pytest.raises(ValueError, match=r"no column 'runs.v2'.*'runs.v1.answer'"):
        cells(name, ["runs.v2"])


def test_an_encoding_is_for_the_files_that_need_one():
    assert cells(saved("a.csv", CSV.encode("cp1252")), encoding="cp1252") == ROWS
    assert cells(saved("b.csv", CSV), encoding="cp1252") == ROWS
    assert cells(saved("c.csv", CSV.encode("utf-16")), encoding="cp1252") == ROWS
    with pytest.raises(ValueError, match="no known encoding"):
        cells("a.csv", encoding="klingon")


@pytest.mark.parametrize("kind", [pd, pl])
def test_a_data_frame_gives_the_same_cells(kind):
    assert cells(kind.DataFrame(FRAME.to_dict("list"))) == ROWS


def test_a_quote_that_never_closes_hides_no_rows():
    with pytest.raises(ValueError, match="line 28 has an unmatched double quote"):
        cells(saved("t.csv", f'{CSV}"two\nlines",b,c\na,"b,c\n{CSV.partition(chr(10))[2]}'))


def test_nan_in_json_is_empty_but_the_word_is_not():
    assert cells(saved("t.jsonl", '{"id": 1, "x": NaN}\n{"id": 2, "x": "NaN"}\n'), ["x"]) == [("",), ("NaN",)]


def quoted_pair(separator, first, last):
    rows = [["text", *NAMES], *(["plain", *row] for row in ROWS)]
    rows[first][0], rows[last][0] = '"So it began', 'and so it ended"'
    return "".join(separator.join(row) + "\n" for row in rows)


@pytest.mark.parametrize("last", [4, 20])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_stray_quotes_hide_no_rows(last, end):
    assert cells(saved("t.tsv", quoted_pair("\t", 3, last).replace("\n", end))) == ROWS
    with pytest.raises(ValueError, match=f"quote on line 4 closes only on line {last + 1}"):
        cells(saved("t.csv", quoted_pair(",", 3, last).replace("\n", end)))


def test_prose_of_many_lines_and_commas_is_one_cell():
    texts = ["one, two, three, four\nfive", "Dear Sir,\n\nwell, yes, but, no,\nYours", 'say "hi"\n,,,,\n']
    assert (
        cells(write_csv("t.csv", [[texts[i % 3], *row] for i, row in enumerate(ROWS)], ["t", *NAMES])) == ROWS
    )


@pytest.mark.parametrize("second", ["new,old,judge", "JUDGE,OLD,NEW", "\ufeffnew,old,judge"])
def test_a_second_header_in_another_order_is_refused(second):
    with pytest.raises(ValueError, match="line 27 is a second header"):
        cells(saved("t.csv", f"{CSV}\n{second}\n{CSV.partition(chr(10))[2]}"))


def test_labels_may_be_the_names_of_the_columns():
    rows = [("A", "A"), ("B", "A"), ("A", "B"), ("B", "B")]
    assert cells(write_csv("t.csv", rows, ["A", "B"]), ["A", "B"]) == rows


FAULTS = {
    "t.jsonl": (JSONL.replace("}\n", "}\n\n", 1) + '{"old": \n' + JSONL, "line 26 is not JSON"),
    "bare.jsonl": (JSONL + "[1, 2]\n" + JSONL, "line 25 is not an object"),
    "t.csv.gz": (gzip.compress(CSV.encode())[:-12], "cut short"),
    "two.json": (json.dumps(dict.fromkeys(["dev", "test"], FRAME.to_dict("records"))), "several tables"),
    "picture.csv": (b"\x89PNG\r\n\x1a\n\x81\x8d\x00", "line 1 is not UTF-8"),
    "one_bad_byte.csv": (CSV.encode() + b"\xe9,a,b\n", "line 26 is not UTF-8.*encoding"),
    "unmarked.csv": ("old,new,judge\na,b,c".encode("utf-16-le"), "line 1 is not UTF-8"),
    **{
        f"{form}.json": (FRAME.to_json(orient=form), "orient='records'")
        for form in ("columns", "index", "split")
    },
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_named(name):
    content, message = FAULTS[name]
    with pytest.raises(ValueError, match=message):
        cells(saved(name, content))


def test_a_row_is_placed_where_a_person_finds_it():
    book = openpyxl.Workbook()
    for row in [[], ["Title"], NAMES, ROWS[0], [], ROWS[1]]:
        book.active.append(row)
    book.save("t.xlsx")
    saved("t.csv", 'Title\nold,new,judge\n"a\nb",b,c\n\n,,\nd,e,f\n')
    saved("t.jsonl", JSONL.replace("\n", "\n\n{}\n", 1))
    for name, place in {"t.xlsx": "row 6", "t.csv": "line 7", "t.jsonl": "line 4"}.items():
        with open_source(name, NAMES) as source:
            assert source.place(2) == place


@settings(max_examples=30, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.lists(st.text('x ",\t\n', max_size=8), min_size=8, max_size=8), st.sampled_from(",\t"))
def test_every_row_is_read_or_the_file_is_refused(texts, separator):
    """Whatever a careless writer leaves unquoted, no row goes missing in silence."""
    notes = [text.replace("\n", "").replace(separator, "") for text in texts]
    lines = [
        separator.join(row)
        for row in [(*NAMES, "note"), *((*row, n) for row, n in zip(ROWS, notes, strict=False))]
    ]
    try:
        found = cells(saved("t.csv", "\n".join(lines) + "\n"))
    except ValueError as error:
        assert "line" in str(error)
    else:
        assert found == ROWS[:8]
