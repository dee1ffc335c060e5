"""What an audit file has found so far."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from truegain.auditing import AuditFamily, AuditResult, RankingResult
from truegain.core.gate import Blocker, Gate, allowing, checked_codes
from truegain.core.results import Verdict, json_value
from truegain.core.settings import setting
from truegain.core.slices import slice_blockers
from truegain.core.wording import counted, listed, named
from truegain.evidence.audit_agreement import Agreement, agreements, doubts_about_the_scale
from truegain.evidence.audit_contents import CANNOT_TELL
from truegain.evidence.audit_state import AuditState

_FIXED = ("scope", "bar", "higher_is_better", "alpha", "margin", "tolerance", "seed", "cluster", "overlap")


@dataclass(frozen=True)
class Findings:
    """Each candidate's result, or else a `ranking`. With `only`, one model stands for the audit."""

    state: AuditState
    only: str | None
    by: list[str]
    results: dict[str, AuditResult]
    ranking: RankingResult | None
    agreements: list[Agreement]

    @property
    def parts(self) -> Sequence[AuditResult | RankingResult]:
        return list(self.results.values()) if self.ranking is None else [self.ranking]

    @property
    def gate(self) -> Gate:
        """Shipping needs every candidate, or the one that was named."""
        gates = [part.gate for part in self.parts]
        blockers = allowing(blocker for gate in gates for blocker in gate.blockers)
        if self.dropped:
            return Gate(False, blockers=blockers)
        finished = all(gate.shown or gate.finished for gate in gates)
        return Gate(all(gate.shown for gate in gates), finished, blockers)

    @property
    def dropped(self) -> bool:
        """Whether the model that was named is shown not to be the best."""
        return self.ranking is not None and self.only not in (None, *self.ranking.best)

    @property
    def verdict(self) -> Verdict:
        """It is "better" or "worse" only if every candidate is."""
        verdicts = {"worse" if self.dropped else part.verdict for part in self.parts}
        return "better" if verdicts == {"better"} else "worse" if verdicts == {"worse"} else "undecided"

    @property
    def finished(self) -> bool:
        return all(part.finished for part in self.parts)

    @property
    def assumptions(self) -> list[str]:
        return list(dict.fromkeys(text for part in self.parts for text in part.assumptions))

    @property
    def unsure(self) -> int:
        """The number of items with a "cannot tell"."""
        return len(
            {each.row for each in self.state.grades() if each.grade == CANNOT_TELL and not each.second}
        )

    @property
    def labellers(self) -> dict[str, int]:
        return dict(Counter(answer.who for answer in self.state.final.values()).most_common())

    def to_dict(self) -> dict[str, Any]:
        """The whole audit's fields. Those of a ranking, or of a sole candidate, stand beside them."""
        state, settings = self.state, self.state.settings
        candidates = {name: result.to_dict() for name, result in self.results.items()}
        own = {} if self.ranking is None else self.ranking.to_dict()
        if len(candidates) == 1:
            own = next({"candidate": name, **fields} for name, fields in candidates.items())
        return own | {
            "accepted": self.gate.accepted,
            "verdict": self.verdict,
            "finished": self.finished,
            "blockers": json_value(self.gate.blockers),
            "incumbent": settings.incumbent,
            "accepted_candidates": [name for name, result in self.results.items() if result.accepted],
            "worse_on_a_slice": [
                name for name, result in self.results.items() if _slice_blockers(name, result)
            ],
            "method": "audit",
            **{name: getattr(settings, name) for name in _FIXED},
            "judge_names": settings.judges,
            "answered": state.answered,
            "pending": len(state.pending),
            "cannot_tell": self.unsure,
            "labellers": self.labellers,
            "agreement": json_value(self.agreements),
            "runs": settings.accounts,
            "assumptions": self.assumptions,
            "candidates": candidates,
        }


def find(
    state: AuditState, *, only: str | None = None, by: Sequence[str] = (), allow: str | Iterable[str] = ()
) -> Findings:
    """The findings, sliced by the columns named at the start and those in `by`. The file must be open."""
    settings, engine = state.settings, state.engine
    if only not in (None, *settings.candidates):
        names = listed(settings.candidates, 50)
        raise ValueError(f"{state.file.path} audits {names}, and no candidate named {named(only)}")
    columns = list(dict.fromkeys([*settings.slices, *(_column(state, name) for name in by)]))
    allow = [*checked_codes(allow), *(each.code for each in settings.blockers if each.allowed)]
    if not isinstance(engine, AuditFamily):
        ranking = engine.result()
        doubts = doubts_about_the_scale(state) if ranking.verdict == "better" else []
        ranking = ranking.with_blockers([*settings.blockers, *doubts], allow=allow)
        if recalled := sum(map(len, state.design.recalled.values())):  # The statistics took those for new.
            old = min(recalled, ranking.grades)
            ranking = replace(
                ranking, labels=state.answered, grades=ranking.grades - old, reused=ranking.reused + old
            )
        return Findings(state, only, columns, {}, ranking, agreements(state))
    values: dict[Hashable, Any] = {column: state.design.columns[column] for column in columns}
    results = {}
    for name, result in engine.results().items():
        if only in (None, name):
            sliced = replace(result, slices=engine.slices(name, values)) if values else result
            if state.design.recalled and (old := result.labels - state.answered) > 0:
                sliced = replace(sliced, labels=state.answered, reused=result.reused + old)
            doubts = list(settings.blockers)
            if result.verdict == "better":
                doubts += [
                    *_slice_blockers(name, sliced),
                    *_old_doubts(state, name),
                    *doubts_about_the_scale(state),
                ]
            results[name] = sliced.with_blockers(doubts, allow=allow)
    return Findings(state, only, columns, results, None, agreements(state))


def _slice_blockers(name: str, result: AuditResult) -> list[Blocker]:
    return [
        blocker
        for column, parts in result.slices.items()
        for blocker in slice_blockers(
            parts, part=f"{column} slice", candidate=named(name), margin=result.margin
        )
    ]


def _old_doubts(state: AuditState, name: str) -> Iterator[Blocker]:
    """Why today's gate would not pass what a file of version 1 certified."""
    again = f"Start a new audit, with {setting('reuse', state.file.path.name)} to keep the grades."
    for warning in state.settings.warnings:
        yield Blocker("stored-warning", f"This audit began with a warning. {warning} {again}")
    if tied := state.tied:
        untied = AuditState(state.file, state.last.number if state.last else 0, untied=True).engine
        if not (isinstance(untied, AuditFamily) and untied.results()[name].verdict == "better"):
            yield Blocker(
                "doubt-as-tie",
                f'This audit counted "cannot tell" as a tie, on {counted(tied, "item")}. Counted against '
                f"{named(name)}, as it is today, it leaves no certificate. {again}",
            )


def _column(state: AuditState, name: str) -> str:
    columns = state.design.columns
    matches = [column for column in columns if name in (column, column.rpartition(".")[2])]
    if name in matches or len(matches) == 1:
        return name if name in matches else matches[0]
    raise ValueError(
        f"{state.file.path} has no column {named(name)} to slice by; it has {listed(columns, 20)}. An audit "
        f"keeps only the columns named with {setting('by')} when it starts"
    )
