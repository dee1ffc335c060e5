"""Evaluation cells, whose coordinates give a score its meaning, and the plans that must fit their budgets."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from fractions import Fraction


@dataclass(frozen=True, kw_only=True)
class EvaluationCell:
    """One named evaluation experiment. Every coordinate but the budget is a name that includes a version."""

    artifact: str
    task_law: str
    protocol: str
    budget: float
    seed_kernel: str
    evaluator: str
    sampling_unit: str

    def __post_init__(self) -> None:
        for coordinate, value in vars(self).items():
            if coordinate != "budget" and not (isinstance(value, str) and value.strip()):
                raise ValueError(f"{coordinate} must be named by non-empty text; got {value!r}")
        if not (isinstance(self.budget, int | float) and 0 <= self.budget < math.inf):
            raise ValueError(f"budget must be a finite nonnegative number; got {self.budget!r}")


COORDINATES = tuple(field.name for field in fields(EvaluationCell))


@dataclass(frozen=True)
class CellComparison:
    """Two cells that differ in exactly the coordinates listed in `changed`."""

    incumbent: EvaluationCell
    candidate: EvaluationCell
    changed: tuple[str, ...]

    def __post_init__(self) -> None:
        unknown = [name for name in self.changed if name not in COORDINATES]
        if unknown:
            raise ValueError(f"changed names {unknown}; the coordinates are {', '.join(COORDINATES)}")
        differing = [n for n in COORDINATES if getattr(self.incumbent, n) != getattr(self.candidate, n)]
        undeclared = [self._describe(name) for name in differing if name not in self.changed]
        if undeclared:
            raise ValueError(f"undeclared change: {'; '.join(undeclared)}")
        same = [name for name in self.changed if name not in differing]
        if same:
            raise ValueError(f"changed names {same}, but the cells agree there")

    @property
    def confounders(self) -> tuple[str, ...]:
        """The changed coordinates, other than the artifact, that could explain a gain."""
        return tuple(name for name in self.changed if name != "artifact")

    def __str__(self) -> str:
        if not self.changed:
            return "The cells are identical."
        changes = f"Changed: {'; '.join(map(self._describe, self.changed))}."
        if self.confounders:
            return f"{changes} A gain cannot be credited to the artifact alone."
        return f"{changes} Every other coordinate is shared."

    def _describe(self, name: str) -> str:
        return f"{name} from {getattr(self.incumbent, name)!r} to {getattr(self.candidate, name)!r}"


def compare_cells(
    incumbent: EvaluationCell, candidate: EvaluationCell, *, changed: Iterable[str] = ("artifact",)
) -> CellComparison:
    """Pair two cells, refusing any difference that `changed` does not declare."""
    names = [changed] if isinstance(changed, str) else changed
    return CellComparison(incumbent, candidate, tuple(dict.fromkeys(names)))


@dataclass(frozen=True, init=False)
class Plan:
    """Disjoint named stages with their costs.

    Costs add as the decimals that were written, so stages of 0.1 and 0.2 fit a budget of 0.3.
    """

    stages: tuple[tuple[str, float], ...]

    def __init__(self, stages: Mapping[str, float]) -> None:
        costs = {name: _as_cost(f"the cost of stage {name!r}", cost) for name, cost in dict(stages).items()}
        object.__setattr__(self, "stages", tuple(costs.items()))

    @property
    def cost(self) -> float:
        return float(self._exact_cost())

    def slack(self, budget: float) -> float:
        """What is left of the budget; negative when the plan overspends."""
        return float(Fraction(repr(_as_cost("budget", budget))) - self._exact_cost())

    def fits(self, budget: float) -> bool:
        return self.slack(budget) >= 0

    def append(self, stage: str, cost: float) -> "Plan":
        if stage in dict(self.stages):
            raise ValueError(f"stage {stage!r} is already in the plan; stages must be disjoint")
        return Plan({**dict(self.stages), stage: cost})

    def _exact_cost(self) -> Fraction:
        return sum((Fraction(repr(cost)) for _, cost in self.stages), Fraction(0))


def _as_cost(name: str, cost: float) -> float:
    if not 0 <= cost < math.inf:
        raise ValueError(f"{name} must be finite and nonnegative; got {cost}")
    return float(cost)
