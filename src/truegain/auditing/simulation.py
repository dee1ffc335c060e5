"""Many audits at once, on pools drawn from a known population. The code that bets is the real audit's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from truegain.auditing.betting import BETTER, WORSE, Bettors
from truegain.auditing.sampling import Flags, Floats, Opinions, draw_stage, read_opinions
from truegain.auditing.strategy import STRATEGIES, Strategy, newest

_ITEMS_AT_ONCE = 1_500_000  # bounds memory at about 200 MB for one judge


@dataclass(frozen=True)
class Population:
    """A law of items, as a table with one row for each kind of item.

    Attributes:
        incumbent: The judges' scores of the incumbent, shaped (rows, judges).
        candidate: Those of the candidate.
        difference: The candidate's true grade minus the incumbent's, within [-1, 1].
        probability: The chance of each row; equal if None.
        identical: Rows whose answers are known to be the same.
    """

    incumbent: Floats
    candidate: Floats
    difference: Floats
    probability: Floats | None = None
    identical: Flags | None = None

    @property
    def gain(self) -> float:
        """The true mean difference."""
        return float(np.average(self.difference, weights=self.probability))

    def draw(self, shape: int | tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
        """Return the rows of independently drawn items."""
        return rng.choice(len(self.difference), shape, p=self.probability)

    def at(self, rows: np.ndarray) -> tuple[Floats, Floats, Floats, Flags]:
        """Return both systems' scores, judge first, the differences, and where the answers differ."""
        differs = np.ones(rows.shape, bool) if self.identical is None else ~self.identical[rows]
        old, new = (scores.T.take(rows, axis=1) for scores in (self.incumbent, self.candidate))
        return old, new, self.difference[rows], differs

    def opinions(self, rows: np.ndarray, strategy: Strategy) -> Opinions:
        """Return what the judges say of the pools whose rows are given, shaped (run, item)."""
        old, new, _, differs = self.at(rows)
        return read_opinions(old, new, differs, strategy)


@dataclass(frozen=True)
class SimulatedAudits:
    """One entry for each run: its verdict, the labels that it used one at a time, and its interval."""

    better: Flags
    worse: Flags
    labels: Floats
    low: Floats
    high: Floats


def simulate_audits(
    population: Population | Sequence[Population],
    *,
    items: int,
    budget: int | Sequence[int] | None,
    runs: int,
    alpha: float = 0.05,
    margin: float = 0.0,
    extensions: int = 0,
    strategy: Strategy | None = None,
    rng: int | np.random.Generator = 0,
) -> SimulatedAudits:
    """Audit `runs` fresh pools of `items` items, doubling the budget of undecided ones `extensions` times.

    Several populations, each with its own budget if need be, are faster together. The results are then shaped
    (population, run).
    """
    generator = np.random.default_rng(rng)
    strategy = strategy or STRATEGIES[newest(capped=budget is not None)]
    laws = [population] if isinstance(population, Population) else population
    owners, parts = np.repeat(np.arange(len(laws)), runs), []
    for part in np.array_split(owners, min(len(owners), -(-len(owners) * items // _ITEMS_AT_ONCE))):
        pools = [
            law.at(law.draw((count, items), generator))
            for law, count in zip(laws, np.bincount(part, minlength=len(laws)), strict=True)
        ]
        old, new, differences, differs = (np.concatenate(each, axis=-2) for each in zip(*pools, strict=True))
        draws, opinions = generator.random(differs.shape), read_opinions(old, new, differs, strategy)
        budgets = None if budget is None else np.broadcast_to(budget, len(laws))[part]
        won, bounds = np.zeros((2, len(part)), bool), np.full((2, len(part)), -1.0)
        labelled = np.zeros(differs.shape, bool)
        for stage in range(extensions + 1):
            schedule = draw_stage(opinions, draws, budgets, stage, strategy)
            bettors = Bettors(opinions, schedule, alpha * strategy.share(stage), margin, strategy)
            undecided = ~won.any(axis=0)
            while len(live := np.flatnonzero(undecided & ~bettors.stopped)):
                bettors.play(live, differences.take(bettors.round_ends(live)))
            won |= bettors.shortfall < 0
            bounds = np.maximum(bounds, bettors.bounds)
            labelled |= schedule.asked & (np.arange(items) < bettors.position[:, None])
        high = -bounds[WORSE]
        low = np.minimum(bounds[BETTER], high)
        parts.append((won[BETTER] & ~won[WORSE], won[WORSE], labelled.sum(axis=1, dtype=float), low, high))
    shape = (runs,) if isinstance(population, Population) else (len(laws), runs)
    return SimulatedAudits(*(np.concatenate(each).reshape(shape) for each in zip(*parts, strict=True)))


def size_for_power(
    power_at: Callable[[int], float], *, start: float, most: int, power: float, alpha: float, steps: int = 4
) -> int:
    """Find the size at which a simulated test has a given power, or `most` if none has.

    Each step rescales the size as a normal test would need, and later steps are averaged to damp simulation
    noise. Where power rises much faster than that, the search falls back on bisection.
    """
    critical = ndtri(1 - alpha)
    wanted = max(critical + ndtri(power), 0.1)
    size, close = float(start), 0
    too_small, too_large = 0.0, np.inf
    for _ in range(3 * steps):
        size = min(max(size, 2), most)
        reached = max(critical + ndtri(np.clip(power_at(round(size)), 0.01, 0.999)), wanted / 2)
        if size == most and reached < wanted:
            break
        if abs(reached / wanted - 1) < 0.2:
            close += 1
        elif reached < wanted:
            too_small = size
        else:
            too_large = size
        size *= (wanted / reached) ** (2 / close if close else 1.6)
        if too_small and too_large < np.inf and not 1.1 * too_small < size < too_large / 1.1:
            size = np.sqrt(too_small * too_large)
        if close == steps - 1:
            break
    return int(min(max(np.ceil(size), 2), most))
