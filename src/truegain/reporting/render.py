"""A summary as text, Markdown, HTML or JSON."""

import json
from collections.abc import Mapping
from typing import Any

from truegain.core.results import json_value
from truegain.core.summary import Summary

_NOT_IN_JSON = ("charts", "examples", "gate", "actions")


def render(summary: Summary, form: str, fields: Mapping[str, Any] | None = None) -> str:
    """The summary as "text", "markdown", "html" or "json". JSON also holds the given `fields`."""
    if form == "json":
        return json.dumps(_json_fields(summary, fields or {}), indent=2)
    from truegain.reporting.layouts import lay_out  # JSON need not wait for the templates.

    return lay_out(summary, form)


def _json_fields(summary: Summary, fields: Mapping[str, Any]) -> dict[str, Any]:
    """What to do, then a result's own fields, then its summary. The gate's fields are never overridden."""
    words = {name: json_value(value) for name, value in vars(summary).items() if name not in _NOT_IN_JSON}
    decision = {}
    if (gate := summary.gate) is not None:
        decision = {
            "action": summary.action,
            "accepted": gate.accepted,
            "status": int(gate.status),
            "blockers": json_value(gate.blockers),
        }
    return {**decision, **fields, **decision, "summary": words}
