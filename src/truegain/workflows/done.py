"""What a workflow hands back when it gives no verdict, and the blockers that stop it from starting."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from truegain.core.gate import Blocker, allowing
from truegain.core.settings import setting
from truegain.core.summary import Summary

JSON_VERSION = 1


@dataclass(frozen=True, repr=False)
class Done:
    """It prints as its command does, and `done["rows"]` is that field of the command's JSON.

    `status` is the exit status: 1 if there was nothing to give.
    """

    words: Summary
    fields: Mapping[str, Any]
    status: int = 0

    def summary(self) -> Summary:
        return self.words

    def to_dict(self) -> dict[str, Any]:
        return {"version": JSON_VERSION, **self.fields, "notes": list(self.words.notes)}

    def to_html(self) -> str:
        return self.words.render("html")

    def __getitem__(self, name: str) -> Any:
        return self.to_dict()[name]

    def __repr__(self) -> str:
        return str(self.words)


def allowed_or_refused(
    blockers: Iterable[Blocker], allow: str | Iterable[str], refusal: str
) -> list[Blocker]:
    """The blockers, if all are allowed. Nobody should be paid to label for a verdict that cannot ship."""
    marked = list(allowing(blockers, allow))
    if standing := [blocker for blocker in marked if not blocker.allowed]:
        doubts = (
            f"{each.message} To go ahead anyway, add {setting('allow', each.code)}" for each in standing
        )
        raise ValueError(f"{refusal}, as its verdict could not be trusted. {'. '.join(doubts)}")
    return marked
