"""An audit file from a notebook."""

import urllib.request
from pathlib import Path

import pytest
from support.labelling import JUDGE, NEW, OLD, fill, save, write_logs
from support.saved_audits import grade, started, status

import truegain


@pytest.fixture(params=["pandas", "polars"])
def library(request):
    return pytest.importorskip(request.param)


def frame_of(library, n=200):
    """Whole-number ids that overlap the positions, in another order."""
    ids = [(7 * row + 3) % n for row in range(n)]
    rows = [
        {
            "id": id,
            "system": name,
            "question": f"Q{id}",
            "answer": f"{name} on {id}",
            "score": 0.5,
            "truth": truth,
        }
        for id in ids
        for name, truth in (("old", int(id % 3 == 0)), ("new", int(id % 7 != 0)))
    ]
    return library.DataFrame(rows), rows


def begin(frame):
    return truegain.start_audit(frame, "a.audit", incumbent="old", candidate="new", score="score")


def test_a_few_lines_take_a_frame_to_a_verdict(library):
    frame, rows = frame_of(library)
    audit = begin(frame)
    assert not audit
    while ids := audit.next_items(10):
        assert all(audit.wanted(id)["new"].text == f"new on {id}" for id in ids)
        graded = [row | {"grade": row["truth"]} for row in rows if str(row["id"]) in ids]
        audit.load(library.DataFrame(graded), who="Ana")
    result = truegain.open_audit("a.audit").result()
    assert result and audit and result.candidates["new"].interval.low > 0 and status("a.audit").status == 0
    assert "Ship" in audit._repr_html_() and result.to_dict()["labellers"].keys() == {"Ana"}


def test_an_id_cannot_index_a_series_by_position():
    pandas = pytest.importorskip("pandas")
    frame, _ = frame_of(pandas)
    (id,) = begin(frame).next_items(1)
    for lookup in (frame["truth"], frame["truth"].iloc, frame["truth"].to_numpy()):
        with pytest.raises((KeyError, TypeError, IndexError)):
            lookup[id]


def test_a_frame_may_have_a_column_for_each_system_and_ids_in_its_index():
    pandas = pytest.importorskip("pandas")
    audit = begin(frame_of(pandas)[0])
    ids = audit.next_items(3)
    wide = pandas.DataFrame({"old": [0, 0, None], "new": ["Right", "cannot tell", None]}, index=ids)
    with pytest.raises(ValueError, match="'id'"):
        audit.load(wide)
    audit.load(wide.rename_axis("id"))
    assert audit.next_items(1) == ids[2:] and audit.result().to_dict()["cannot_tell"] == 1


@pytest.mark.parametrize(
    "spoil",
    [{"grade": 3}, {"grade": None}, {"system": "other"}, {"id": "unasked"}, {"system": "old", "grade": 1}],
)
def test_one_bad_row_records_nothing(library, spoil):
    audit = begin(frame_of(library)[0])
    rows = [{"id": id, "system": name, "grade": 0} for id in audit.next_items(3) for name in ("old", "new")]
    before = Path("a.audit").read_bytes()
    with pytest.raises(ValueError):
        audit.load(library.DataFrame([*rows[:-1], rows[-1] | spoil]))
    assert Path("a.audit").read_bytes() == before and audit.result().to_dict()["answered"] == 0


def test_an_answer_may_be_sent_again_but_not_changed():
    audit = truegain.open_audit(started(write_logs(n=30)))
    (id,) = audit.next_items(1)
    for _ in range(2):
        audit.record(id, {OLD: False, NEW: "right"})
    with pytest.raises(ValueError, match="different answer"):
        audit.record(id, {OLD: 1, NEW: 1})
    assert audit.wanted(id) == {} and audit.result().to_dict()["answered"] == 1


def test_a_preference_is_a_word():
    audit = truegain.open_audit(started(write_logs(n=30), "--ask", "better"))
    for number in (0, 1, True):
        with pytest.raises(ValueError, match="'candidate'"):
            audit.record(audit.next_items(1)[0], number)


@pytest.mark.parametrize(
    "options",
    [
        {"alpha": "0.05"},
        {"budget": 0},
        {"seed": None},
        {"scope": "all"},
        {"overlap": 2},
        {"grades": "ab"},
        {"ask": "x"},
    ],
)
def test_bad_options_are_named_and_make_no_file(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        truegain.start_audit(write_logs(n=30), "a.audit", score=JUDGE, **options)
    assert not Path("a.audit").exists()


def test_the_page_sheets_and_export_work_beside_an_open_audit():
    audit = truegain.open_audit(started(write_logs()))
    page = audit.label(port=0)
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(page.address) as response:
            assert response.status == 200
        audit.sheet("sheet.csv", n=5)
        audit.load(save(fill("sheet.csv")), who="Bo")
        grade("a.audit")
    finally:
        page.stop()
    audit.export("grades.csv")
    assert audit.result(seed=0) and Path("grades.csv").read_text().count("Bo") == 10
