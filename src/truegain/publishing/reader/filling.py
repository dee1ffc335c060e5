"""Putting glued values into a passage. The build and a running notebook both do it here, and so agree."""

import ast
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from truegain.publishing.reader.inline import References, plain_markdown

# Each glued name, and its value in each media type.
Values = Mapping[str, Mapping[str, str]]

PLACEHOLDER = re.compile(r"\{\{ (?P<name>(?:[\w.]+::)?[\w-]+)(?::(?P<format>[^{}]*))? \}\}")
WAITING = "*Waiting for the cells below, which compute what is missing here.*"

_FIGURE = re.compile(r"^(!\[.*\]\(\{\{ [\w-]+ \}\}\))$", re.M)
_FIGURE_WIDTH = 640


class Output(NamedTuple):
    data: dict[str, str]
    metadata: dict[str, Any]


def glued_values(page: Mapping[str, Any]) -> dict[str, dict[str, str]]:
    """What the cells of an executed page glued."""
    return {
        glued["name"]: {
            kind.removeprefix(glued["mime_prefix"]): data for kind, data in output["data"].items()
        }
        for cell in page["cells"]
        for output in cell.get("outputs", [])
        if (glued := output.get("metadata", {}).get("scrapbook"))
    }


def filled(passage: str, values: Values, references: References) -> list[Output]:
    """The passage as outputs: Markdown, and a PNG for each figure. Both show in an untrusted notebook."""
    parts = [part.strip("\n") for part in _FIGURE.split(passage) if part.strip()]
    return [
        _figure(part, values) if _FIGURE.fullmatch(part) else _markdown(_text(part, values, references))
        for part in parts
    ]


def as_text(value: Mapping[str, str], specification: str, references: References) -> str:
    """A glued value as the book's page words it."""
    if specification == "markdown":
        return _keep_bars_in_formulas(plain_markdown(value["text/markdown"], references))
    stored = value["text/plain"]
    plain = float(stored) if stored.endswith("inf") else ast.literal_eval(stored)
    text = format(int(plain) if specification.endswith("d") else plain, specification)
    return re.sub(r"[\\`*_$<\[]", r"\\\g<0>", re.sub(r"^-(?=\d)", "−", text))


def _markdown(text: str) -> Output:
    return Output({"text/markdown": text}, {})


def _figure(line: str, values: Values) -> Output:
    description, _, target = line[2:].rpartition("](")
    if (name := target.strip("{ })")) not in values:
        return _markdown(WAITING)
    data = {"image/png": values[name]["image/png"], "text/plain": description}
    return Output(data, {"image/png": {"width": _FIGURE_WIDTH, "alt": description}})


def _text(text: str, values: Values, references: References) -> str:
    def value(placeholder: re.Match[str]) -> str:
        if placeholder["name"] not in values:
            return "…"
        line = text[: placeholder.start()].rpartition("\n")[2]
        margin = line[: len(line) - len(line.lstrip("> "))]
        wording = as_text(values[placeholder["name"]], placeholder["format"] or "", references)
        return wording.replace("\n", f"\n{margin}")

    complete = all(placeholder["name"] in values for placeholder in PLACEHOLDER.finditer(text))
    return PLACEHOLDER.sub(value, text) + ("" if complete else f"\n\n{WAITING}")


def _keep_bars_in_formulas(text: str) -> str:
    r"""A table escapes `|` as `\|`, which an editor would typeset as a double bar."""

    def spelled(formula: re.Match[str]) -> str:
        return formula[0].replace(r"\\|", r"\Vert ").replace(r"\|", r"\vert ").replace(" $", "{}$")

    return re.sub(r"(?<!\\)\$[^$\n]+\$", spelled, text) if text.startswith("|") else text
