"""What an audit asks of each way of weighing one candidate against the incumbent, or against a bar."""

from abc import ABC, abstractmethod
from collections.abc import Collection

from truegain.auditing.betting import Indices
from truegain.auditing.grades import Bounds, GradeBook
from truegain.auditing.sampling import Flags, Floats
from truegain.core.results import Verdict


class Contest(ABC):
    """Items are known by their rows, and gains are in widths of the range of grades.

    Attributes:
        rows: The rows that count, one for each independent item.
        budget: The most items to check, if there is a limit.
    """

    rows: Indices
    budget: int | None = None

    def __init__(self, book: GradeBook, candidate: int):
        self.book, self.candidate = book, candidate

    @property
    @abstractmethod
    def verdict(self) -> Verdict:
        """The finding so far."""

    @property
    @abstractmethod
    def finished(self) -> bool:
        """Whether no more labels are wanted."""

    @property
    @abstractmethod
    def reason(self) -> str:
        """Why it has or has not finished."""

    @property
    @abstractmethod
    def bounds(self) -> Bounds:
        """The interval for the gain."""

    @property
    def may_go_on(self) -> bool:
        """Whether a larger budget would be put to use."""
        return True

    @abstractmethod
    def next_rows(self, n: int, skip: Collection[int]) -> list[int]:
        """Return the first rows that need a grade, apart from those in `skip`."""

    @abstractmethod
    def wants(self, row: int) -> bool:
        """Return whether a grade on this row is still of use."""

    @abstractmethod
    def notice(self, row: int) -> None:
        """Take in what the book now says of a row."""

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

    def extend(self, budget: int) -> None:
        """Raise the budget."""
        self.budget = budget

    def own_scores(self) -> dict[int, Bounds]:
        """Return bounds on each system's own mean grade, in [0, 1], where the method gives them."""
        return {}
