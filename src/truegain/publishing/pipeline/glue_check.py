"""Checking the text's glued names against what the cells glued, before Sphinx is asked to render them."""

import difflib
import re
from collections.abc import Mapping

from truegain.publishing.pipeline.chapter import BuildError, Chapter
from truegain.publishing.reader.filling import Values, as_text

_USE = re.compile(
    r"\{glue:(?P<kind>text|md|figure|table)\}[` ]"
    r"(?:(?P<chapter>\w+)\.ipynb::)?(?P<name>[^`:\s]+)(?::(?P<format>[^`\n]*))?"
)
_MEDIA_TYPES = {"text": "text/plain", "md": "text/markdown", "figure": "image/png", "table": "text/markdown"}


def check_glued_names(chapters: Mapping[str, Chapter], glued: Mapping[str, Values]) -> None:
    """`glued` has each chapter's values."""
    mistakes = [
        f"notebooks/{name}.md:{number}: {problem}"
        for name, chapter in chapters.items()
        for number, line in enumerate(chapter.text.split("\n"), start=1)
        for use in _USE.finditer(line)
        # A name with braces is part of an f-string in a cell.
        if "{" not in use["name"] and (problem := _problem(use, use["chapter"] or name, glued))
    ]
    if mistakes:
        raise BuildError("\n".join(mistakes))


def _problem(use: re.Match[str], home: str, glued: Mapping[str, Values]) -> str | None:
    name, values = use["name"], glued.get(home, {})
    if name not in values:
        hint = "".join(f" Did you mean {near!r}?" for near in difflib.get_close_matches(name, values, n=1))
        return f"no cell of {home} glues {name!r}.{hint}"
    if _MEDIA_TYPES[use["kind"]] not in values[name]:
        return f"{name!r} is not glued in a form that glue:{use['kind']} can show."
    try:
        if use["kind"] == "text":
            as_text(values[name], use["format"] or "", {})
    except ValueError:
        return f"{name!r} is {values[name]['text/plain']}, which does not take the format {use['format']!r}."
    return None
