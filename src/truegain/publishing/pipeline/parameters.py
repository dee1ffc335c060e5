"""Reading, checking and applying `name=value` settings. Papermill would only warn about a mistyped one."""

import ast
import copy
import re
import shlex
from typing import Any

from truegain.publishing.pipeline.chapter import BuildError, Chapter


def default_parameters(chapter: Chapter) -> dict[str, Any]:
    """The values in the chapter's cell tagged `parameters`."""
    defaults = {}
    for position, cell in enumerate(chapter.notebook.cells):
        if "parameters" not in cell.metadata.get("tags", []):
            continue
        try:
            statements = ast.parse(cell.source).body
        except SyntaxError as error:
            place = chapter.place(position, error.lineno or 1)
            raise BuildError(f"{place}: the parameters cell is not valid Python: {error.msg}.") from None
        for statement in statements:
            match statement:
                case ast.Assign(targets=[ast.Name(id=name)], value=value) if _is_literal(value):
                    defaults[name] = ast.literal_eval(value)
                case _:
                    raise BuildError(
                        f"{chapter.place(position, statement.lineno)}: the parameters cell may hold only "
                        f"`name = literal` lines, not `{ast.unparse(statement)}`."
                    )
    return defaults


def parse_settings(chapter: Chapter, settings: str) -> dict[str, Any]:
    """The parameters to which settings such as `alpha=0.01 sizes=[10,20]` give another value."""
    defaults = default_parameters(chapter)
    try:
        words = shlex.split(settings)
    except ValueError as error:
        raise BuildError(f"Cannot read the parameters {settings!r}: {error}.") from None
    values = {}
    for word in words:
        name, equals, text = word.partition("=")
        if not equals:
            raise BuildError(f"Write each parameter as name=value, without spaces; got {word!r}.")
        if name not in defaults:
            valid = ", ".join(f"{name}={value!r}" for name, value in defaults.items()) or "none"
            raise BuildError(
                f"Chapter {chapter.name} has no parameter {name!r}. Its parameters are: {valid}."
            )
        values[name] = _read_like(defaults[name], text, name)
    return {name: value for name, value in sorted(values.items()) if value != defaults[name]}


def with_parameters(chapter: Chapter, parameters: dict[str, Any]) -> Chapter:
    """The chapter with these values set at the end of its parameters cell, and a banner that says so."""
    if not parameters:
        return chapter
    changed = copy.deepcopy(chapter)
    assignments = [f"{name} = {value!r}" for name, value in parameters.items()]
    cell = next(cell for cell in changed.code_cells if "parameters" in cell.metadata.get("tags", []))
    cell.source = "\n".join([cell.source, "", "# Changed for this build", *assignments])
    banner = (
        "\n\n:::{admonition} Built with other parameters\n:class: warning\n\n"
        f"This page was executed with {', '.join(f'`{line}`' for line in assignments)}. "
        "Run `make book` to restore the defaults.\n:::\n"
    )
    opening = next(cell for cell in changed.notebook.cells if cell.cell_type == "markdown")
    opening.source = re.sub(r"^# .*", lambda title: title[0] + banner, opening.source, count=1, flags=re.M)
    return changed


def _is_literal(expression: str | ast.expr) -> bool:
    try:
        ast.literal_eval(expression)
    except (ValueError, SyntaxError):
        return False
    return True


def _read_like(default: Any, text: str, name: str) -> Any:
    """The text as a value of the default's type."""
    value: Any = ast.literal_eval(text) if _is_literal(text) else text
    match default, value:
        case str(), _:
            return value if isinstance(value, str) else text
        case list() | tuple(), list() | tuple():
            return type(default)(value)
    if default is None or type(value) is type(default):
        return value
    if {type(default), type(value)} == {int, float} and (isinstance(default, float) or value.is_integer()):
        return type(default)(value)
    raise BuildError(f"Parameter {name} needs a value of the same kind as {default!r}; got {text!r}.")
