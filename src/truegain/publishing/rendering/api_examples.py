"""Making each docstring's example one block that prints the same when pasted and as a script."""

import ast
import doctest
import re
from collections.abc import Iterator
from typing import Any

import truegain

_PROMPT = ">>> "


def complete_example(app: Any, what: str, name: str, obj: Any, options: Any, lines: list[str]) -> None:
    """Put the imports first, and turn the text between an example's parts into comments."""
    parts = doctest.DocTestParser().parse("\n".join(lines))[1:-1]
    examples = [part for part in parts if isinstance(part, doctest.Example)]
    if not examples:
        return
    first, last = examples[0], examples[-1]
    owner = name.rpartition(".")[0] if what in ("method", "property", "attribute") else name
    block = _imports(owner, "".join(example.source for example in examples))
    for part in parts:
        if isinstance(part, doctest.Example):
            block += _prompted(part)
        else:
            block += [
                f"{_PROMPT}# {line.strip().replace('`', '')}" for line in part.split("\n") if line.strip()
            ]
    end = last.lineno + 1
    while end < len(lines) and lines[end].strip():
        end += 1
    indent = lines[first.lineno].partition(_PROMPT)[0]
    lines[first.lineno : end] = [indent + line for line in block]


def _prompted(example: doctest.Example) -> Iterator[str]:
    source, shown = example.source.rstrip(), example.want
    match ast.parse(source).body:
        case [ast.Expr(value=ast.Call(func=ast.Name(id="print")))]:
            pass
        # Only the prompt echoes a value.
        case [ast.Expr(value=value)] if shown:
            expression = ast.get_source_segment(source, value) or source
            source = source.replace(expression, f"print({expression})", 1)
            if isinstance(value, ast.Tuple) and not expression.startswith("("):
                source = source.replace(expression, f"({expression})", 1)
            elif re.fullmatch(r"'[^'\\]*'\n", shown):
                shown = shown[1:-2]
        # At the prompt, only an empty line ends a block.
        case [statement] if hasattr(statement, "body") or isinstance(statement, ast.Match):
            source += "\n"
    for number, line in enumerate(source.split("\n")):
        yield f"{'... ' if number else _PROMPT}{line}".rstrip()
    yield from shown.splitlines()


def _imports(documented: str, code: str) -> list[str]:
    module, _, own_name = documented.rpartition(".")
    homes = {**dict.fromkeys(dir(truegain), "truegain"), own_name: module}
    missing = [
        name
        for name in sorted(homes)
        if re.search(rf"(?<![\w.]){name}[(.]", code)
        and not re.search(rf"import .*\b{name}\b|^{name} = (?!{name}\()", code, flags=re.M)
    ]
    return [
        f"{_PROMPT}from {home} import {', '.join(name for name in missing if homes[name] == home)}"
        for home in sorted({homes[name] for name in missing})
    ]
