"""What a workflow hands back when it writes or loads a file, and gives no verdict."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from truegain.core.summary import Summary


@dataclass(frozen=True, repr=False)
class Done:
    """It prints as its command does, and `done["rows"]` is that field of the command's JSON."""

    summary: Summary
    fields: Mapping[str, Any]

    def __getitem__(self, name: str) -> Any:
        return self.fields[name]

    def __repr__(self) -> str:
        return self.summary.render("text")
