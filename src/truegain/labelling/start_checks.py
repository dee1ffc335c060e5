"""What is refused or asked about before anyone is paid to label."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from truegain.auditing.doubts import SHRUNKEN_GRADES, seem_shrunken
from truegain.certification.comparators import sign_test
from truegain.core.gate import Blocker
from truegain.core.label_faults import DECISIVE_ROWS, TOO_MANY_TO_AGREE
from truegain.core.settings import setting
from truegain.core.spelling import canonical
from truegain.core.transcript import Response
from truegain.core.wording import counted, listed, named
from truegain.evidence.audit_contents import CANNOT_TELL, Item, Settings
from truegain.evidence.audit_design import Design
from truegain.reading.grades import CRASHES, GAPS, are_verdicts, numbers_in
from truegain.reading.items import Items
from truegain.reading.names import CONDUCT, NO_CONDUCT, names_a_model

_BEYOND_A_JUDGES_NOISE = 0.01
# What a spreadsheet leaves of an answer that it took for a formula, such as a list that begins with a dash.
_FORMULA_ERRORS = ("#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#ERROR!")
_SHORTEST_LIMIT = 100  # characters


def doubts_at_the_start(settings: Settings, read: Items, items: Sequence[Item]) -> Iterator[Blocker]:
    """Refuse what would be misread, and yield a blocker for what may be."""
    # On a fixed set every item counts once, however it depends on the others.
    yield from (each for each in read.blockers if (each.code, settings.scope) != ("dependent-items", "set"))
    if _is_a_judges(read) or _copies_a_judge(settings, read, items):
        doubt = f"{named(read.request.human)} is given as people's grades, but seems to be a judge's scores."
        yield Blocker("judge-only", f"{doubt} Name the column that people filled in.")
    yield from _check_units(settings)
    yield from _check_answers(settings, items)
    yield from _check_shown(settings, items, read.request.show)
    yield from _check_grades(settings, read)
    if not any(len(np.unique(judge[~np.isnan(judge)])) > 1 for judge in read.scores.T):
        yield from settings.doubts_about_the_scale
    if settings.human_is_random:
        found = Design(settings, items).begin(sliced=True).gate.blockers
        yield from (each for each in found if each.code == "not-random")


def _is_a_judges(read: Items) -> bool:
    """People's own table may call its grades what the judge does. An export has that name for the judge's."""
    if (name := read.request.human) is None:
        return False
    is_beside_the_judge = read.request.human_file is None or bool(read.exported)
    is_namesake = canonical(name) in map(canonical, read.judges or ["score"])
    return names_a_model(name) or (is_namesake and is_beside_the_judge)


def _copies_a_judge(settings: Settings, read: Items, items: Sequence[Item]) -> bool:
    if read.exported or len(items) < TOO_MANY_TO_AGREE:
        return False
    return any(
        all(item.earlier == [scores[judge] for scores in item.scores] for item in items)
        for judge in range(len(settings.judges))
    )


def _check_units(settings: Settings) -> Iterator[Blocker]:
    """A margin or a bar is in the units of people's grades, which the user may not have had in mind."""
    (low, high), (least, most) = settings.score_range, settings.judge_range or settings.score_range
    is_a_share = settings.higher_is_better and settings.bar is not None and settings.bar < 1 and high >= 10
    amount = max(settings.margin, settings.tolerance)
    if is_a_share or (most - least > high - low and amount >= (high - low) / 10):
        yield Blocker(
            "different-scales",
            f"People's grades run from {low:g} to {high:g}, and {settings.bar if is_a_share else amount:g} "
            "would be taken on that scale, which lets a poor model pass. Give it in those units.",
        )


def _check_answers(settings: Settings, items: Sequence[Item]) -> Iterator[Blocker]:
    """People grade the answers' text, and equal texts tie unseen. So it must be what the judges graded."""
    advice = f"Check the files and {setting('answer', 'COL')}"
    worst = (min if settings.higher_is_better else max)(settings.judge_range or settings.grades)
    for system, name in enumerate(settings.systems):
        if all(item.answers[system] is None or _blank(item.answers[system]) for item in items):
            raise ValueError(f"{named(name)} has no answer text on any item. {advice}")
        lost = [
            item.id for item in items if _blank(item.answers[system]) and worst not in item.scores[system]
        ]
        if lost:
            yield Blocker(
                "lost-text",
                f"{named(name)} has a blank, or an error such as #NAME?, for {counted(len(lost), 'answer')} "
                f"that no judge marked as wrong: {listed(lost, 3)}. People would grade that, and two such "
                f"answers tie unseen. {advice}.",
            )
        if length := _cut_at(answer.text for item in items if (answer := item.answers[system])):
            yield Blocker(
                "lost-text",
                f"Many answers of {named(name)} have exactly {length:,} characters, and none has more. If an "
                "export cut them short, people would not grade what the model said. Export them whole.",
            )
        if not system or settings.incumbent is None:
            continue
        if all(item.answers[system] == item.answers[0] for item in items):
            raise ValueError(
                f"{named(name)} and {named(settings.incumbent)} give the same answer on every item, so there "
                f"is nothing to label. {advice}"
            )
        worse, better = _scored_apart(items, system)[:: 1 if settings.higher_is_better else -1]
        if worse > better and sign_test(worse, better) <= _BEYOND_A_JUDGES_NOISE:
            yield Blocker(
                "lost-text",
                f"Where its answer is the same as the incumbent's, {named(name)} scores worse on "
                f"{counted(worse, 'item')} and better on {better:,}. Those items would tie unseen. If the "
                f"judge graded more than this text, add that with {setting('show', 'COL')}.",
            )


def _blank(answer: Response | None) -> bool:
    if answer is None:
        return False
    said = (turn for turn in answer.turns if turn.role == "assistant")
    acted = any(name in CONDUCT and text.strip() not in NO_CONDUCT for name, text in answer.shown)
    has_text = answer.text.strip() not in ("", *_FORMULA_ERRORS)
    return not (acted or has_text or any(turn.text.strip() or turn.calls or turn.images for turn in said))


def _cut_at(texts: Iterable[str]) -> int:
    """The limit, such as 255 or 500, at which these texts seem to have been cut; otherwise 0."""
    lengths = Counter(map(len, texts))
    longest = max(lengths, default=0)
    is_round = longest % 50 == 0 or longest.bit_count() == 1 or (longest + 1).bit_count() == 1
    return longest if longest >= _SHORTEST_LIMIT and is_round and lengths[longest] >= DECISIVE_ROWS else 0


def _scored_apart(items: Sequence[Item], system: int) -> tuple[int, int]:
    """Of the items with the incumbent's very answer, how many the judges put lower, and how many higher."""
    gains = [
        sum(
            new - old
            for old, new in zip(item.scores[0], item.scores[system], strict=True)
            if old is not None and new is not None
        )
        for item in items
        if item.answers[system] and item.answers[system] == item.answers[0]
    ]
    return sum(gain < 0 for gain in gains), sum(gain > 0 for gain in gains)


def _check_shown(settings: Settings, items: Sequence[Item], asked: Sequence[str]) -> Iterator[Blocker]:
    """A column beside the answers must not mark one system, nor repeat a judge's view. Tool calls may."""
    for column in asked:
        found = [
            (text, system, item.scores[system])
            for item in items
            for system, answer in enumerate(item.answers)
            for name, text in (answer.shown if answer else ())
            if name == column
        ]
        uses, texts = Counter(each[:2] for each in found), {each[0] for each in found}
        marks_a_system = any(
            text and count > len(items) / 2 and not all(uses[text, s] for s in range(len(settings.systems)))
            for (text, _), count in uses.items()
        )
        repeats_a_judge = column in settings.judges or any(
            1 < len(texts) == len({(text, scores[judge]) for text, _, scores in found}) <= len(found) / 10
            and len({scores[judge] for *_, scores in found}) > 1
            for judge in range(len(settings.judges))
        )
        if marks_a_system or repeats_a_judge:
            secret = "whose answer they read" if marks_a_system else "what the judge said"
            yield Blocker(
                "unblinded",
                f"{named(column)} would tell labellers {secret}. Leave it out of {setting('show')}.",
            )


def _check_grades(settings: Settings, items: Items) -> Iterator[Blocker]:
    """Existing grades come without their scale and their story. These are the signs of a misreading."""
    columns = [
        {canonical(cell) for cell, ran in zip(runs.human, runs.answers, strict=True) if ran is not None}
        for runs in items.runs
        if runs.human is not None and runs.answers is not None
    ]
    words = set(map(canonical, settings.choices)) if settings.ask == "grade" else set()
    if settings.human_is_random:
        for cells in columns:
            _check_whole_sample(cells - words)
    if settings.ask != "grade":
        return
    # New grades will be on the audit's scale, so here it matters even if no amount is tested.
    for cells in columns:
        # One cell at a time, or a single "cannot tell" would hide the numbers.
        found = (numbers_in({cell}, settings.score_range) for cell in cells if not are_verdicts({cell}))
        if seem_shrunken(np.array(list(set[float]().union(*found))), settings.score_range[1]):
            yield SHRUNKEN_GRADES
            return


def _check_whole_sample(cells: set[str]) -> None:
    """A mark such as NA may stand for "not drawn", but not where an empty cell already does."""
    if marks := sorted(cells & (GAPS if "" in cells else CRASHES) - {""}):
        raise ValueError(
            f"{listed(marks)} in {setting('human')} seems to mark items that were drawn and not graded. A "
            f"random sample must keep them: write a grade or '{CANNOT_TELL}' there, and leave only the items "
            "that were not drawn empty"
        )
