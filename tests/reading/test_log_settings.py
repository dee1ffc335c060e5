"""Real logs, edited to show settings of their tools that change what a score means."""

import json
from pathlib import Path

import pytest
from support.items import identical

from truegain.core.transcript import Response, ToolCall, Turn
from truegain.reading.items import read_items

LOGS = Path(__file__).with_name("logs")
INSPECT, PROMPTFOO = LOGS / "inspect_old.json", LOGS / "promptfoo_large_twice.json"


def codes(logs, **settings):
    return {blocker.code for blocker in read_items(logs, **settings).blockers}


def each_result(change):
    return lambda log: [change(result) for result in log["results"]["results"]]


@pytest.fixture
def harness(tmp_path):
    def write(task, changes, name="task"):
        (original,) = (LOGS / "lm_eval_old").glob(f"samples_{task}*")
        first = json.loads(original.read_text("utf-8").splitlines()[0])
        lines = [first | {"doc_id": i, "doc_hash": str(i)} | change for i, change in enumerate(changes)]
        path = tmp_path / original.name.replace(task, name)
        path.write_text("\n".join(map(json.dumps, lines)), "utf-8")
        return path

    return write


def choice(requests, picked, target, acc):
    likelihoods = [["-1" if i == picked else "-2", "False"] for i in range(len(requests))]
    resps = {"resps": [[pair] for pair in likelihoods], "filtered_resps": likelihoods}
    return {"arguments": requests, "target": target, "acc": acc, **resps}


@pytest.mark.parametrize(
    ("change", "code"),
    [
        (lambda log: log["eval"]["scorers"][0].update(options={"ignore_case": False}), "different-graders"),
        (lambda log: log["samples"][2].update(target="quartz"), "different-references"),
        (lambda log: log["eval"]["config"].update(epochs=2, epochs_reducer=["max"]), "epochs-averaged"),
        (lambda log: log["eval"]["config"].update(token_limit=100), "different-conditions"),
        (
            lambda log: log["samples"][0]["scores"]["includes"].update(history=[{"value": "I"}]),
            "edited-scores",
        ),
    ],
)
def test_inspect_grading_that_changed_blocks(edited, change, code):
    assert codes([INSPECT, edited(INSPECT, change)], score="includes") == {code}


@pytest.mark.parametrize(("name", "found"), [("max_attempts", {"different-conditions"}), ("style", set())])
def test_a_task_argument_blocks_if_it_is_about_the_measurement(edited, name, found):
    paths = [edited(INSPECT, lambda log, k=k: log["eval"].update(task_args={name: k})) for k in (1, 5)]
    assert codes(paths, score="includes") == found


@pytest.mark.parametrize(("values", "rises"), [("CI", True), ((0.2, 0.9), None)])
def test_a_custom_scorer_is_known_to_rise_only_if_it_says_correct_or_incorrect(edited, values, rises):
    def change(log):
        for i, sample in enumerate(log["samples"]):
            sample["scores"] = {"harm": {"value": values[i % 2]}}

    logs = [edited(INSPECT, change)] * 2
    if rises is None:
        with pytest.raises(ValueError, match="lower_is_better"):
            read_items(logs)
    else:
        assert read_items(logs).higher_is_better


def test_samples_that_share_a_conversation_are_a_doubt(edited):
    def change(log):
        for i, sample in enumerate(log["samples"]):
            sample["metadata"] = {"conversation_id": i // 3}

    assert codes([edited(INSPECT, change)] * 2, score="includes") == {"dependent-items"}


def test_a_scorer_used_twice_keeps_each_of_its_graders(edited):
    def second(model):
        def change(log):
            log["eval"]["scorers"].append({"name": "model_graded_qa", "options": {"model": model}})
            for sample in log["samples"]:
                sample["scores"] |= {name: {"value": "C"} for name in ("model_graded_qa", "model_graded_qa1")}

        return edited(INSPECT, change)

    logs = [second("stern"), second("kind")]
    assert "different-graders" not in codes(logs, score="model_graded_qa")
    assert "different-graders" in codes(logs, score="model_graded_qa1")


@pytest.mark.parametrize(
    "change",
    [
        lambda log: log["eval"]["scorers"][0].update(options={"ignore_case": True}),
        lambda log: log["eval"]["config"].update(epochs_reducer=["mode"]),
        lambda log: log["samples"][0]["scores"]["model_graded_qa"].update(history=[{"value": "I"}]),
    ],
)
def test_inspect_settings_that_change_nothing_do_not_block(edited, change):
    assert not codes([INSPECT, edited(INSPECT, change)], score="includes")


def test_the_model_that_a_scorer_called_is_its_grader(edited):
    def calling(model):
        scoring = [
            {"event": "span_begin", "type": "scorer", "name": "includes"},
            {"event": "model", "model": model},
        ]
        return edited(
            INSPECT,
            lambda log: log["samples"][0].update(events=[{"event": "model", "model": "tested"}, *scoring]),
        )

    assert "different-graders" in codes([calling("stern"), calling("kind")], score="includes")
    assert "different-graders" not in codes([calling("kind"), calling("kind")], score="includes")


def test_choices_and_images_tell_items_apart_and_a_shuffle_changes_nothing(edited):
    def shuffled(step, words="ANSWER: {}"):
        def change(log):
            for i, sample in enumerate(log["samples"]):
                image = {"type": "image", "image": f"data:image/png;base64,{i // 2}"}
                sample.update(
                    input=[{"role": "user", "content": [image, {"type": "text", "text": "Which?"}]}]
                )
                sample.update(choices=[f"right {i % 2}", "wrong"][::step], target=(letter := "AB"[::step][0]))
                sample["output"]["completion"] = sample["messages"][-1]["content"] = words.format(letter)

        return edited(INSPECT, change)

    assert not codes([shuffled(1), shuffled(-1)], score="includes")
    items = read_items([shuffled(1), shuffled(-1)], score="includes", texts=True)
    assert identical(items).all() and items.answers(1, 0)[0].text == items.references[0] == "right 0"
    (reasoned,) = read_items([shuffled(1), shuffled(-1, "So {}.")], score="includes", texts=True).answers(
        1, 0
    )
    assert reasoned.text.startswith("So B.") and "B: right 0" in reasoned.text and len(reasoned.turns) == 2


@pytest.mark.parametrize(
    "ending",
    [
        {"error": {"message": "timeout"}, "output": {"choices": [], "completion": ""}},
        {"error": {"message": "timeout"}, "output": {"completion": "Let me look that up."}},
        {"limit": {"type": "time"}, "output": {"choices": [], "completion": ""}},
    ],
)
def test_a_crash_that_inspect_graded_anyway_is_a_crash(edited, ending):
    def change(log):
        log["eval"]["config"]["score_on_error"] = True
        log["samples"][0].update(ending)

    items = read_items([INSPECT, edited(INSPECT, change)], score="includes", empty="lowest")
    assert ([account.crashed for account in items.accounts], items.scores[:, 0, 0].tolist()) == (
        [0, 1],
        [1, 0],
    )


@pytest.mark.parametrize(
    ("change", "warned"),
    [
        (lambda test: test["assert"].pop(1), ["pass"]),
        (lambda test: test["assert"][0].update(value="t"), ["pass", "spelling"]),
        (lambda test: test.update(threshold=0.1), ["pass"]),
        (lambda test: test.update(options={"provider": "kind"}), ["pass"]),
        (lambda test: test.update(options={"transform": "output.trim()"}), ["pass", "spelling"]),
        (lambda test: test["assert"].reverse(), []),
    ],
)
def test_promptfoo_checks_that_changed_block(edited, change, warned):
    new = edited(PROMPTFOO, each_result(lambda result: change(result["testCase"])))
    for score in ("pass", "spelling"):
        found = codes([PROMPTFOO, new], score=score, empty="lowest")
        assert ("different-references" in found) is (score in warned)


@pytest.mark.parametrize("stripped", [False, True])
@pytest.mark.parametrize(
    ("reason", "ungraded"),
    [
        ("Custom function threw error: x is not defined", 6),
        ("Python code execution failed: NameError", 6),
        ("Custom function returned false", 0),
    ],
)
def test_a_promptfoo_check_that_threw_is_a_failed_grading(edited, reason, ungraded, stripped):
    def change(result):
        if grading := result.get("gradingResult"):
            grading["componentResults"][0].update({"pass": False, "reason": reason})
            result.update(success=False, error=reason, gradingResult=None if stripped else grading)

    items = read_items([PROMPTFOO, edited(PROMPTFOO, each_result(change))], score="pass", empty="drop")
    assert items.accounts[1].ungraded == ungraded


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda result: result["testCase"].pop("vars"), "id='testIdx'"),
        (lambda result: result.pop("testCase"), "older promptfoo"),
        (lambda result: result.update(response={"output": "[output stripped]"}), "answers were stripped"),
    ],
)
def test_promptfoo_results_that_lack_something_say_what(edited, change, cause):
    with pytest.raises(ValueError, match=cause):
        read_items([edited(PROMPTFOO, each_result(change))] * 2, score="pass", empty="lowest", texts=True)


def test_repeats_of_stripped_tests_do_not_pass_for_items(edited):
    logs = [edited(PROMPTFOO, each_result(lambda result: result["testCase"].pop("vars")))] * 2
    assert "dependent-items" in codes(logs, score="pass", empty="lowest", id="testIdx")


def test_the_promptfoo_csv_export_is_named(tmp_path):
    (path := tmp_path / "a.csv").write_text(
        "n,[old] P,Status,Score,Named Scores,Grader Reason\n1,x,PASS,1,,\n"
    )
    with pytest.raises(ValueError, match="Export it as JSON"):
        read_items([path, path])


@pytest.mark.parametrize(
    "output",
    [
        [{"id": "call_1", "type": "function", "function": {"name": "look", "arguments": '{"up":1}'}}],
        '{"type":"tool_use","id":"toolu_1","name":"look","input":{"up":1}}',
    ],
)
def test_promptfoo_chats_and_tool_calls_become_turns(edited, output):
    def change(result):
        result["prompt"]["raw"] = json.dumps([{"role": "user", "content": "Hello"}])
        result.update(response={"output": output})

    (run, _) = read_items([edited(PROMPTFOO, each_result(change))] * 2, score="pass", texts=True).answers(
        0, 0
    )
    assert run.turns == (Turn("user", "Hello"), Turn("assistant", calls=(ToolCall("look", '{"up": 1}'),)))


def test_a_promptfoo_metric_covers_only_the_tests_that_check_it(edited):
    def change(log):
        for result in log["results"]["results"]:
            if result["vars"]["word"] == "otter":
                del result["testCase"]["assert"][0], result["namedScores"]["spelling"]

    items = read_items([edited(PROMPTFOO, change)] * 2, score="spelling", empty="lowest")
    assert (len(items.ids), items.accounts[0].crashed, items.accounts[0].ungraded) == (3, 2, 0)
    assert "left out 2 runs" in items.notes[0]


def test_a_pooled_task_without_the_filter_is_refused(harness, tmp_path):
    harness("write", [{"filter": "strict"}], "a"), harness("write", [{"filter": "loose"}], "b")
    with pytest.raises(ValueError, match="no filter 'strict' for 'b'"):
        read_items([tmp_path] * 2, task="*", filter="strict")


def test_the_answer_shown_is_the_one_that_won_the_vote(harness):
    path = harness("write", [{"resps": [["So 5.", "So 4.", "It is 4."]], "filtered_resps": ["4"]}])
    assert read_items([path] * 2, texts=True).answers(0, 0) == [Response("4")]


@pytest.mark.parametrize(
    "prompt",
    [
        [json.dumps([{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Why?"}])],
        "<|im_start|>system\nBe brief.<|im_end|>\n<|im_start|>user\nWhy?<|im_end|>\n<|im_start|>assistant\n",
        "<|begin_of_text|><|start_header_id|>system<|end_header_id|>\n\nBe brief.<|eot_id|>"
        "<|start_header_id|>user<|end_header_id|>\n\nWhy?<|eot_id|><|start_header_id|>assistant<|end_header_id|>",
    ],
)
def test_a_harness_chat_prompt_becomes_turns(harness, prompt):
    items = read_items(
        [harness("write", [{"arguments": [[prompt, {}]], "resps": [["So."]]}])] * 2, texts=True
    )
    turns = (Turn("system", "Be brief."), Turn("user", "Why?"), Turn("assistant", "So."))
    assert (items.questions[0], items.answers(0, 0)) == ("Why?", [Response("So.", turns)])


def test_filters_that_an_older_harness_did_not_name_are_never_averaged(harness):
    path = harness(
        "write", [{"doc_id": i % 2, "doc_hash": str(i % 2), "exact_match": i // 2} for i in range(4)]
    )
    lines = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    path.write_text("\n".join(json.dumps({k: v for k, v in line.items() if k != "filter"}) for line in lines))
    with pytest.raises(ValueError, match="several filters: '1', '2'"):
        read_items([path] * 2)
    assert [read_items([path] * 2, filter=name).scores.mean() for name in "12"] == [0, 1]


@pytest.mark.parametrize(("right", "reference"), [(1, "2"), (0, "1")])
def test_a_target_among_numbers_is_read_as_the_harness_graded_it(harness, right, reference):
    requests = [["How many?", f" {number}"] for number in (1, 2, 3)]
    path = harness("pick", [choice(requests, picked, "1", float(picked == right)) for picked in (2, 1, 0)])
    assert read_items([path] * 2, score="acc", texts=True).references.tolist() == [reference] * 3


def test_where_the_context_varies_the_reference_is_the_right_sentence(harness):
    requests = [["The cup", " broke."], ["The floor", " broke."]]
    path = harness("pick", [choice(requests, 0, "broke.", 1.0), choice(requests, 1, "broke.", 0.0)])
    items = read_items([path] * 2, score="acc", texts=True)
    assert (items.references.tolist(), items.answers(0, 1)) == (
        ["The cup broke."] * 2,
        [Response("The floor broke.")],
    )


def test_another_number_of_examples_in_the_prompt_blocks(harness):
    paths = [harness("write", [{}], name) for name in ("a", "b")]
    results = paths[0].with_name(paths[0].stem.replace("samples_a", "results") + ".json")
    results.write_text(json.dumps({"n-shot": {"a": 0, "b": 5}}))
    assert codes(paths) == {"different-conditions"}
