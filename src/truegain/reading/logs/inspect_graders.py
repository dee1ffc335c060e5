"""Who graded an Inspect log, and with which options."""

import zlib
from collections import Counter
from typing import Any

from truegain.reading.logs.record import Scorer
from truegain.reading.transcripts import as_text

_LONGEST_OPTION = 40
# Inspect's own scorers, and whether higher is better.
_BUILT_IN = {
    **dict.fromkeys(("includes", "match", "pattern", "answer", "choice", "exact", "f1", "math"), True),
    **dict.fromkeys(("model_graded_qa", "model_graded_fact"), True),
    **dict.fromkeys(("perplexity", "target_perplexity"), False),
}
_CORRECT_PARTLY_OR_NOT = ("C", "P", "I", "N")
_BUILT_IN_DEFAULTS = {
    "ignore_case": True,
    "location": "end",
    **dict.fromkeys(("numeric", "match_all", "partial_credit", "include_history"), False),
}


def declared_scorers(evaluation: dict[str, Any]) -> dict[str, Scorer]:
    """What the header says of each scorer. Unless told otherwise, Inspect lets a model grade itself."""
    scorers = {}
    uses: Counter[str] = Counter()
    for scorer in evaluation.get("scorers") or ():
        kind = model = scorer["name"].rpartition("/")[2]
        defaults = _BUILT_IN_DEFAULTS if kind in _BUILT_IN else {}
        given = scorer.get("options") or {}
        options = {key: value for key, value in sorted(given.items()) if value != defaults.get(key)}
        if by_model := kind.startswith("model_graded"):
            role = (evaluation.get("model_roles") or {}).get(options.pop("model_role", "grader"))
            model = _brief(options.pop("model", None) or role or evaluation["model"])
        name = scorer.get("score_name") or kind
        settings = " ".join(f"{key}={_brief(value)}" for key, value in options.items())
        # A scorer's second use is logged as, say, "match1".
        scorers[f"{name}{uses[name] or ''}"] = Scorer(_BUILT_IN.get(kind), by_model, model, settings)
        uses[name] += 1
    return scorers


def as_used(scorer: Scorer, name: str, value: Any, sample: dict[str, Any]) -> Scorer:
    """What one sample adds. The header misses the models that a custom scorer, or a second scoring, calls."""
    models: set[str] = set()
    scoring = None
    for event in sample.get("events", ()):
        if event.get("type") == "scorer" and event.get("action") != "end":
            scoring = event["name"]
            models = set() if scoring == name else models
        elif event.get("event") == "model" and scoring == name:
            models.add(event["model"])
    if models:
        scorer = scorer._replace(by_model=True, grader=" and ".join(sorted(models)))
    return scorer._replace(rises=True) if value in _CORRECT_PARTLY_OR_NOT else scorer


def _brief(option: Any) -> str:
    if isinstance(option, dict) and "model" in option:
        option = option["model"]
    text = as_text(option)
    if len(text) <= _LONGEST_OPTION:
        return text
    return f"{text[:_LONGEST_OPTION]}…{zlib.crc32(text.encode()):08x}"
