"""The results that `promptfoo eval -o` writes as .json or .jsonl: one for each test, prompt and provider."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from truegain.core.transcript import Response
from truegain.reading.logs.record import Record, Scorer
from truegain.reading.transcripts import as_text, chat_response, read_chat

_FAILED_WITH_ERROR = 2
_OWN_CODE = re.compile(r"(not-)?(javascript|python|ruby|webhook)")
_NEEDS_NO_MODEL = re.compile(
    rf"{_OWN_CODE.pattern}|(not-)?(i?contains|equals|regex|starts-with|is-|levenshtein|[bg]leu|rouge|meteor|cost"
    r"|latency|perplexity|finish-reason|word-count|tool-call|skill-used|trace-|trajectory:(?!goal)|assert-set"
    r"|max-score)"
)
# Most checks that break are told from those that fail only by how their reason begins.
_BROKEN_CHECK = re.compile(
    r"Custom function threw error|(Python|Ruby) code execution failed|Webhook error|Invalid regex pattern"
    r"|(Moderation )?API (call )?error|Search rubric evaluation failed|METEOR assertion requires"
    r"|Error parsing output|Could not extract JSON|No output$"
)


def is_json_results(head: str) -> bool:
    return bool(re.match(r'\s*\{\s*("evalId":\s*("[^"]*"|null),\s*)?"results":\s*\{\s*"version":', head))


def is_result(record: dict[str, Any]) -> bool:
    return {"promptIdx", "testCase", "success"} <= record.keys()


def is_csv_export(head: str) -> bool:
    """Older exports have no status column, but head a column "[provider] prompt" and a cell "[PASS] ..."."""
    return bool(
        re.search(r',"?Status"?,"?Score"?,"?Named Scores"?,|\A.*,"?\[.+\] (?s:.*),"?\[(PASS|FAIL)\] ', head)
    )


def records(results: Iterable[dict[str, Any]]) -> Iterator[Record]:
    for result in results:
        if "testCase" not in result:
            raise ValueError(
                "it comes from an older promptfoo, whose results do not record their tests. Run the "
                "evaluation again with a current promptfoo"
            )
        test, provider, response = result["testCase"], result["provider"], result.get("response") or {}
        variables = {key: value for key, value in test.get("vars", {}).items() if not key.startswith("__")}
        # Tests have no ids, and their positions shift with every edit and repeat. The variables do not.
        identity = as_text(variables or test.get("description") or test.get("assert"))
        item: str | None = hashlib.sha256(identity.encode()).hexdigest()[:16]
        if "vars" not in test:  # PROMPTFOO_STRIP_TEST_VARS
            item, identity = None, as_text(result["prompt"]["raw"]).replace("[prompt stripped]", "")
        lines = [
            as_text(value) if len(variables) == 1 else f"{key}: {as_text(value)}"
            for key, value in variables.items()
        ]
        question = "\n".join(lines) or as_text(result["prompt"]["raw"])
        crashed = response.get("output") is None and bool(result.get("error"))
        scores = {"pass": result["success"], "score": result.get("score"), **result.get("namedScores", {})}
        checks = {name: _checks_behind(name, result) for name in scores}
        # promptfoo scores a crash or a broken check as 0, which would pass for a wrong answer.
        failed = crashed or result.get("failureReason") == _FAILED_WITH_ERROR
        yield Record(
            system=f"{provider.get('label') or provider['id']} #{result['promptIdx'] + 1}",
            id=item,
            identity=identity,
            question=question,
            reference=[
                f"{check['type']}: {as_text(check['value'])}"
                for check in _nested(test.get("assert", ()))
                if "value" in check
            ],
            response=None if crashed else partial(_response, result, question),
            scores={
                name: None if failed or any(map(_is_broken, checks[name])) else score
                for name, score in scores.items()
            },
            scorers={name: _scorer(name, test, checks[name]) for name in scores},
            fields={**variables, **(test.get("metadata") or {})},
            whole=result,
            explanations={
                name: "\n".join(as_text(check.get("reason")) for check in own) for name, own in checks.items()
            },
            criteria=_criteria(test),
            said=None if response.get("metadata") else response.get("output"),
        )


def _checks_behind(name: str, result: dict[str, Any]) -> list[dict[str, Any]]:
    """The outcomes of the checks that a score comes from. Where they were stripped, the error is left."""
    checks = (result.get("gradingResult") or {}).get("componentResults") or [{"reason": result.get("error")}]
    return [check for check in checks if (check.get("assertion") or {}).get("metric") == name] or checks


def _is_broken(check: dict[str, Any]) -> bool:
    flagged = (check.get("metadata") or {}).get("graderError")
    return bool(flagged or (not check.get("pass") and _BROKEN_CHECK.match(as_text(check.get("reason")))))


def _scorer(name: str, test: dict[str, Any], outcomes: list[dict[str, Any]]) -> Scorer:
    checks = list(_nested(test.get("assert", ())))
    own = list(_nested(check for check in checks if check.get("metric") == name))
    used_tokens = any((outcome.get("tokensUsed") or {}).get("total") for outcome in outcomes)
    by_model = used_tokens or not all(_NEEDS_NO_MODEL.match(check["type"]) for check in own or checks)
    # The user's own code may return a measure of anything, unless it only passes or fails.
    is_built_in = own and not any(_OWN_CODE.match(check["type"]) for check in own)
    is_pass_mark = own and all(outcome.get("score") == outcome.get("pass") for outcome in outcomes)
    return Scorer(True if name in ("pass", "score") or is_built_in or is_pass_mark else None, by_model)


def _response(result: dict[str, Any], question: str) -> Response:
    response = result.get("response") or {}
    if (output := response.get("output")) == "[output stripped]":
        raise ValueError("its answers were stripped. Export it without PROMPTFOO_STRIP_RESPONSE_OUTPUT")
    messages = []
    for call in (response.get("metadata") or {}).get("toolCalls") or ():
        messages += [
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "content": call.get("output")},
        ]
    messages.append({**_reply(output), "role": "assistant"})
    turns = (read_chat(result["prompt"].get("raw")) or ()) + (read_chat(messages) or ())
    return chat_response(turns, question)


def _reply(output: Any) -> dict[str, Any]:
    """Where a model calls tools, the output is the provider's own message or calls, with their ids."""
    if isinstance(output, dict) and "tool_calls" in output:
        return output
    if (
        isinstance(output, list)
        and output
        and all(isinstance(call, dict) and "function" in call for call in output)
    ):
        return {"tool_calls": output}
    text = as_text(output)
    with suppress(ValueError):  # Anthropic's calls come as paragraphs of JSON.
        if (start := '{"type":"tool_use"') in text:
            return {
                "content": [
                    json.loads(part) if part.startswith(start) else part for part in text.split("\n\n")
                ]
            }
    return {"content": text}


def _nested(checks: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for check in checks:
        yield check
        yield from _nested(check.get("assert", ()))


def _criteria(test: dict[str, Any]) -> dict[str, Any]:
    options = test.get("options") or {}

    def applied(checks: list[dict[str, Any]]) -> list[Any]:
        plain = all(_NEEDS_NO_MODEL.match(check["type"]) for check in _nested(checks))
        grader = None if plain else [options.get("provider"), options.get("rubricPrompt")]
        return [checks, grader, options.get("transform")]

    checks, by_metric = sorted(test.get("assert", ()), key=as_text), defaultdict(list)
    for check in _nested(checks):
        if check.get("metric"):
            by_metric[check["metric"]].append(check)
    criteria = {metric: applied(own) for metric, own in by_metric.items()}
    overall = applied(checks)
    return criteria | {"": overall, "pass": [overall, test.get("threshold")]}
