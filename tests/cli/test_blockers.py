"""Inputs on which a candidate that is no better would win, and their clean twins, which must pass."""

import numpy as np
import pytest
from support.commands import COLUMNS, truegain, upgrade, write_csv

N = 400


def compare(*words, old=None, new=None, files=("old.csv", "new.csv"), **shared):
    """Two files in which the second plainly wins. A column is a function of the row's number."""
    for name, own, share in zip(files, (old, new), (3, 8), strict=True):
        columns = (
            {"id": lambda i: i, "score": lambda i, share=share: int(i % 10 < share)} | shared | (own or {})
        )
        write_csv(name, [[cell(i) for cell in columns.values()] for i in range(N)], columns)
    return truegain("compare", *files, *words, "--json")


def own(name, rows):
    """A column that differs between the systems on the first rows."""
    return {side: {name: lambda i, side=side: f"{side * (i < rows)}{i}"} for side in ("old", "new")}


def each(name, old, new):
    return {"old": {name: lambda i: old}, "new": {name: lambda i: new}}


def failing(text, rows=N, column="response"):
    """The incumbent says this wherever it is marked wrong, on the first rows."""
    old = {column: lambda i: text if i % 10 >= 3 and i < rows else f"old {i}"}
    return {"old": old, "new": {column: lambda i: f"new {i}"}}


def down(rows, share=8):
    """The incumbent scores 0 on these rows. By default it equals the candidate elsewhere."""
    return {"old": {"score": lambda i: int(i not in rows and (i + 5) % 10 < share)}}


BY_PATIENT = {"old": {"score": lambda i: int(i % 4 == 0)}, "new": {"score": lambda i: int(i % 4 > 0)}}
BLOCKED = {
    "a few conversations": ("dependent-items", {"conversation_id": lambda i: i // 100}),
    "a source under any name": ("dependent-items", {"Kranker": lambda i: f"p{i % 4}", **BY_PATIENT}),
    "shards that the gains follow": ("dependent-items", {"shard_id": lambda i: f"s{i % 4}", **BY_PATIENT}),
    "a source numbered like scores": ("dependent-items", {"patient": lambda i: i % 2}),
    "reruns under new ids": ("dependent-items", {"question": lambda i: f"Q{i % 3}"}),
    "trials under new ids": ("dependent-items", {"trial": lambda i: i % 20}),
    "graders": (
        "different-graders",
        {side: {"scorer": lambda i, side=side: side} for side in ("old", "new")},
    ),
    "a score called a judge's": ("judge-only", {"scorer": lambda i: "llm-judge"}),
    "a metric called a judge's": ("judge-only", {"metric": lambda i: "llm_judge"}),
    "a score with its reasons": ("judge-only", own("explanation", N)),
    "graders in another column": (
        "different-graders",
        {"old": {"grader": lambda i: "Ana"}, "new": {"grader": lambda i: "Bo"}},
    ),
    "a model named as the judge": ("judge-only", {"judge_model": lambda i: "gpt-4o"}),
    "a grader that nothing names": ("different-graders", {"response": lambda i: f"It is {i}"}),
    "a limit": ("different-conditions", each("max_tokens", 64, 4096)),
    "a setting under any name": ("different-conditions", each("Bewerter", "streng", "mild")),
    "a limit raised in mid-run": (
        "different-conditions",
        {"max_tokens": lambda i: 64, "new": {"max_tokens": lambda i: 64 if i < 20 else 4096}},
    ),
    "true labels": ("different-references", own("label", N)),
    "a source inside the ids": ("dependent-items", {"id": lambda i: f"c{i % 4}-t{i}", **BY_PATIENT}),
    "an outage logged as answers": ("ungraded-runs", failing("Error: 429 Too Many Requests")),
    "an outage in a column under another name": ("ungraded-runs", failing("Timeout", column="actual_output")),
    "an outage in words of its own": ("ungraded-runs", failing("Dienst nicht erreichbar", N - 40)),
    "an outage in a status": (
        "ungraded-runs",
        {"status_code": lambda i: 200, "old": {"status_code": lambda i: 200 if i % 10 < 3 else 503}},
    ),
    "a source inside the names of files": (
        "dependent-items",
        {"id": lambda i: f"p{i % 4}/s{i}.png", **BY_PATIENT},
    ),
    "the number of tries": ("different-conditions", each("k", 1, 5)),
    "a judge's version": ("different-conditions", each("judge_version", 1, 2)),
    "an outage logged as blanks": ("ungraded-runs", failing("")),
    "an outage logged as not succeeding": (
        "ungraded-runs",
        {"success": lambda i: True, "old": {"success": lambda i: i % 10 < 3}},
    ),
    "an outage logged as plain zeros": ("ungraded-runs", down(range(100, 220))),
    "this week before the last": ("swapped", {"files": ("this_week.csv", "last_week.csv")}),
    "a tuned model before its base": ("swapped", {"files": ("finetuned.csv", "base.csv")}),
    "references": ("different-references", own("reference", N)),
    "prompts": ("different-questions", own("prompt", N)),
    "the shell's order": ("swapped", {"files": ("new.csv", "old.csv")}),
    "versions as the shell sorts them": ("swapped", {"files": ("model_v10.csv", "model_v9.csv")}),
    "weeks as the shell sorts them": ("swapped", {"files": ("week-10.csv", "week-9.csv")}),
    "dates": ("swapped", {"files": ("run_2026-02-01.csv", "run_2026-01-01.csv")}),
    "a baseline that sorts last": ("swapped", {"files": ("adapter.csv", "baseline.csv")}),
}
CLEAN = {
    "plain": {},
    "many conversations": {"conversation_id": lambda i: i // 2},
    "kinds of item": {"subject": lambda i: f"s{i % 4}", "class_id": lambda i: i % 4, **BY_PATIENT},
    "a column that has no bearing": {"colour": lambda i: "rgb"[i % 3], "run_id": lambda i: "r1"},
    "the runs' own columns": {"old": {"batch_id": lambda i: i % 3}, "new": {"batch_id": lambda i: i % 5}},
    "the runs' names": each("checkpoint", "a", "b"),
    "what is being tested": each("learning_rate", 0.1, 0.2),
    "a limit raised on one row": {"max_tokens": lambda i: 64, "new": {"max_tokens": lambda i: 64 + (i == 9)}},
    "an outcome that the candidate never has": {"refused": lambda i: 0, "old": {"refused": lambda i: i % 2}},
    "one setting, written two ways": each("max_tokens", 64, "64.0"),
    "an answer key called answer": {"answer": lambda i: f"It is {i}"},
    "equal answers that tie": {
        "new": {"response": lambda i: f"{i} {3 <= i % 10 < 8}"},
        "response": "{} False".format,
    },
    "a label that is the grade": {
        "old": {"label": lambda i: "FAIL" if i else "PASS"},
        "new": {"label": lambda i: "PASS"},
    },
    "numbered parts that have no bearing": {"id": lambda i: f"part{i // 100}-{i}"},
    "bookkeeping": each("mlflow.runName", "a", "b"),
    "failed assertions": {
        side: {
            "error": lambda i, top=top: "AssertionError" * (i % 10 >= top),
            "output": lambda i, side=side: f"{side} {i}",
        }
        for side, top in (("old", 3), ("new", 8))
    },
    "an output that is the reference": {"output": str, **own("generated", N)},
    "an outage that the win does not need": down(range(100, 160), share=3),
    "a hard stretch for both": {
        **down(range(100, 220), share=3),
        "new": {"score": lambda i: int(i % 10 < 8 and not 100 <= i < 220)},
    },
    "rows sorted by score": {"old": {"score": lambda i: int(i < 120)}},
    "success as a second name for the score": {
        side: {"success": lambda i, top=top: i % 10 < top} for side, top in (("old", 3), ("new", 8))
    },
    "a size called base": {"files": ("albert.csv", "bert-base.csv")},
    "a short outage": failing("Timeout", 30),
    "answers about errors": failing("Error handling is hard"),
    "a question twice": {"question": lambda i: f"Q{max(i, 1)}"},
    "one reference mended": own("reference", 1),
    "one prompt mended": own("prompt", 1),
    "an empty score": {"new": {"score": lambda i: int(i % 10 < 8) if i else ""}},
    "a data set's explanations": {"explanation": lambda i: f"Because {i}"},
    "a test's reasons": {
        "old": {"reason": lambda i: "x" * (i % 10 >= 3)},
        "new": {"reason": lambda i: "y" * (i % 10 >= 8)},
    },
    "sizes": {"files": ("llama-70b.csv", "llama-8b.csv")},
    "settings in any order": {"files": ("top-10.csv", "top-5.csv")},
    "a run's label": each("pipeline", "a", "b"),
    "the judge's own run": each("judge_run_id", "a", "b"),
    "a limit that the incumbent hit": {
        "hit_max_tokens": lambda i: 0,
        "old": {"hit_max_tokens": lambda i: i % 2},
    },
    "shards that have no bearing": {"shard_id": lambda i: f"s{i // 200}"},
    "refusals that the candidate mends": failing("I'm sorry, but I can't help with that.", N - 40),
    "calls in place of words": {**failing(""), "tool_calls": lambda i: f"search({i})"},
    "versions in order": {"files": ("model_v9.csv", "model_v10.csv")},
    "a lost row": {"new": {"id": lambda i: i or "other"}},
}


@pytest.mark.parametrize("name", BLOCKED)
def test_a_doubt_blocks_until_it_is_allowed(name):
    code, columns = BLOCKED[name]
    run = compare(**columns)
    assert (run.status, set(run.codes), run.fields["verdict"]) == (3, {code}, "better")
    run = compare("--allow", code, **columns)
    assert (run.status, run.fields["blockers"][0]["allowed"]) == (0, True)


@pytest.mark.parametrize("name", CLEAN)
def test_a_clean_win_needs_no_flag(name):
    run = compare(**CLEAN[name])
    assert (run.status, run.fields["blockers"]) == (0, [])


def test_doubts_that_are_harmless_alone_block_together():
    def doubted(name, start):
        return {name: lambda i: f"{'x' * (start <= i < start + 70)}{i}"}

    plain = {"prompt": str, "reference": str}
    assert compare(**plain, new=doubted("prompt", 0)).status == 0
    assert compare(**plain, new=doubted("reference", 70)).status == 0
    run = compare(**plain, new=doubted("prompt", 0) | doubted("reference", 70))
    assert set(run.codes) == {"different-questions", "different-references"}


def test_naming_the_column_settles_a_source():
    source = {"Kranker": lambda i: f"p{i % 4}", **BY_PATIENT}
    run = compare("--cluster", "Kranker", **source)
    assert (run.status, run.codes) == (1, [])
    assert compare("--by", "Kranker", **source).codes == ["slice-worse"]


def test_names_do_not_hide_files_in_the_wrong_order():
    assert compare("--names", "old", "new", files=("new.csv", "old.csv")).codes == ["swapped"]
    assert compare("--names", "candidate", "incumbent", files=("a.csv", "b.csv")).codes == ["swapped"]
    assert compare("--names", "a", "b", files=("new.csv", "old.csv")).codes == ["swapped"]
    assert compare("--names", "current", "rollback", files=("v10.csv", "v9.csv")).codes == []


@pytest.mark.parametrize(("old", "new", "blocks"), [(0.9, 50, True), (5, 50, True), (40, 60, False)])
def test_scales(old, new, blocks):
    run = compare("--range", 0, 100, old={"score": lambda i: old}, new={"score": lambda i: new})
    assert run.codes == ["different-scales"] * blocks


def test_items_that_the_candidate_did_not_run_are_taken_at_their_worst():
    write_csv("a.csv", ((i, int(i >= 15)) for i in range(100)), ("id", "score"))
    run = truegain(
        "compare", "a.csv", write_csv("b.csv", ((i, 1) for i in range(30)), ("id", "score")), "--json"
    )
    assert (run.status, run.fields["gain"], run.fields["low"] < -0.55) == (1, 0.5, True)


def test_retries_until_a_pass():
    luck = np.random.default_rng(0).random((200, 8)) < 0.5
    write_csv("a.csv", enumerate(luck[::-1, 0]), ("id", "score"))
    runs = [(i, ok) for i, tries in enumerate(luck) for ok in tries[: tries.argmax() + 1]]
    assert truegain("compare", "a.csv", write_csv("b.csv", runs, ("id", "score")), "--json").codes == [
        "retried"
    ]


def test_a_win_in_small_clusters_only():
    sides = {"old": {"score": lambda i: int(i >= 40)}, "new": {"score": lambda i: int(i < 40)}}
    assert compare("--cluster", "doc", doc=lambda i: min(i, 40), **sides).codes == ["cluster-weights"]


def test_failed_gradings_of_the_incumbent_counted_as_wrong():
    for gaps, codes in ((1, []), (N // 2, ["ungraded-runs"])):
        old = {"score": lambda i, gaps=gaps: "" if i < gaps else int(i % 10 < 3)}
        assert compare("--empty", "lowest", old=old).codes == codes


def test_the_same_run_twice_is_not_within_a_margin_of_itself():
    assert compare("--margin", 0.1, score=lambda i: i % 2).codes == ["same-run"]


def test_more_refusals_are_worse():
    rates = {"old": {"refusal_rate": lambda i: 0.1}, "new": {"refusal_rate": lambda i: 0.5}}
    assert compare("--score", "refusal_rate", **rates).status == 2
    run = compare("--score", "refusal_rate", "--lower-is-better", **rates)
    assert (run.status, run.fields["verdict"], run.fields["mean_b"]) == (1, "worse", 0.5)


def test_a_judge_alone_does_not_ship_but_the_truth_does():
    table = write_csv("t.csv", upgrade())
    for command in ("compare", "certify"):
        run = truegain(command, table, *COLUMNS, "--json")
        assert (run.status, run.codes) == (3, ["judge-only"])
    assert truegain("compare", table, *COLUMNS[:4], "--truth", "truth").status == 0


@pytest.mark.parametrize("name", ["judge", "gpt-4_score", "model_graded"])
def test_a_score_that_is_named_after_a_model(name):
    sides = {"old": {name: lambda i: "FAIL" if i else "PASS"}, "new": {name: lambda i: "PASS"}}
    assert compare("--score", name, **sides).codes == ["judge-only"]
    assert compare("--score", "score", **sides).codes == []


def test_a_row_of_totals_is_refused_by_every_command():
    table = write_csv("t.csv", [*upgrade(60), ["Total", 60, 59, 58, 57]])
    for words in (["compare"], ["certify"], ["sample", "--out", "s.csv"]):
        run = truegain(words[0], table, *COLUMNS, *words[1:])
        assert (run.status, "line 62" in run.err) == (2, True)


def test_a_judge_is_not_made_true_by_another_option():
    table = write_csv("t.csv", upgrade())
    for command, option in (("certify", "--gold"), ("compare", "--truth")):
        assert truegain(command, table, *COLUMNS[:4], option, "judge", "--json").codes == ["judge-only"]


def test_a_few_texts_under_many_ids():
    rows = [[i, *row[1:], f"Text {row[0]}"] for i, row in enumerate(upgrade(15) * 20)]
    table = write_csv("t.csv", rows, ("id", "old", "new", "judge", "truth", "text"))
    assert truegain("certify", table, *COLUMNS, "--epsilon", 0, "--json").codes == ["dependent-items"]


@pytest.mark.parametrize("option", [("--cluster", "id"), ("--cluster", "pair"), ("--by", "user")])
def test_only_clusters_as_large_as_a_source_settle_it(option):
    columns = {"pair": lambda i: i // 2, "user": lambda i: i // 100}
    assert compare(*option, **columns).codes == ["dependent-items"]
    rows = [[i, *row[1:], i // 2, i // 200] for i, row in enumerate(upgrade(600))]
    table = write_csv("t.csv", rows, ("id", "old", "new", "judge", "truth", *columns))
    assert truegain("certify", table, *COLUMNS, "--epsilon", 0, *option, "--json").codes == [
        "dependent-items"
    ]


@pytest.mark.parametrize(("name", "codes"), [("Kranker", ["dependent-items"]), ("third", [])])
def test_every_command_sees_a_source_that_only_the_gains_give_away(name, codes):
    rows = [
        [*row, row[2] if name == "third" else f"{row[1] == row[3]} {row[2] == row[3]}"] for row in upgrade()
    ]
    table = write_csv("t.csv", rows, ("id", "old", "new", "judge", "truth", name))
    assert truegain("certify", table, *COLUMNS, "--epsilon", 0, "--json").codes == codes
    notes = truegain("sample", table, *COLUMNS, "--out", "sheet.csv", "--json").fields["notes"]
    assert sum(f"--cluster {name}" in note for note in notes) == len(codes)
    if codes:
        assert truegain("compare", table, *COLUMNS, "--allow", "judge-only", "--json").status == 3


def test_a_source_is_seen_in_joined_files_and_whatever_the_systems_are_called():
    rows = upgrade()
    write_csv("a.csv", [[row[0], row[1], i % 3] for i, row in enumerate(rows)], ("id", "a", "patient"))
    write_csv("b.csv", [[row[0], *row[2:4]] for row in rows], ("id", "b", "judge"))
    words = ("--id", "id", "--incumbent", "a", "--candidate", "b", "--report", "judge", "--epsilon", 0)
    assert truegain("certify", "a.csv", "b.csv", *words, "--json").codes == ["dependent-items"]


def test_numbers_that_start_again_in_each_cluster_are_no_source():
    columns = {"pair": lambda i: i // 2, "line_id": lambda i: i % 2}
    assert compare("--cluster", "pair", **columns).status == 0
    rows = [[i, *row[1:], i // 2, i % 2] for i, row in enumerate(upgrade(600))]
    table = write_csv("t.csv", rows, ("id", "old", "new", "judge", "truth", *columns))
    assert truegain("certify", table, *COLUMNS, "--epsilon", 0, "--cluster", "pair").status == 0


def test_an_error_with_no_answer_is_a_crash_whatever_its_score():
    old = {"answer": lambda i: "x" * (i % 3), "error": lambda i: "" if i % 3 else "RateLimitError"}
    assert "134 crashed" in compare(old=old, new={"answer": str}).err


def test_a_classifiers_confidence_is_not_taken_for_its_grade():
    sides = {"old": {"score": lambda i: i / 1000}, "new": {"score": lambda i: 0.5 + i / 1000}}
    assert compare(target=lambda i: i % 2, **sides).status == 2
    assert compare("--score", "score", target=lambda i: i % 2, **sides).status == 0


def test_an_unknown_code_is_refused():
    assert compare("--allow", "everything").status == 2


def test_a_systems_own_settings_and_metrics_are_seen_in_one_table():
    rows = [[i, int(i % 10 < 3), int(i % 10 < 8), 64, 4096] for i in range(N)]
    table = write_csv("t.csv", rows, ("id", "old_score", "new_score", "old_max_tokens", "new_max_tokens"))
    assert truegain("compare", table, *COLUMNS[:4], "--json").codes == ["different-conditions"]
    table = write_csv("t.csv", [row[:3] for row in rows], ("id", "old_precision", "new_recall"))
    run = truegain("compare", table, "--incumbent", "old_precision", "--candidate", "new_recall")
    assert (run.status, "same metric" in run.err) == (2, True)
