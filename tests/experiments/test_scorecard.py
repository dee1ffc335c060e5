import csv
import re
from dataclasses import replace
from pathlib import Path

from markdown_it import MarkdownIt

from truegain.experiments.claims.claim import Passage
from truegain.experiments.claims.scorecard import TOPICS, claim_table, verdict_counts, write_csv

AWKWARD = 'ε_max of a_b, "quoted" <b>*twice*</b> for $1 and [x](y)'
CLAIMS = [
    Passage("", "Section 1").exact(AWKWARD, "1,800", 1800),
    Passage("sec-x", "Appendix D").not_checkable("Run time", "42.55 s", note="No hardware is given."),
]


def test_the_page_has_a_table_for_every_topic():
    page = (Path(__file__).parents[2] / "notebooks/scorecard.md").read_text(encoding="utf-8")
    shown = set(re.findall(r":name: tab-scorecard-(\S+)", page)) - {"counts", "differs"}
    assert shown == {topic.__name__.replace("_", "-") for topic in TOPICS}


def test_the_csv_has_the_promised_columns_and_keeps_text_whole(tmp_path):
    path = tmp_path / "new" / "replication.csv"
    write_csv(CLAIMS, path)
    assert list(csv.reader(path.read_text(encoding="utf-8").splitlines())) == [
        ["claim", "source", "reported", "ours", "verdict", "note", "kind", "control"],
        [AWKWARD, "Section 1", "1,800", "1,800", "reproduced", "", "experiment", ""],
        ["Run time", "Appendix D", "42.55 s", "", "not checkable", "No hardware is given.", "experiment", ""],
    ]


def test_a_claim_stays_plain_text_on_the_page():
    tokens = MarkdownIt().parseInline(claim_table(CLAIMS).Claim[0])[0].children
    assert [(token.type, token.content) for token in tokens] == [
        ("text", f"{AWKWARD} (the paper's Section 1).")
    ]


def test_a_table_of_no_claims_says_so():
    assert claim_table([]).Claim.tolist() == ["None."]


def test_the_three_kinds_are_counted_apart():
    by_topic = {"separation": [replace(CLAIMS[0], kind="algebra")], "controls": CLAIMS}
    counts = verdict_counts(by_topic).set_index("Verdict")
    assert counts.loc["Reproduced"].tolist() == [1, 0, 1]
    assert counts.loc["Not checkable"].tolist() == [0, 0, 1]
    assert counts.to_numpy().sum() == 3


def test_a_row_links_to_its_passage():
    assert claim_table(CLAIMS).Claim[1].endswith("See {ref}`sec-x`.")


def test_a_check_that_passes_its_fault_is_no_evidence():
    right, wrong = (Passage("", "Section 1").exact("Size", "5", ours) for ours in (5, 6))
    assert right.against("Off by one", wrong).verdict == "reproduced"
    assert right.against("Off by none", right).verdict == "no evidence"
    assert wrong.against("Off by none", right).verdict == "differs"
