"""What the name of a column, a score or a file says."""

import re
from collections.abc import Iterable

from truegain.reading.headers import column_key


def words_of(name: str) -> set[str]:
    """The words in a name such as "passRate_v2", in lower case and without the digits."""
    return set(re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()))


# The usual names of each role, likeliest first.
USUAL = {
    "id": ("id", "item", "item_id", "sample_id", "question_id", "example_id", "doc_id", "qid", "uid"),
    "question": ("question", "input", "query", "problem", "instruction", "text", "prompt", "user_input"),
    "reference": (
        "reference",
        "target",
        "expected",
        "expected_output",
        "expected_answer",
        "ground_truth",
        "ideal",
    ),
    "answer": ("response", "completion", "output", "prediction", "generation", "model_answer", "answer"),
    "score": ("score", "grade", "correct", "is_correct", "pass", "passed", "rating", "acc", "accuracy"),
    "system": ("model", "model_name", "system"),
}
TRUTHS = ("label", "target", "y", "y_true", "truth", "gold", "actual", "class")
EPOCHS = ("epoch", "repeat", "repetition", "trial", "attempt", "rollout")
# Rows that share an id but differ in one of these are not reruns of one item.
VARIANTS = (
    "task",
    "filter",
    "metric",
    "metric_name",
    "scorer",
    "subject",
    "subset",
    "dataset",
    "benchmark",
    "split",
    "version",
    "checkpoint",
    "revision",
)
# What an agent did. Unseen, it would make a tie of two runs that end in the same words.
CONDUCT = ("tool_calls", "tool_call", "function_call", "function_calls", "actions", "trajectory")
NO_CONDUCT = ("", "[]", "{}", "null")
GRADERS = ("judge", "judge_model", "judge_name", "grader", "grader_model", "graded_by", "evaluator")

MERITS = words_of(
    "acc accuracy correct correctness pass passed success solved resolved match exact em includes f bleu "
    "rouge chrf precision recall auc ndcg mrr reward quality helpfulness faithfulness relevance win"
)
_RISING = MERITS | words_of(
    "score scores grade rating is rate mean avg norm at k l strict overall final judge llm human model "
    "models system run v feedback "
    # Two systems' columns may share the name of a family of models.
    "gpt claude gemini gemma llama mistral qwen deepseek phi sonnet opus haiku mini turbo flash pro instruct "
    "chat b o"
)
_MODELS = words_of("judge judged judgement judgment grader graded autorater geval llm gpt claude gemini")
_IDS = words_of("id uid uuid qid guid")
_SOURCES = words_of("patient user customer speaker author conversation session document doc passage article")
# These sort items into kinds, which a new sample would have too.
_KINDS = words_of(
    "category subcategory subject topic domain task type kind language lang locale difficulty level split "
    "subset dataset benchmark slice tag class label answer target truth gold judge report turn epoch trial"
)
# These say where the work was done. Only the gains can show that it mattered.
_OF_THE_HARNESS = words_of("run batch shard worker gpu node host job annotator labeller labeler rater suite")
_ANSWERS = words_of(
    "answer response completion output outputs prediction pred predicted generation generated reply"
)
_ABOUT_ANSWERS = words_of("model llm actual raw final text y label class")
# These name a run, say what is being tested, or record what it did; unless they are about its measurement.
_OF_A_RUN = words_of(
    "model llm system name run eval experiment variant arm job batch seed tag tags note notes comment "
    "file path url source date day week time timestamp created started finished updated at version "
    "revision checkpoint step commit sha hash fingerprint git branch provider vendor engine family "
    "size params prompt template temperature top latency duration runtime cost usd price ms seconds "
    "tokens status error finish reason explanation rationale confidence host hostname device gpu "
    "region project user owner author description env environment endpoint deployment trace "
    "learning lr optimizer adapter lora quantization dtype retriever reranker embedding config "
    "configuration agent pipeline method strategy approach backend release build ckpt ts reasoning api "
    "index throughput framework architecture group team app"
)
_OF_THE_MEASUREMENT = words_of(
    "judge grader scorer evaluator rubric metric dataset benchmark threshold limit max budget timeout "
    "shot shots fewshot attempts"
)
_EARLIER = words_of("old before baseline incumbent previous prod production current control champion")
_LATER = words_of("new after candidate challenger next staging proposed treatment")
# Alone, one of these may be part of any name, as in "bert-base".
_PLAIN = words_of("base main master original last")
_CHANGED = words_of("tuned finetuned ft sft lora pr branch this")
_VERSION = re.compile(
    r"(?i)(?<![a-z])(?:v|version|step|epoch|ckpt|checkpoint)[-_ ]?\d[\d.]*(?<!\.)|20\d\d-?\d\d-?\d\d"
)
_COUNTER = re.compile(r"\d+(?![^\W_])")  # Not a size, such as "70b".


def is_known_to_rise(name: str) -> bool:
    """All its words must be known, so "error_score" and "not_correct" are not."""
    return words_of(name) <= _RISING


def is_merit(name: str) -> bool:
    """Whether a name, unlike a mere "score", says that more is better."""
    return is_known_to_rise(name) and bool(words_of(name) & MERITS)


def names_a_model(name: str) -> bool:
    """A sign that a model gave a score or a label. Its absence proves nothing, as the assumptions say."""
    return "human" not in words_of(name) and bool(words_of(name) & _MODELS)


def is_answer_name(name: str) -> bool:
    return bool(words_of(name) & _ANSWERS) and words_of(name) <= _ANSWERS | _ABOUT_ANSWERS


def is_id_name(name: str) -> bool:
    return bool(words_of(name) & _IDS)


def names_a_source(name: str) -> bool:
    """Whether the name alone shows that rows with one value belong together."""
    words = words_of(name) - {"name", "no", "number"}
    return not words & _OF_THE_HARNESS and (is_id_name(name) or set() < words <= _SOURCES)


def may_name_a_source(name: str) -> bool:
    return not words_of(name) & _KINDS or (words_of(name) - _IDS == {"task"} and is_id_name(name))


def names_the_measurement(name: str) -> bool:
    """Unlike "max_tokens", "hit_max_tokens" is an outcome, and "judge_run_id" only names a run."""
    words = words_of(name)
    return bool(words & _OF_THE_MEASUREMENT) and not words & {"hit", "reached", "exceeded", "run"}


def may_be_a_setting(name: str) -> bool:
    """Whether a column could say how the evaluation was run, and has no check of its own."""
    has_own_check = column_key(name) in map(column_key, (*VARIANTS, *GRADERS, *EPOCHS))
    words = words_of(name)
    is_known = bool(words & (_OF_A_RUN | _IDS | _ANSWERS) and not names_the_measurement(name)) or not words
    return not (has_own_check or is_known or is_merit(name) or "score" in words)


def own_name(name: str, systems: Iterable[str]) -> str | None:
    """The rest of a name such as "old_max_tokens", if it has a system's name in it."""
    spaced, *owners = (f" {column_key(each).replace('.', ' ')} " for each in (name, *systems))
    return next((spaced.replace(owner, " ", 1).strip() for owner in owners if owner in spaced), None)


def say_the_order(first: str, second: str) -> bool:
    return bool(words_of(first) & _EARLIER or words_of(second) & _LATER)


def seems_later(first: str, second: str) -> bool:
    if _VERSION.sub("", first) == _VERSION.sub("", second):
        ours, theirs = (list(map(int, re.findall(r"\d+", name))) for name in (first, second))
        return ours > theirs
    if first < second and _COUNTER.sub("", first) == _COUNTER.sub("", second):
        # A shell puts "week-10" before "week-9". Settings such as 10 and 5 lie further apart.
        pairs = zip(_COUNTER.findall(first), _COUNTER.findall(second), strict=False)
        return any(int(theirs) < int(ours) < 1.5 * int(theirs) for ours, theirs in pairs)
    own, other = words_of(first) - words_of(second), words_of(second) - words_of(first)
    both_say_so = own & (_LATER | _CHANGED) and other & (_EARLIER | _PLAIN)
    return bool(both_say_so or ((own & _LATER or other & _EARLIER) and first < second))
