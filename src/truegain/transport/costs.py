"""The additive cost of an evaluation plan, and whether it fits a budget."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction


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
