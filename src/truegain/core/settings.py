"""How a message names the setting that would mend a fault: as a keyword argument, unless a caller chooses."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

Style = Callable[[str, Sequence[str]], str]


def _as_keyword(name: str, values: Sequence[str]) -> str:
    return f"{name}={values[0] if len(values) == 1 else list(values)!r}" if values else f"`{name}`"


_STYLE: ContextVar[Style] = ContextVar("style", default=_as_keyword)


def setting(name: str, *values: str) -> str:
    """A setting for a message, such as `empty='drop'`."""
    return _STYLE.get()(name, values)


@contextmanager
def settings_written_as(style: Style) -> Iterator[None]:
    token = _STYLE.set(style)
    try:
        yield
    finally:
        _STYLE.reset(token)
