"""An audit's items without their text, and the statistical procedure that its settings name."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from truegain.auditing import AuditFamily, Ranking
from truegain.evidence.audit_contents import Grade, Item, Settings


class Design:
    """Arrays indexed first by system, then by item. `earlier` holds the grades that existed, by row."""

    def __init__(self, settings: Settings, items: Iterable[Item]) -> None:
        self.settings, self.columns = settings, defaultdict[str, list[str]](list)
        self.earlier: dict[int, list[Grade | None]] = {}
        self.recalled: dict[int, list[int]] = {}
        self.ids: list[str] = []
        scores, alike, clusters, absent, crashed = [], [], [], [], []
        for row, item in enumerate(items):
            self.ids.append(item.id)
            scores.append(item.scores if settings.judges else [[None]] * len(item.answers))
            alike.append(item.first_alike())
            clusters.append(item.cluster)
            for name, value in item.columns.items():
                self.columns[name].append(value)
            if item.earlier:
                self.earlier[row] = item.earlier
            if item.recalled:
                self.recalled[row] = item.recalled
            if None in item.answers:
                absent += [(system, row) for system in item.absent]
                crashed += [
                    (s, row) for s, a in enumerate(item.answers) if a is None and s not in item.absent
                ]
        self.scores = np.array(scores, dtype=float).swapaxes(0, 1)
        self.alike = np.array(alike).T
        self.clusters = None if settings.cluster is None else np.array(clusters)
        self.absent, self.crashed = np.zeros((2, *self.alike.shape), bool)
        for flags, places in ((self.absent, absent), (self.crashed, crashed)):
            flags[tuple(np.array(places, int).reshape(-1, 2).T)] = True
        self.missing = self.absent.copy()
        if (
            settings.human_is_random
        ):  # A crash has no grade, so nothing shows that a sample kept those it drew.
            self.missing[-len(settings.candidates) :] |= self.crashed[-len(settings.candidates) :]
        if settings.ask == "better":  # Neither answer can be preferred without the other.
            self.missing |= self.missing.any(axis=0)
        # The statistics number a bar as system 0.
        self.shift = int(settings.bar is not None)

    def begin(self, *, version: int = 2, sliced: bool = False) -> AuditFamily | Ranking:
        """The audit before any new grade."""
        engine = self._engine(version, sliced)
        engine.mark_crashes(self.crashed)
        for row, systems in self.recalled.items():
            grades: dict[int, Any] = {system + self.shift: self.earlier[row][system] for system in systems}
            engine.record_grades(row, grades)
        return engine

    def _engine(self, version: int, sliced: bool) -> AuditFamily | Ranking:
        settings, names = self.settings, self.settings.candidates
        human, missing = self._human(version), self.missing

        def by_name(values: Any) -> dict[str, Any]:
            return dict(zip(names, values[-len(names) :], strict=True))

        def with_incumbent(values: Any) -> Any:
            return None if values is None else (values[0] if settings.bar is None else None, by_name(values))

        options: dict[str, Any] = {
            name: getattr(settings, name)
            for name in ("budget", "alpha", "tolerance", "score_range", "higher_is_better", "strategy")
        } | {"rng": settings.seed + settings.salt}
        if settings.best:
            options |= {"human": None if human is None else by_name(human), "missing": by_name(missing)}
            return Ranking(by_name(self.scores), answers=by_name(self.alike), **options)
        return AuditFamily(
            self.scores[0] if settings.bar is None else settings.bar,
            by_name(self.scores),
            scope=settings.scope,
            margin=settings.margin,
            human=with_incumbent(human),
            human_is_random=settings.human_is_random,
            missing=with_incumbent(missing if missing.any() else None),
            identical=by_name(self.alike == 0) if settings.bar is None else None,
            clusters=self.clusters,
            by=dict(self.columns.items()) if sliced else None,
            **options,
        )

    def _human(self, version: int) -> Any:
        """The earlier grades, and the worst for each crash, which nobody need be asked about."""
        crashed = self.crashed & ~self.missing & (version > 1 and self.settings.ask != "better")
        if not (self.earlier or crashed.any()):
            return None
        grades, given = np.full(self.alike.shape, np.nan, object), np.zeros_like(crashed)
        for row, earlier in self.earlier.items():
            for system, grade in enumerate(earlier):
                if grade is not None and system not in self.recalled.get(row, ()):
                    grades[system, row], given[system, row] = grade, True
        if self.settings.human_is_random:  # A crash outside the sample must not pass for a part of it.
            in_full = (given | crashed | self.missing.any(axis=0)).all(axis=1)
            crashed &= in_full[:, None] | given[~in_full].any(axis=0)
        grades[crashed] = self.settings.grades[0]
        return grades
