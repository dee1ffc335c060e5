"""Reading and grading audit files whose answers say how good they are."""

from pathlib import Path

from support.commands import truegain
from support.labelling import JUDGE

from truegain.workflows.saved_audit import open_audit


def begin(paths, *options, out="a.audit"):
    """The run of `audit start`, with no budget unless one is given."""
    names = [Path(path).stem for path in paths]
    score = ["--score", JUDGE] + ["--higher-is-better"] * {"--at-most", "--lower-is-better"}.isdisjoint(
        options
    )
    return truegain("audit", "start", *paths, "--names", *names, *score, "--out", out, *options)


def started(paths, *options, out="a.audit"):
    run = begin(paths, *options, out=out)
    assert run.status == 0, run.err
    return Path(out)


def status(audit, *options):
    return truegain("audit", "status", audit, *options)


def standing(run):
    """The exit status of a run with --json, and the codes of the blockers that stand."""
    return run.status, sorted({each["code"] for each in run.fields["blockers"] if not each["allowed"]})


def honestly(text):
    return int("good" in text)


def grade(path, how=honestly, batch=10, who="Ana", rounds=10**6):
    """Grade until nothing is wanted. Returns each (id, system, text) that was asked about."""
    audit, asked = open_audit(path), []
    for _ in range(rounds):
        if not (ids := audit.next_items(batch)):
            break
        for id in ids:
            answers = audit.wanted(id)
            asked += [(id, name, answer.text) for name, answer in answers.items()]
            audit.record(id, {name: how(answer.text) for name, answer in answers.items()}, who=who)
    return asked


def graded_status(path, *options, **how):
    grade(path, **how)
    return status(path, "--json", *options)
