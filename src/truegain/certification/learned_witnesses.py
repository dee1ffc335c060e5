"""Witness regions learned from any score, on splits that are kept apart (Singh 2026, appendix I).

Each stage takes one split and returns the only object that can start the next:

    family = design_regions(design, learn_score, classes=[0, 1])
    witnesses = family.select(selection)
    certificate = witnesses.certify(calibration, incumbent=old, candidate=new, epsilon=0.02)

Scores and policies are called with histories alone, and a record that an earlier stage saw is refused. A
record under a new id, or a model trained elsewhere on the calibration records, goes undetected and voids the
guarantee. Records must be independent, and a score must treat each history by itself. Selection looks at
rates alone, so with few records pass larger `quantiles`. A learned region favours histories where the noise
departs from the assumed channel: set `epsilon` with that in mind.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from truegain.certification.certificate import Certificate
from truegain.certification.certify import certify_table
from truegain.certification.table import CountTable, Floats, Mask
from truegain.certification.tabulation import tabulate, tabulate_slices
from truegain.core.checks import check_fraction, check_whole
from truegain.core.labels import read_complete_column
from truegain.core.wording import listed

Score = Callable[[Any], Any]
"""Histories in; a row per history and a column per class out. Low means "seldom reported as this class"."""

Policy = Callable[[Any], Any]
"""Histories in, one label per history out."""

QUANTILES = (0.1, 0.2, 0.3, 0.4, 0.5)


@dataclass(frozen=True, eq=False, repr=False)
class Split:
    """Records set aside for one stage. `histories` is anything with a length that the score understands.

    `ids` names each record uniquely across all splits. Reuse is detected by id, because two independent
    records may well have equal histories.
    """

    histories: Any
    report: Any
    ids: Any
    _id_set: frozenset[Hashable] = field(init=False)

    def __post_init__(self) -> None:
        report, ids = read_complete_column(self.report, "report"), read_complete_column(self.ids, "ids")
        if not len(self.histories) == len(report.codes) == len(ids.codes):
            raise ValueError(
                "histories, report and ids must have the same length, "
                f"got {len(self.histories)}, {len(report.codes)} and {len(ids.codes)}"
            )
        id_set = frozenset(ids.labels[code] for code in ids.codes.tolist())
        if len(id_set) < len(ids.codes):
            raise ValueError(f"ids must be distinct, but {len(ids.codes) - len(id_set):,} are repeats")
        object.__setattr__(self, "_id_set", id_set)

    def __len__(self) -> int:
        return len(self._id_set)


def split_records(
    histories: Any, report: Any, *, design: int, selection: int, rng: np.random.Generator | int
) -> tuple[Split, Split, Split]:
    """Deal rows at random into design and selection splits of these sizes, and the rest into calibration.

    Histories and reports become NumPy arrays, and each record's id is its row number.
    """
    reports = len(read_complete_column(report, "report").codes)
    rows, labels = np.asarray(histories), np.asarray(report)
    if len(rows) != reports:
        raise ValueError(f"histories has {len(rows)} rows but report has {reports}")
    ends = np.cumsum([check_whole(design, "design", least=1), check_whole(selection, "selection", least=1)])
    if ends[-1] >= len(rows):
        raise ValueError(
            f"design and selection take {ends[-1]:,} of {len(rows):,} rows, leaving no calibration"
        )
    first, second, third = (
        Split(rows[ids], labels[ids], ids)
        for ids in np.split(np.random.default_rng(rng).permutation(len(rows)), ends)
    )
    return first, second, third


@dataclass(frozen=True, eq=False)
class RegionFamily:
    """The regions {score[:, k] <= thresholds[k, j]} on offer for each class k. Made by `design_regions`."""

    score: Score
    classes: tuple[Hashable, ...]
    thresholds: Floats
    _seen: frozenset[Hashable] = field(repr=False)

    def select(self, selection: Split) -> "LearnedWitnesses":
        """Keep, for each class, the region that reports it least often. A tie goes to the larger region."""
        _require_fresh(selection, self._seen, "selection")
        if not len(selection):
            raise ValueError("selection has no records")
        scores = _evaluate(self.score, selection.histories, len(self.classes))
        inside = scores[:, :, None] <= self.thresholds
        hits = (inside & _reported(selection, self.classes, "selection")[:, :, None]).sum(axis=0)
        sizes = inside.sum(axis=0)
        rates = np.divide(hits, sizes, out=np.ones(sizes.shape), where=sizes > 0)
        chosen = rates.shape[1] - 1 - rates[:, ::-1].argmin(axis=1)
        return LearnedWitnesses(self, tuple(chosen.tolist()), _frozen(rates), self._seen | selection._id_set)


@dataclass(frozen=True, eq=False)
class LearnedWitnesses:
    """One locked region per class. Made by `RegionFamily.select`.

    `selection_rates[k, j]` is how often region j reported class k in the selection split; 1 if it was empty.
    """

    family: RegionFamily
    chosen: tuple[int, ...]
    selection_rates: Floats
    _seen: frozenset[Hashable] = field(repr=False)

    @property
    def thresholds(self) -> Floats:
        """The chosen threshold of each class."""
        return self.family.thresholds[np.arange(len(self.chosen)), self.chosen]

    def masks(self, histories: Any) -> dict[Hashable, Mask]:
        """Which histories witness each class, in the form that `witnesses=` takes."""
        inside = _evaluate(self.family.score, histories, len(self.chosen)) <= self.thresholds
        return dict(zip(self.family.classes, inside.T, strict=True))

    def tabulate(self, calibration: Split, *, incumbent: Policy, candidate: Policy) -> CountTable:
        """Count fresh calibration records. Neither policy may have been fitted to them."""
        _require_fresh(calibration, self._seen, "calibration")
        for name, policy in (("incumbent", incumbent), ("candidate", candidate)):
            if not callable(policy):
                raise ValueError(f"{name} must be a function of the histories, got {type(policy).__name__}")
        histories = calibration.histories
        return tabulate_slices(
            incumbent(histories),
            candidate(histories),
            calibration.report,
            witnesses=self.masks(histories),
            classes=self.family.classes,
            exact=True,
        )[0]

    def certify(
        self,
        calibration: Split,
        *,
        incumbent: Policy,
        candidate: Policy,
        alpha: float = 0.05,
        epsilon: float | None = None,
        method: str = "betting",
        allow: str | Sequence[str] = (),
    ) -> Certificate:
        """Certify on fresh calibration records. The options are those of `truegain.certify`."""
        table = self.tabulate(calibration, incumbent=incumbent, candidate=candidate)
        return certify_table(table, alpha=alpha, epsilon=epsilon, method=method, allow=allow)


def design_regions(
    design: Split,
    learn_score: Callable[[Any, Any], Score],
    *,
    classes: Sequence[Hashable],
    quantiles: Sequence[float] = QUANTILES,
) -> RegionFamily:
    """Fit a score by `learn_score(histories, report)`, and cut it at its quantiles on the design split.

    The score's columns follow the order of `classes`. It must treat each history by itself. For a score
    that is already trained, pass `lambda histories, report: score`.
    """
    _require_fresh(design, frozenset(), "design")
    if not len(design):
        raise ValueError("design has no records")
    levels = sorted(check_fraction(quantile, "quantiles") for quantile in quantiles)
    if not levels:
        raise ValueError("quantiles must hold at least one level")
    labels = tabulate([], [], [], classes=classes).classes
    _reported(design, labels, "design")
    score = learn_score(design.histories, design.report)
    if not callable(score):
        raise ValueError(f"learn_score must return a function of the histories, got {type(score).__name__}")
    thresholds = np.quantile(_evaluate(score, design.histories, len(labels)), levels, axis=0).T
    return RegionFamily(score, labels, _frozen(thresholds), design._id_set)


def _require_fresh(split: Split, seen: frozenset[Hashable], name: str) -> None:
    if not isinstance(split, Split):
        raise ValueError(f"{name} must be a Split, got {type(split).__name__}")
    if reused := split._id_set & seen:
        raise ValueError(f"{name} reuses {len(reused):,} of the records that an earlier stage saw")


def _evaluate(score: Score, histories: Any, classes: int) -> Floats:
    scores = np.asarray(score(histories), dtype=float)
    if scores.shape != (len(histories), classes):
        raise ValueError(
            f"score must give one row per history and one column per class, {(len(histories), classes)}, "
            f"got shape {scores.shape}"
        )
    if not np.isfinite(scores).all():
        raise ValueError("score gave a missing or infinite value")
    return scores


def _reported(split: Split, classes: tuple[Hashable, ...], name: str) -> Mask:
    """`reported[i, k]`: whether record i reports class k."""
    report = read_complete_column(split.report, "report")
    used, positions = np.unique(report.codes, return_inverse=True)
    labels = [report.labels[code] for code in used]
    if outside := [label for label in labels if label not in classes]:
        raise ValueError(f"{name} reports labels outside classes {listed(classes)}: {listed(outside)}")
    return np.array([[label == known for known in classes] for label in labels])[positions]


def _frozen(values: Floats) -> Floats:
    values.flags.writeable = False
    return values
