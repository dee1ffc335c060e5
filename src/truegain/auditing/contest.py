"""What an audit asks of each way of weighing grades. Items are known by their rows."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence

from truegain.auditing.grades import GradeBook
from truegain.auditing.sampling import Bounds, Flags, Floats, Indices
from truegain.core.results import Verdict
from truegain.core.settings import setting


class Contest(ABC):
    """It asks for the grades of some `systems`, on at most `budget` items, and reads them in the `book`."""

    systems: Sequence[int]

    def __init__(self, book: GradeBook, budget: int | None):
        self.book, self.budget = book, budget
        self.handed_out: dict[int, None] = {}

    @property
    @abstractmethod
    def reason(self) -> str:
        """Why it has or has not finished."""

    @property
    def finished(self) -> bool:
        """Whether no more labels are wanted."""
        return self.reason != "labels wanted"

    @property
    def may_go_on(self) -> bool:
        """Whether a larger budget would be put to use."""
        return True

    @abstractmethod
    def next_rows(self, n: int, skip: Collection[int] = ()) -> list[int]:
        """Return the first rows that need a grade, apart from those in `skip`."""

    @abstractmethod
    def wants(self, row: int) -> bool:
        """Return whether a grade on this row is still of use."""

    @abstractmethod
    def notice(self, row: int) -> None:
        """Take in what the book now says of a row."""

    def in_order(self, rows: list[int]) -> list[int]:
        """Put rows that several contests want in the order in which to ask them."""
        return rows

    def extend(self, budget: int) -> None:
        """Raise the budget."""
        self.budget = budget

    def go_on(self) -> None:
        """Want every remaining grade, as far as the budget allows."""
        raise ValueError(f"only an audit with {setting('scope', 'set')} can go on after its verdict")


class Duel(Contest):
    """One candidate against system 0. Gains are in widths of the range of grades.

    Attributes:
        rows: The rows that count, one for each independent item.
    """

    def __init__(self, book: GradeBook, candidate: int, rows: Indices, budget: int | None = None):
        super().__init__(book, budget)
        self.candidate, self.systems, self.rows = candidate, (0, candidate), rows

    @property
    @abstractmethod
    def verdict(self) -> Verdict:
        """The finding so far."""

    @property
    @abstractmethod
    def bounds(self) -> Bounds:
        """The interval for the gain."""

    @abstractmethod
    def answers(self) -> tuple[Indices, Floats]:
        """Return the graded rows that were drawn, and weights that undo their unequal chances."""

    @abstractmethod
    def estimate(self) -> tuple[float | None, int | None]:
        """Return the best guess at the gain, and roughly how many labels the judges saved."""

    @abstractmethod
    def bounds_within(self, members: Flags, alpha: float) -> Bounds:
        """Bound the gain on the rows that are flagged, each end at level `alpha`."""

    def counted_rows(self) -> Indices:
        """Return the graded rows that the finding may rest on."""
        return self.answers()[0]

    def next_budget(self) -> int | None:
        """Return a larger budget that could bring a verdict, if there is one."""
        return None

    def own_scores(self) -> dict[int, Bounds]:
        """Return bounds on each system's own mean grade, in [0, 1], where the method gives them."""
        return {}
