"""The logs here were written by the real tools, from the generators beside them."""

import gzip
import json
import shutil
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import settings as limits
from hypothesis import strategies as st
from support.items import identical

from truegain.core.transcript import Response, ToolCall
from truegain.reading import json_stream
from truegain.reading.items import read_items

LOGS = Path(__file__).with_name("logs")
INSPECT = [LOGS / "inspect_old.eval", LOGS / "inspect_new.eval"]
INSPECT_JSON = LOGS / "inspect_old.json"
HARNESS = [LOGS / "lm_eval_old", LOGS / "lm_eval_new"]
PROMPTFOO = [LOGS / "promptfoo_both.json"]
NAN = np.nan


def codes(items):
    return {blocker.code for blocker in items.blockers}


def fates(items):
    return [(account.runs, account.crashed, account.ungraded) for account in items.accounts]


@pytest.mark.parametrize("old", ["inspect_old.eval", "inspect_old.json"])
def test_inspect_epochs_crashes_and_failed_gradings(old):
    items = read_items(
        [LOGS / old, INSPECT[1]],
        score=["model_graded_qa", "includes"],
        texts=True,
        empty="lowest",
        by="letters",
    )
    order = np.argsort(items.ids)
    assert (items.systems, items.ids[order].tolist()) == (("mockllm/small", "mockllm/large"), list("123456"))
    # The grader gave no verdict on item 5 and raised on item 6, which is no crash of the model.
    assert fates(items) == [(6, 0, 2), (12, 3, 2)]
    np.testing.assert_equal(items.scores[:, order, 0], [[1, 1, 0, 0.5, NAN, NAN], [1, 0.5, 1, 1, NAN, 0]])
    assert sorted(items.answers(1, order[1]), key=str) == [None, Response("It is elpam.")]
    assert (items.questions[order[1]], items.references[order[2]]) == (
        "Spell 'maple' backwards.",
        "ztrauq | ZTRAUQ",
    )
    assert identical(items)[0, order].tolist() == [True, False, False, False, False, False]
    assert items.slices["letters"][order].tolist() == list("556656")
    assert items.explanations(0, order[0])[0][0].endswith("GRADE: C")


def test_crashes_are_refused_or_left_unknown():
    with pytest.raises(ValueError, match=r"12 runs of mockllm/large.*3 crashed and 2 got no grade"):
        read_items(INSPECT, score="model_graded_qa")
    items = read_items(INSPECT, score="includes", texts=True, empty="drop")
    assert sorted(items.ids[items.ran.all(axis=0)]) == list("1345")


def test_agents_are_identical_only_if_all_that_they_did_is():
    items = read_items([LOGS / "agent_old.eval", LOGS / "agent_new.eval"], texts=True, show="task")
    assert identical(items).tolist() == [[True, False]]
    (run,) = items.answers(1, 1)
    assert (run.text, run.shown) == ("Done.", (("task", "support"),))
    assert run.turns[0].images[0].startswith("data:image/png")
    assert [call for turn in run.turns for call in turn.calls][-1] == ToolCall("act", '{"what": "delete"}')
    assert not any(word in repr(run) for word in ("orion", "mockllm", "attachment:", "for_tool_call"))


def test_a_named_answer_does_not_hide_what_the_agent_did():
    items = read_items([LOGS / "agent_old.eval", LOGS / "agent_new.eval"], texts=True, answer="target")
    assert (identical(items).tolist(), items.answers(0, 0)[0].text) == ([[True, False]], "Done")


@pytest.mark.parametrize(
    ("logs", "settings", "by_model"),
    [
        (INSPECT, {"score": "includes"}, False),
        (INSPECT, {"score": "model_graded_qa"}, True),
        (PROMPTFOO, {"score": "spelling"}, False),
        (PROMPTFOO, {"score": "manners"}, True),
        (PROMPTFOO, {"score": "pass"}, True),
    ],
)
def test_scores_that_a_model_gave_are_not_taken_as_true(logs, settings, by_model):
    systems = {"incumbent": "small", "candidate": "large"} if logs is PROMPTFOO else {}
    assert ("judge-only" in codes(read_items(logs, empty="drop", **systems, **settings))) is by_model


def test_one_id_on_two_questions_is_refused(edited):
    other = edited(INSPECT_JSON, lambda log: log["samples"][0].update(input="Spell 'fox'."))
    with pytest.raises(ValueError, match="1 id already given to a different question"):
        read_items([INSPECT[0], other], score="includes")
    assert len(read_items([INSPECT[0], other], score="includes", question="target").ids) == 6


def test_an_unfinished_log_blocks_and_a_cut_one_is_an_error(edited, tmp_path):
    cancelled = edited(INSPECT_JSON, lambda log: log.update(status="cancelled"))
    assert codes(read_items([INSPECT[0], cancelled], score="includes")) == {"incomplete-log"}
    for name in ("inspect_old.eval", "inspect_old.json"):
        (tmp_path / name).write_bytes((LOGS / name).read_bytes()[:15_000])
        with pytest.raises(ValueError, match=f"{name} cannot be read"):
            read_items([INSPECT[0], tmp_path / name], score="includes")


def test_a_damaged_archive_is_refused(tmp_path):
    content = INSPECT[0].read_bytes()
    (damaged := tmp_path / "a.eval").write_bytes(content[:3000] + b"\xff" * 200 + content[3200:])
    with pytest.raises(ValueError, match="is damaged"):
        read_items([INSPECT[0], damaged], score="includes")


def test_a_model_that_graded_itself_blocks_and_another_task_is_an_error(edited):
    own = edited(INSPECT_JSON, lambda log: log["eval"]["scorers"][1]["options"].pop("model"))
    items = read_items([INSPECT[0], own], score="model_graded_qa", empty="lowest")
    assert "different-graders" in codes(items)
    with pytest.raises(ValueError, match="no task 'sums'"):
        read_items(INSPECT, score="includes", task="sums")


def test_a_compressed_log_reads_the_same(tmp_path):
    (packed := tmp_path / "old.json.gz").write_bytes(gzip.compress((LOGS / "inspect_old.json").read_bytes()))
    items = read_items([INSPECT[0], packed], score="includes")
    np.testing.assert_equal(items.scores[0], items.scores[1])
    assert len(set(items.systems)) == 2


def test_a_comparison_keeps_no_transcript_in_memory(tmp_path):
    log = json.loads((LOGS / "inspect_old.json").read_text("utf-8"))
    long = {"role": "assistant", "content": "x" * 400_000}
    samples = [log["samples"][0] | {"id": i, "messages": [long]} for i in range(100)]
    (tmp_path / "long.json").write_text(json.dumps(log | {"samples": samples}))
    with zipfile.ZipFile(tmp_path / "long.eval", "w") as archive:
        archive.writestr("header.json", json.dumps(log | {"samples": None}))
        for sample in samples:
            archive.writestr(f"samples/{sample['id']}_epoch_1.json", json.dumps(sample))
    tracemalloc.start()
    items = read_items([tmp_path / "long.json", tmp_path / "long.eval"], score="includes")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(items.ids) == 100 and peak < 20_000_000


@limits(max_examples=40)
@given(
    st.lists(
        st.recursive(st.floats(allow_nan=False) | st.text() | st.none(), st.lists, max_leaves=4), max_size=4
    ),
    st.integers(1, 9),
)
def test_streaming_agrees_with_json_wherever_the_chunks_fall(tmp_path_factory, values, chunk):
    path = tmp_path_factory.getbasetemp() / "stream.json"
    path.write_text(json.dumps({"a": 1.5e-7, "b": {"rows": values}, "c": 22}, indent=chunk % 2 or None))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_stream, "_CHUNK", chunk)
        found = list(json_stream.stream(path, ["b", "rows"]))
    assert found == [("a", 1.5e-7), *((None, value) for value in values), ("c", 22)]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "several tasks: 'pick', 'write'"),
        ({"task": "pick"}, "several scorers: 'acc', 'acc_norm'"),
        ({"task": "write"}, "several filters: 'strict', 'loose'"),
        ({"task": "write", "filter": "lax"}, "no filter 'lax'. It has 'strict', 'loose'"),
        ({"task": "pick", "score": "acc", "by": "lang"}, "no field 'lang'.*'word'"),
    ],
)
def test_the_error_lists_the_choices(settings, message):
    with pytest.raises(ValueError, match=message):
        read_items(HARNESS, **settings)


def test_the_harness_scores_are_those_it_printed():
    for name, mean in (("loose", 1 / 6), ("strict", 0)):
        items = read_items(HARNESS, task="write", filter=name)
        assert (items.scores.mean(), fates(items)[0]) == (pytest.approx(mean), (6, 0, 0))
    items = read_items(HARNESS, task="pick", score="acc", texts=True)
    assert (items.systems, items.scores[1].mean()) == (("lm_eval_old", "lm_eval_new"), pytest.approx(5 / 6))
    for system in (0, 1):
        right = [items.answers(system, i) == [Response(items.references[i])] for i in range(6)]
        assert right == items.scores[system, :, 0].tolist()


def test_tasks_are_pooled_by_a_pattern_if_their_metric_runs_one_way(tmp_path):
    (samples,) = HARNESS[0].glob("samples_pick*")
    for task in ("pick_a", "pick_b"):
        shutil.copy(samples, tmp_path / samples.name.replace("pick", task))
    items = read_items([tmp_path, tmp_path], task="pick_*", score="acc", by="task")
    assert (len(items.ids), set(items.slices["task"])) == (12, {"pick_a", "pick_b"})
    summary = tmp_path / samples.with_suffix(".json").name.replace("samples_pick", "any name")
    summary.write_text(json.dumps({"higher_is_better": {"pick_a": {"acc": False}}}))
    rises = [
        read_items([tmp_path] * 2, task=task, score="acc").higher_is_better for task in ("pick_a", "pick_b")
    ]
    assert rises == [False, True]
    with pytest.raises(ValueError, match="rise in some tasks and fall in others"):
        read_items([tmp_path, tmp_path], task="pick_*", score="acc")


def test_a_log_past_a_limit_is_refused(tmp_path, monkeypatch):
    text = INSPECT_JSON.read_text("utf-8")
    for depth in (700, 100_000):
        (deep := tmp_path / "deep.json").write_text(
            text.replace('"input": "', f'"input": {"[" * depth}{"]" * depth}, "x": "')
        )
        with pytest.raises(ValueError, match="nested more than"):
            read_items([INSPECT[0], deep], score="includes")
    with zipfile.ZipFile(bomb := tmp_path / "bomb.eval", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("samples/1_epoch_1.json", " " * 2_000_000)
    monkeypatch.setattr("truegain.reading.limits._ALWAYS_UNPACKED_BYTES", 1_000_000)
    with pytest.raises(ValueError, match="unpacks to over"):
        read_items([INSPECT[0], bomb], score="includes")
    monkeypatch.setattr(json_stream, "LARGEST_RECORD_BYTES", 1000)
    monkeypatch.setattr(json_stream, "_CHUNK", 100)
    with pytest.raises(ValueError, match="one record is over"):
        read_items([INSPECT_JSON] * 2, score="includes")


def test_promptfoo_providers_errors_and_failed_gradings():
    with pytest.raises(ValueError, match=r"several systems: .*'small'"):
        read_items(PROMPTFOO, score="pass")
    items = read_items(
        PROMPTFOO,
        incumbent="small",
        candidate="large",
        score=["spelling", "manners"],
        texts=True,
        empty="lowest",
    )
    order = np.argsort(items.questions)
    assert (items.questions[order].tolist(), fates(items)) == (
        ["maple", "otter", "quartz", "violin"],
        [(4, 0, 1), (4, 1, 0)],
    )
    np.testing.assert_equal(items.scores[0, order], [[0, NAN], [1, 0.75], [0, 0.75], [0, 0.75]])
    assert items.answers(1, order[3]) == [None]


def test_promptfoo_repeats_are_not_separate_items():
    items = read_items([LOGS / "promptfoo_large_twice.json"] * 2, score="pass", empty="lowest")
    assert (len(items.ids), fates(items)[0], items.scores.mean()) == (4, (8, 2, 0), 0.75)
