"""The gain on parts of the data, with intervals that hold all at once."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from truegain.core.gate import Blocker
from truegain.core.interval import Interval
from truegain.core.results import Verdict, verdict_of
from truegain.core.summary import Table
from truegain.core.wording import between, counted, listed

MOST_SLICES = 1000
_MOST_ROWS = 20


@dataclass(frozen=True)
class Slice:
    """The gain on one part of the data.

    Attributes:
        name: The value that the part's records share.
        n: The number of records behind the interval.
        interval: Bounds on the gain. Its ``confidence`` is that of all the parts' intervals together.
        verdict: ``"better"`` or ``"worse"`` if the interval excludes zero, or else ``"undecided"``.
    """

    name: Hashable
    n: int
    interval: Interval
    verdict: Verdict = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "verdict", verdict_of(self.interval.low > 0, self.interval.high))


def check_slice_count(count: int, column: str = "by") -> None:
    if count > MOST_SLICES:
        raise ValueError(
            f"{column} has {count:,} distinct values, and at most {MOST_SLICES:,} slices can be tested"
        )


def slice_table(
    title: str, slices: Sequence[Slice], *, part: str = "Slice", size: str = "Records", scale: float = 100
) -> Table:
    """A row for each slice that shows something, the losses first. The others take one sentence."""
    decided = [piece for piece in slices if piece.verdict != "undecided"]
    ranked = sorted(decided, key=lambda piece: (piece.verdict != "worse", -piece.n))
    shown = ranked[: max(_MOST_ROWS, sum(piece.verdict == "worse" for piece in slices))]
    caption = []
    if shown:
        confidence = 100 * (shown[0].interval.confidence or 0)
        caption.append(f"The intervals hold all together with {confidence:.10g}% confidence.")
    if len(shown) < len(decided):
        caption.append(f"Not listed: {len(decided) - len(shown):,} more shown better.")
    if undecided := [piece.name for piece in slices if piece.verdict == "undecided"]:
        caption.append(f"Nothing is shown for {listed(undecided)}, so a loss there is not ruled out.")
    rows = [
        (str(piece.name), f"{piece.n:,}", between(*piece.interval, scale=scale), piece.verdict)
        for piece in shown
    ]
    return Table(
        title, (part, size, "Gain, points" if scale == 100 else "Gain", "Finding"), rows, " ".join(caption)
    )


def slice_blockers(
    slices: Sequence[Slice], *, part: str = "slice", candidate: str = "The candidate", margin: float = 0.0
) -> list[Blocker]:
    """A blocker that names any slices shown worse by more than `margin`. It belongs beside a "better"."""
    worse = [piece.name for piece in slices if piece.interval.high < -margin]
    if not worse:
        return []
    subject = f"the {part}" if len(worse) == 1 else f"{counted(len(worse), part)}:"
    message = (
        f"{candidate} is shown worse{', by more than the margin,' if margin else ''} on {subject} "
        f"{listed(worse)}. Mend that, or decide that the overall gain is worth it."
    )
    return [Blocker("slice-worse", message)]
