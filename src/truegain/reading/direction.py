"""Whether higher scores are better. A wrong guess turns every verdict round, so only sure signs count."""

from collections.abc import Sequence
from math import inf

from truegain.core.settings import setting
from truegain.core.wording import named
from truegain.reading.grades import are_verdicts, numbers_in
from truegain.reading.names import is_known_to_rise, is_merit
from truegain.reading.request import Request
from truegain.reading.runs import Cells, Remarks, Runs


def higher_is_better(systems: Sequence[Runs], request: Request, remarks: Remarks) -> bool:
    verdicts = [judge for judge in systems[0].scores if all(are_verdicts(r.scores[judge]) for r in systems)]
    for judge in systems[0].scores if request.lower_is_better else ():
        if judge in verdicts or is_merit(judge):
            raise ValueError(
                f"by its name or by words such as PASS, a higher {named(judge)} is better. Leave out "
                f"{setting('lower_is_better')}, or give the score another name"
            )
    stated = request.higher_is_better or request.lower_is_better
    logged = {judge: runs.rises[judge] for runs in systems for judge in runs.scores if judge in runs.rises}
    logged |= dict.fromkeys(verdicts, True)
    if stated or request.kind != "grades":
        for judge, rises in logged.items():
            if rises == request.lower_is_better:
                remarks.notes.append(f"The direction that was given overrides the log's for {named(judge)}.")
        return not request.lower_is_better
    unknown = {judge: _unknown_name(systems, judge) for judge in systems[0].scores if judge not in logged}
    found = {*logged.values(), *(True for name in unknown.values() if name is None)}
    doubtful = next(filter(None, unknown.values()), None)
    if doubtful is None and len(found) < 2:
        return False not in found
    choice = f"Say which with {setting('higher_is_better')} or {setting('lower_is_better')}"
    if doubtful is None:
        raise ValueError(f"higher is better for some of the judges and lower for others. {choice}")
    fault = f"nothing says whether a higher {named(doubtful)} is better or worse"
    # People who mark answers right or wrong decide the verdict by themselves, and the judge only steers.
    if not request.texts or request.range != (0, 1) or request.alone or request.human or False in found:
        raise ValueError(f"{fault}. {choice}")
    remarks.notes.append(f"Higher scores steer the checks as better, though {fault}. {choice}.")
    return True


def check_human_direction(
    grades: Sequence[Cells | None], request: Request, rises: bool, judged: bool
) -> None:
    """People's numbers are read in the scores' direction. Without a judge, nothing else would show a slip."""
    written = {cell for column in grades if column is not None for cell in set(column)}
    if request.kind != "grades" or are_verdicts(written) or not numbers_in(written, (-inf, inf)):
        return
    name = named(request.human)
    if not rises and is_merit(str(request.human)):
        raise ValueError(
            f"lower is better here, but a higher {name} is better. Give people's grades the same way round "
            "as the scores, or as words such as PASS and FAIL"
        )
    if not (
        judged or request.higher_is_better or request.lower_is_better or is_known_to_rise(str(request.human))
    ):
        raise ValueError(
            f"nothing says whether a higher {name} is better or worse. Say which with "
            f"{setting('higher_is_better')} or {setting('lower_is_better')}"
        )


def _unknown_name(systems: Sequence[Runs], judge: str) -> str | None:
    """The name of a judge, or of its metric, that is not known to rise."""
    names = [judge.partition(" (")[0]]
    for kind in ("metric", "scorer"):
        names += sorted(set.intersection(*(runs.measures.get(kind, set()) for runs in systems)))
    # Of "scores.match" or "toxicity.score", either part may say what is measured.
    return next((name for name in names if not is_known_to_rise(name)), None)
