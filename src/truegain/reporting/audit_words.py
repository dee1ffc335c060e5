"""An audit file's settings and findings in words."""

from dataclasses import replace
from datetime import UTC, datetime

from truegain.core.interval import Interval
from truegain.core.settings import setting
from truegain.core.summary import Bar, IntervalChart, Names, Summary, Table, Tone, option
from truegain.core.wording import between, counted, listed, named, percent
from truegain.evidence.audit_contents import Settings
from truegain.evidence.audit_findings import Findings
from truegain.evidence.audit_state import AuditState
from truegain.reporting.commands import audit_command

_LABELLERS_NAMED = 8


def describe_task(settings: Settings) -> str:
    """What labellers are asked to do. Each grade's value shows a scale that is upside down."""
    if settings.ask == "better":
        return "pick the better answer"
    if settings.ask == "class":
        return f"pick one of {len(settings.choices):,} classes"
    values = (f"{grade:.3g}" for grade in settings.grades)
    grades = [
        c if c == value else f"{c} = {value}" for c, value in zip(settings.choices, values, strict=True)
    ]
    return f"grade each answer: {', '.join([f'{grades[0]} (worst)', *grades[1:-1], f'{grades[-1]} (best)'])}"


def describe_start(findings: Findings) -> Summary:
    """What a new audit will ask, for its owner to check before anyone labels."""
    state, settings = findings.state, findings.state.settings
    path, models = state.file.path, listed(settings.candidates, 8)
    if settings.best:
        question = f"which of {models} is best"
    elif settings.incumbent is None:
        side = "at least" if settings.higher_is_better else "at most"
        question = f"whether the mean grade of {models} is {side} {settings.bar:g}"
    else:
        verb = "beats" if len(settings.candidates) == 1 else "each beat"
        question = f"whether {models} {verb} the incumbent {named(settings.incumbent)}"
    size = counted(len(state.design.ids), "item")
    cap = "none: it goes on until it knows, and you may pause at any time"
    if settings.budget is not None:
        cap = f"at most {counted(settings.budget, 'item')}" + " for each candidate" * (
            len(findings.results) > 1
        )
    facts = [
        ("Labellers will", describe_task(settings)),
        ("Steered by", ", ".join(map(named, settings.judges)) or "no judge"),
        ("Budget", cap),
        ("Chance of a false approval", f"at most {percent(settings.alpha)}"),
        *(
            (name.capitalize(), f"{x:g}")
            for name in ("margin", "tolerance")
            if (x := getattr(settings, name))
        ),
    ]
    if settings.overlap:
        facts.append(("Graded twice", f"{percent(settings.overlap)} of items; the first grade counts"))
    if state.design.earlier:
        kind = "a random sample" if settings.human_is_random else "not asked again"
        facts.append(("Existing grades", f"on {counted(len(state.design.earlier), 'item')}, {kind}"))
    allowed = [f"Allowed, {each.code}: {each.message}" for each in settings.blockers]
    return Summary(
        "Audit started",
        f"{path} asks {question}, "
        + (
            f"on these {size} and no others."
            if settings.scope == "set"
            else f"on the population that these {size} stand for."
        ),
        facts,
        notes=[*allowed, *settings.notes, *_audited_before(settings)],
        next_step="No labels are needed. See the verdict:"
        if state.finished
        else "Open the labelling page. For a spreadsheet instead, use `truegain audit sheet`.",
        command=audit_command("status" if state.finished else "label", path),
    )


def describe_extension(state: AuditState, *, raised: bool) -> Summary:
    """An audit whose budget was `raised`, or which goes on after its verdict."""
    budget, first, notes = state.engine.budget, state.settings.budget, []
    headline = "Labelling goes on"
    statement = "Each further label narrows the interval. Stop whenever you like."
    if raised and budget and first:
        headline = "Budget extended"
        statement = f"The budget is now {budget:,}. The labels so far are reused."
        doubling = first << ((budget - 1) // first).bit_length()
        if doubling > budget and state.settings.scope != "set" and not state.finished:
            notes.append(
                f"An audit goes on in doublings of its first budget, so {doubling:,} has a far better chance."
            )
    return Summary(
        headline,
        f"{statement} The chance of a false approval is still at most alpha.",
        notes=notes,
        next_step="No more labels are needed. See the verdict:" if state.finished else "Go on labelling:",
        command=audit_command("status" if state.finished else "label", state.file.path),
    )


def describe_audit(findings: Findings) -> Summary:
    state, settings = findings.state, findings.state.settings
    parts = {
        name: result.summary(Names(settings.incumbent, name), settings.judges)
        for name, result in findings.results.items()
    }
    if findings.ranking is not None:
        summary = _of_ranking(findings, findings.ranking.summary())
    else:
        summary = _of_several(findings, parts) if len(parts) > 1 else next(iter(parts.values()))
    answered_at = max((answer.at for answer in state.final.values()), default=None)
    next_step, command = _next_step(findings, summary.next_step)
    return replace(
        summary,
        facts=[
            *(fact for fact in summary.facts if settings.judges or "judge" not in fact[0]),
            *_facts(findings),
        ],
        tables=[*summary.tables, *_agreement_table(findings)],
        notes=[*summary.notes, *_notes(findings), *settings.notes],
        next_step=next_step,
        command=command,
        source=state.file.path.name,
        date="" if answered_at is None else datetime.fromtimestamp(answered_at, UTC).date().isoformat(),
        gate=findings.gate,
    )


def _of_ranking(findings: Findings, summary: Summary) -> Summary:
    if findings.only is None:
        return summary
    name = named(findings.only)
    statement = f"{name} is shown not to be the best. " * findings.dropped + summary.statement
    return replace(summary, statement=statement, actions=(f"Ship {name}", f"Do not ship {name}"))


def _of_several(findings: Findings, parts: dict[str, Summary]) -> Summary:
    settings, results, first = findings.state.settings, findings.results, next(iter(parts.values()))
    incumbent, scale = named(settings.incumbent), 100 if settings.score_range == (0, 1) else 1
    better = [name for name, result in results.items() if result.verdict == "better"]
    claim = f"within the margin of {incumbent}" if settings.margin else f"better than {incumbent}"
    claim += " on these items" * (settings.scope == "set")
    tone: Tone
    if better:
        headline, tone = f"{len(better)} of {len(parts)} candidates certified", "good"
        statement = f"People's checks certify {' and '.join(map(named, better))} as {claim}."
    elif findings.verdict == "worse":
        headline, tone = "Every candidate shown worse", "bad"
        statement = f"People's checks show that every candidate is worse than {incumbent}."
    else:
        headline, tone = "No candidate certified" if findings.finished else "Labels wanted", "neutral"
        statement = f"No candidate has been shown to be {claim}. Being undecided is no evidence of harm."
    rows = [
        (name, parts[name].headline, _gain(result.interval, scale), f"{result.labels:,}")
        for name, result in results.items()
    ]
    columns = ("Candidate", "Finding", "Gain, points" if scale == 100 else "Gain", "Labels")
    caption = f"The intervals hold all together with {percent(1 - 2 * settings.alpha)} confidence."
    tables = [replace(t, title=f"{t.title}: {name}") for name, part in parts.items() for t in part.tables]
    chart = first.charts[0]
    assert isinstance(chart, IntervalChart)
    return Summary(
        headline,
        f"{statement} The chance of certifying any candidate falsely is at most {percent(settings.alpha)}.",
        [fact for fact in first.facts if fact[0] == "Question"],
        notes=list(dict.fromkeys(note for part in parts.values() for note in part.notes)),
        assumptions=findings.assumptions,
        next_step=next((part.next_step for part in parts.values() if part.next_step), ""),
        tables=[Table("Candidates", columns, rows, caption), *tables],
        charts=[replace(chart, bars=[Bar(name, result.interval) for name, result in results.items()])],
        tone=tone,
        actions=(
            "Ship any of the candidates",
            "Name the candidate to ship" if better else "Keep the incumbent",
        ),
    )


def _gain(interval: Interval, scale: float) -> str:
    exact = interval.low == interval.high
    return f"{scale * interval.low:+.3g} exactly" if exact else between(*interval, scale=scale)


def _next_step(findings: Findings, usual: str) -> tuple[str, list[str]]:
    """What to do, and the command that does it. A record cannot be labelled, so it names no command."""
    state, path = findings.state, findings.state.file.path
    accepted = [name for name, result in findings.results.items() if result.accepted]
    if accepted and len(accepted) < len(findings.results):
        more = "Label more for the others, or ask" if not findings.finished else "Ask"
        return f"{more} about one candidate alone:", audit_command(
            "status", path, *option("--candidate", accepted[0])
        )
    if state.file.is_record:
        return "" if findings.gate.finished else "Go on with the audit file, and write its record again.", []
    if not findings.finished:
        return usual or "More labels will narrow the interval, and you may stop at any time:", audit_command(
            "label", path
        )
    if budget := max((result.next_budget or 0 for result in findings.results.values()), default=0):
        return usual, audit_command("extend", path, *option("--budget", budget))
    undecided = [result for result in findings.results.values() if result.verdict == "undecided"]
    if any(
        result.cannot_tell and result.graded_gain and -result.margin in result.graded_gain
        for result in undecided
    ):
        return "No further label can settle it. Mend the answers that are missing or could not be graded.", []
    if undecided and state.settings.scope != "set":
        return f"{usual} Start it with {setting('reuse', path.name)}.", []
    return usual, []


def _agreement_table(findings: Findings) -> list[Table]:
    rows = [
        (
            each.grader,
            f"{each.agreed:,} of {each.items:,}",
            between(*each.interval, scale=100, signed=False) + "%",
        )
        for each in findings.agreements
    ]
    caption = (
        "On the items that two people graded. To agree is to give every answer the first person's grade, "
        "which is the one that counts. A judge's score is read as the nearest grade."
    )
    columns = ("Grader", "Items agreed", "Agreement, 90% confidence")
    return [Table("Agreement with the first person", columns, rows, caption)] if rows else []


def _facts(findings: Findings) -> list[tuple[str, str]]:
    settings, labellers = findings.state.settings, list(findings.labellers.items())
    facts = [("Labellers' task", describe_task(settings))]
    if labellers:
        first, rest = labellers[:_LABELLERS_NAMED], len(labellers) - _LABELLERS_NAMED
        names = ", ".join(f"{who} ({answers:,})" for who, answers in first)
        facts.append(("Labelled by", names + f" and {rest:,} more" * (rest > 0)))
    if settings.cluster is not None and settings.scope != "set":
        facts.append(("Clusters", f"by {named(settings.cluster)}; one item of each is used"))
    return facts


def _notes(findings: Findings) -> list[str]:
    state, settings = findings.state, findings.state.settings
    waiting = 0 if findings.finished else state.behind_a_gap()
    counts = (
        ("Saved, but not counted while it can still be undone: {}.", len(state.pending), "answer"),
        ("Waiting for an earlier item that has no answer yet: {}.", waiting, "answer"),
        (
            "Still to be graded by a second person, which cannot change the verdict: {}.",
            len(state.wanted_again()),
            "item",
        ),
        ('Counted as ties, as "cannot tell" was when they were answered: {}.', state.tied, "item"),
    )
    notes = [note.format(counted(number, noun)) for note, number, noun in counts if number]
    if findings.only is not None and findings.ranking is None and len(settings.candidates) > 1:
        notes.append(f"This is one of {len(settings.candidates)} candidates, which share the level alpha.")
    if state.can_go_on and not state.file.is_record:
        notes.append("To narrow the interval with more labels, use `truegain audit extend`.")
    if not any(result.graded_before for result in findings.results.values()):  # or the result says so itself
        notes += _audited_before(settings)
    return notes if findings.verdict == "better" else [*notes, *settings.warnings]


def _audited_before(settings: Settings) -> list[str]:
    note = (
        "These items have been audited before. If a model was built or chosen with their help, a verdict on "
        f"the population is void. One on these items still holds: use {setting('scope', 'set')}."
    )
    return [note] if settings.audited_before and settings.scope != "set" else []
