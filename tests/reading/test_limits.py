"""Past a stated limit a file is refused, and says which."""

import gzip
import json
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter

from truegain.reading import limits, read_items

pytestmark = pytest.mark.usefixtures("scratch_folder")


def nested(depth):
    return '{"id": 1, "score": 1, "m": ' + '{"a": ' * depth + "1" + "}" * (depth + 1) + "\n"


def long_line(size):
    return json.dumps({"id": 1, "score": 1, "text": "x" * size}) + "\n"


BEYOND = {
    "deep.jsonl": (lambda: nested(5000), "nested more than 100"),
    "two_deep.jsonl": (lambda: nested(101) * 2, "nested more than 100"),
    "wide.csv": (lambda: "id,score" + "".join(f",c{j}" for j in range(5000)) + "\n1,1", "limit is 2,000"),
    "wide.jsonl": (lambda: json.dumps({f"c{j}": 1 for j in range(5000)}), "limit is 2,000"),
    "long.jsonl": (lambda: long_line(1) + long_line(limits.LARGEST_RECORD_BYTES), "line 2 is over 16 MB"),
    "long.csv": (lambda: "id,score,text\n1,1," + "x" * 3 * limits.LONGEST_ROW_BYTES, "limit of 2 MB"),
    "longer.csv": (
        lambda: "id,score,text\n0,1,\n1,1," + "x" * 40_000_000 + "\n2,1,\n",
        "line 3.*limit of 2 MB",
    ),
}


@pytest.mark.parametrize("name", BEYOND)
def test_text_beyond_a_limit(name):
    content, message = BEYOND[name]
    Path(name).write_text(content())
    with pytest.raises(ValueError, match=message):
        read_items(name, alone=True)


def test_nesting_within_the_limit():
    Path("t.jsonl").write_text(nested(99))
    assert read_items("t.jsonl", alone=True).scores.tolist() == [[[1]]]


def test_gzip_that_expands_a_thousandfold(monkeypatch):
    monkeypatch.setattr(limits, "_ALWAYS_UNPACKED_BYTES", 10**6)
    Path("t.csv.gz").write_bytes(gzip.compress(b"id,score\n" + b"1,1\n" * 10**6))
    with pytest.raises(ValueError, match="unpacks to over"):
        read_items("t.csv.gz", alone=True)


def test_a_stray_cell_is_refused_but_a_stray_format_is_not():
    book = openpyxl.Workbook()
    for row in (["id", "score"], [1, 1]):
        book.active.append(row)
    book.active["Z1048576"].number_format = "0.00"
    book.save("t.xlsx")
    assert read_items("t.xlsx", alone=True).ids.tolist() == ["1"]
    book.active["Z1048576"] = "x"
    book.save("t.xlsx")
    with pytest.raises(ValueError, match="stray cell"):
        read_items("t.xlsx", alone=True)


def test_formulas_that_were_never_calculated():
    with xlsxwriter.Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "score"])
        sheet.write_row(1, 0, [1, "=IF(A2=1,1,0)"])
    with pytest.raises(ValueError, match="never calculated"):
        read_items("t.xlsx", alone=True)
