"""`truegain compare`: the matched comparison of systems whose scores are taken as true."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from truegain.comparison.candidates import CandidateComparisons, compare_all
from truegain.comparison.gain_bounds import Design, Method
from truegain.comparison.matched import compare_sides
from truegain.comparison.pairing import Pool, Side
from truegain.comparison.result import MatchedComparison
from truegain.core.codes import number_ids
from truegain.core.gate import Blocker, checked_codes
from truegain.core.results import Result, Verdict, json_value
from truegain.core.settings import setting
from truegain.core.summary import Summary
from truegain.core.wording import listed, named
from truegain.reading.files import is_path, several
from truegain.reading.items import Items, read_items
from truegain.reading.runs import Cells, Doubt, Mask, choose


@dataclass(frozen=True)
class FileComparison(Result):
    """A comparison, with how its files were read. It is true only if the candidate may ship.

    Attributes:
        comparisons: Each candidate against the incumbent.
        required: The candidate that decides, or None if there are several and all must pass.
        items: What was read.
        notes: What was noticed, and cannot overturn the verdict.
    """

    comparisons: CandidateComparisons
    required: str | None
    items: Items
    notes: tuple[str, ...]

    @property
    def deciding(self) -> CandidateComparisons | MatchedComparison:
        return self.comparisons if self.required is None else self.comparisons.candidates[self.required]

    @property
    def verdict(self) -> Verdict:
        return self.deciding.verdict

    def summary(self) -> Summary:
        """The result in words."""
        summary = self.deciding.summary()
        if self.required is not None and len(self.items.systems) > 2:
            tables = [self.comparisons.summary().tables[0], *summary.tables]
            summary = replace(
                summary, tables=tables, actions=(f"Ship {named(self.required)}", summary.actions[1])
            )
        elif self.required is None and summary.next_step:
            summary = replace(
                summary, next_step=f"{summary.next_step} Name it with {setting('require', 'NAME')}."
            )
        return replace(
            summary,
            facts=[*summary.facts, ("Scores", _meaning(self.items))],
            notes=[*self.notes, *summary.notes],
            source=", ".join(dict.fromkeys(account.file for account in self.items.accounts)),
            gate=self.gate,
        )

    def to_dict(self) -> dict[str, Any]:
        """The comparison's fields as JSON values, with an account of every run."""
        fields = (self.comparisons if len(self.items.systems) > 2 else self.deciding).to_dict()
        names = "accepted", "verdict", "blockers", "required", "notes"
        fields |= {name: json_value(getattr(self, name)) for name in names}
        return fields | {"score": self.items.judges[0], "accounts": json_value(self.items.accounts)}


def compare_files(
    files: Any,
    *,
    alpha: float = 0.05,
    margin: float = 0.0,
    method: Method = "betting",
    require: str | None = None,
    allow: str | Iterable[str] = (),
    **settings: Any,
) -> FileComparison:
    """Compare systems by the scores in their logs, tables or data frames. This is ``truegain compare``.

    Args:
        files: One for each system with the incumbent's first, as a list or by name; or one with them all.
        alpha: The largest probability that an interval misses its gain, half on each side.
        margin: Accept a candidate that is less than this much worse, in score units.
        method: ``"exact"`` is McNemar's test, for one right-or-wrong score per item.
        require: Of several candidates, the one that must pass. Choose it before you look.
        allow: The codes of the blockers that you accept.
        **settings: How to read the files, as for `truegain.reading.read_items`.

    Returns:
        A ``FileComparison``. Its ``deciding`` result has the gain and its interval.
    """
    allow = checked_codes(allow)
    if settings.get("candidate") and settings.get("incumbent") is None:
        # With a file for each system, this can only mean the one that must pass.
        require, *others = np.atleast_1d(settings.pop("candidate")).tolist()
        if others or not isinstance(files, list | tuple | dict) or len(files) < 2:
            raise ValueError(f"{setting('incumbent')} and {setting('candidate')} go together")
    for option in ("score", "report"):
        if np.size(settings.get(option) or ()) > 1:
            raise ValueError(f"compare takes one {setting(option)}. `truegain audit start` takes several")
    items = read_items(files, **settings)
    names, paths = items.systems[1:], [str(file) for file in several(files)[1:] if is_path(file)]
    if require not in names and str(require) in paths and len(paths) == len(names):
        require = names[paths.index(str(require))]
    if require is not None or len(names) == 1:
        require = choose("the comparison", "candidate", names, require, "require")

    clusters = None if items.clusters is None else number_ids(items.clusters)[0]
    pool = Pool(cast(Cells, items.lazy_ids), clusters, items.slices)
    # Several preferences are one judge's in both orders, whose mean is free of its taste for a side.
    pairs = zip(items.systems, items.runs, strict=True)
    sides = [Side(name, runs.items, runs.scores.mean(axis=1), len(pool.ids)) for name, runs in pairs]
    design = Design(alpha, items.score_range, margin, method, items.higher_is_better)
    family = compare_all(pool, sides, design)
    tests = [
        _Retest(replace(pool, by={}), sides[0], side, design, family.candidates[side.name])
        for side in sides[1:]
        if require in (None, side.name)
    ]
    blockers = list(_that_matter(items, tests))
    harmless = [
        f"{each.message} The verdict does not rest on this."
        for each in items.blockers
        if each not in blockers
    ]
    family = family.with_blockers(blockers, allow=allow)
    result = FileComparison(family, require, items, (*items.notes, *harmless))
    return replace(result, blockers=result.deciding.blockers)


@dataclass(frozen=True)
class _Retest:
    """One candidate's comparison, with what it takes to work it out another way."""

    pool: Pool
    incumbent: Side
    candidate: Side
    design: Design
    result: MatchedComparison

    def stands(self, distrusted: Mask, doubt: Doubt) -> bool:
        """Whether the verdict holds with these items wholly against it, and in the doubt's clusters."""
        if self.result.verdict == "undecided":
            return True
        design, pool = replace(self.design, alpha=self.result.alpha), self.pool
        if doubt.clusters is not None:
            design, pool = replace(design, method="betting"), replace(pool, clusters=doubt.clusters)
        ends = design.score_range[:: design.sign * (1 if self.result.verdict == "worse" else -1)]
        a, b = (
            replace(side, scores=np.where(distrusted[side.items], end, side.scores))
            for side, end in zip((self.incumbent, self.candidate), ends, strict=True)
        )
        return compare_sides(pool, a, b, design).verdict == self.result.verdict


def _that_matter(items: Items, tests: Sequence[_Retest]) -> Iterator[Blocker]:
    """Doubts that are harmless one by one may overturn a verdict together, so their items are pooled."""
    distrusted = np.zeros(len(items.lazy_ids), bool)
    for doubt in items.doubts.values():
        distrusted |= False if doubt.items is None else doubt.items
    items_matter = bool(distrusted.any()) and not all(test.stands(distrusted, Doubt()) for test in tests)
    for blocker in items.blockers:
        if blocker.code == "judge-only":
            matters = any(test.result.verdict == "better" for test in tests)
        elif (way := items.doubts.get(blocker)) is None:
            matters = True
        elif way.clusters is None:
            matters = items_matter
        else:
            matters = not all(test.stands(distrusted & (not items_matter), way) for test in tests)
        if matters:
            yield blocker


def _meaning(items: Items) -> str:
    judges, (low, high) = listed(items.judges), items.score_range
    better = "higher" if items.higher_is_better else "lower"
    return {
        "grades": f"{judges}, from {low:g} to {high:g}; {better} is better",
        "classes": f"1 where the answer agrees with {judges}, otherwise 0",
        "preferences": f"1 for a win by {judges}, 0.5 for a tie and 0 for a loss",
    }[items.kind]
