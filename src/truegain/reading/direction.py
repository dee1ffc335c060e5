"""Whether higher scores are better. A wrong guess turns every verdict round, so only sure signs count."""

from collections.abc import Sequence

from truegain.core.settings import setting
from truegain.core.wording import named
from truegain.reading.grades import are_verdicts
from truegain.reading.headers import words_of
from truegain.reading.request import Request
from truegain.reading.runs import Remarks, Runs

# A name is known to rise only if all its words are here, so "error_score" and "not_correct" are not.
_RISING = words_of(
    "acc accuracy correct correctness pass passed success solved resolved match exact em includes f bleu "
    "rouge l chrf precision recall auc ndcg mrr reward quality helpfulness faithfulness relevance win "
    "score scores grade rating is rate mean avg norm at k strict overall final judge llm human "
    "model models system run v"
)


def higher_is_better(systems: Sequence[Runs], request: Request, remarks: Remarks) -> bool:
    verdicts = [judge for judge in systems[0].scores if all(are_verdicts(r.scores[judge]) for r in systems)]
    if request.lower_is_better and verdicts:
        raise ValueError(
            f"{named(verdicts[0])} holds words such as PASS, of which the better is read as the higher. "
            f"Leave out {setting('lower_is_better')}"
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


def _unknown_name(systems: Sequence[Runs], judge: str) -> str | None:
    """The name of a judge, or of its metric, that is not known to rise."""
    names = [judge.partition(" (")[0]]
    for kind in ("metric", "scorer"):
        names += sorted(set.intersection(*(runs.measures.get(kind, set()) for runs in systems)))
    # Of "scores.match" or "toxicity.score", either part may say what is measured.
    return next((name for name in names if not words_of(name) <= _RISING), None)
