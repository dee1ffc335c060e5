"""The control laws of Singh (2026, Appendix F), and the frozen protocol that lays them out in cells."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from truegain.certification.law import RecordLaw
from truegain.core.checks import check_fraction, check_level, check_whole
from truegain.identification.channel import Channel, Population
from truegain.identification.observed import ObservedLaw

KINDS = ("beneficial", "null", "harmful")
HISTORY_ACCURACY = 0.8


def lagged_signal(lag: int) -> float:
    """The signal of a report taken `lag` steps late: 0.8 at once, and a fifth less with each step."""
    return 0.8 * 0.8 ** check_whole(lag, "lag")


@dataclass(frozen=True)
class Control:
    """A uniform history on `classes` values, two fixed policies, a report channel and a sample size.

    `background` is the share of background reports that name class 0; the other classes split the rest.
    """

    kind: str
    classes: int
    signal: float
    background: float
    n: int
    lag: int | None = None

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise ValueError(f"kind must be one of {', '.join(KINDS)}, got {self.kind!r}")
        check_whole(self.classes, "classes", least=2)
        check_level(self.signal, "signal")
        check_fraction(self.background, "background")
        check_whole(self.n, "n", least=1)

    @property
    def name(self) -> str:
        """What tells this control from the others in its study, in seeds and in stored arrays."""
        strength = f"signal{self.signal}" if self.lag is None else f"lag{self.lag}"
        return f"{self.kind}-K{self.classes}-{strength}-background{self.background}-n{self.n}"

    @cached_property
    def population(self) -> Population:
        """The truth behind the reports. It scores the certificate and is never shown to it."""
        history = np.arange(self.classes)
        uniform = np.full(self.classes, 1 / self.classes)
        if self.kind == "null":
            return Population(uniform, np.tile(uniform, (self.classes, 1)), np.roll(history, -1), history)
        mistaken = (1 - HISTORY_ACCURACY) / (self.classes - 1)
        truth_law = np.where(np.eye(self.classes, dtype=bool), HISTORY_ACCURACY, mistaken)
        if self.kind == "harmful":
            return Population(uniform, truth_law, history, np.zeros_like(history))
        return Population(uniform, truth_law, np.where(history == self.classes - 1, 0, history), history)

    @property
    def channel(self) -> Channel:
        others = [(1 - self.background) / (self.classes - 1)] * (self.classes - 1)
        return Channel(self.signal, [self.background, *others])

    @cached_property
    def observed(self) -> ObservedLaw:
        return self.population.observe(self.channel)

    @cached_property
    def law(self) -> RecordLaw:
        """The law of the records. The witness region of class k is every history but k."""
        seen, regions = self.observed, ~np.eye(self.classes, dtype=bool)
        return RecordLaw(seen.history_mass, seen.report_law, seen.incumbent, seen.candidate, regions)

    @property
    def true_gain(self) -> float:
        return self.population.true_gain

    @property
    def identifiable(self) -> bool:
        """Whether every world that gives these reports has a positive gain; rounding is no evidence."""
        return self.observed.sharp_numerator > 1e-12


@dataclass(frozen=True)
class Protocol:
    """The paper's design. It does not say which null law the releases use; `release_*` is our choice."""

    alpha: float = 0.05
    repetitions: int = 100
    classes: tuple[int, ...] = (2, 3, 5)
    lags: tuple[int, ...] = (1, 3, 6)
    lag_sizes: tuple[int, ...] = (2_000, 8_000)
    lag_background: float = 0.75
    signals: tuple[float, ...] = (0.2, 0.4, 0.6, 0.8, 0.95)
    backgrounds: tuple[float, ...] = (0.25, 0.5, 0.75)
    grid_size: int = 32_000
    series: int = 200
    releases: int = 10
    release_classes: int = 3
    release_lag: int = 1
    release_size: int = 2_000

    def __post_init__(self) -> None:
        check_level(self.alpha)
        for name in ("repetitions", "grid_size", "series", "releases", "release_size"):
            check_whole(getattr(self, name), name, least=1)
        for name in ("classes", "lags", "lag_sizes", "signals", "backgrounds"):
            values = getattr(self, name)
            if not values or len(set(values)) < len(values):
                raise ValueError(f"{name} must hold at least one value and none twice, got {values}")

    def lag_cells(self) -> list[Control]:
        return [
            Control(kind, classes, lagged_signal(lag), self.lag_background, n, lag)
            for kind, classes, lag, n in product(KINDS, self.classes, self.lags, self.lag_sizes)
        ]

    def grid_cells(self) -> list[Control]:
        return [
            Control("beneficial", classes, signal, background, self.grid_size)
            for classes, signal, background in product(self.classes, self.signals, self.backgrounds)
        ]

    def release_cell(self) -> Control:
        signal = lagged_signal(self.release_lag)
        return Control(
            "null", self.release_classes, signal, self.lag_background, self.release_size, self.release_lag
        )
