"""Made-up evaluations whose answers say how good they are, and labellers who read that off."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from support.commands import read_csv, truegain, write_csv

from truegain.core.transcript import Response
from truegain.evidence.audit_contents import Item, Settings
from truegain.evidence.audit_file import create_audit_file
from truegain.labelling.app import make_app

OLD, NEW, THIRD, JUDGE = "zephyr-7b", "quokka-9b", "ibis-3b", "oracle_score"
SECRETS = (
    "zephyr",
    "quokka",
    "ibis",
    "oracle",
    "0.8125",
    "0.1875",
    "case-",
    "incumbent",
    "candidate",
    "secret",
)
COMMAND = [sys.executable, "-c", "import sys; from truegain.cli.main import main; sys.exit(main())"]


def write_logs(accuracies=(0.4, 0.9), n=400, *, seed=0, edit=lambda system, row: row):
    """One table for each system. The judge gives 0.8125 or 0.1875, and is right 85% of the time."""
    rng, paths = np.random.default_rng(seed), []
    for system, (name, accuracy) in enumerate(zip((OLD, NEW, THIRD), accuracies, strict=False)):
        right = rng.random(n) < accuracy
        scores = np.where(right == (rng.random(n) < 0.85), 0.8125, 0.1875)
        rows = [
            {
                "id": f"case-{i}",
                "question": f"Question {i}?",
                "reference": f"Reference {i}",
                "answer": f"A {'good' if right[i] else 'poor'} answer, number {rng.integers(10**9)}",
                JUDGE: scores[i],
                "topic": "rare" if i % 4 == 0 else "common",
                "bundle": f"p{i // 2}",
            }
            for i in range(n)
        ]
        rows = list(filter(None, (edit(system, row) for row in rows)))
        paths.append(write_csv(f"{name}.csv", [row.values() for row in rows], list(rows[0])))
    return paths


def start(paths, *options, budget=60, out="secret.audit"):
    names = [Path(path).stem for path in paths]
    run = truegain(
        "audit",
        "start",
        *paths,
        "--names",
        *names,
        "--score",
        JUDGE,
        "--budget",
        budget,
        "--out",
        out,
        *options,
    )
    assert run.status == 0, run.err
    return Path(out)


def audit_of(*answers, n=200, question="Question {}?", earlier=(), out="made.audit", **settings):
    """An audit file with no judge, in which each system gives the same answer to every item."""
    responses = [Response(answer) if isinstance(answer, str) else answer for answer in answers]
    items = [
        Item(f"case-{i}", question.format(i), "", responses, [[] for _ in answers], earlier=list(earlier))
        for i in range(n)
    ]
    systems = [f"secret-{system}" for system in range(len(answers))]
    usual = {"systems": systems, "judges": [], "choices": ["Wrong", "Right"], "grades": [0.0, 1.0]}
    create_audit_file(Path(out), Settings(**usual | settings), items)
    return Path(out)


def true_picks(card):
    return [int("good" in answer) for answer in card["answers"]]


def fill(path, grade=lambda answer: "Right" if "good" in answer else "Wrong"):
    """A sheet's header, and its rows as mappings with every answer graded."""
    header, *cells = read_csv(path)
    rows = [dict(zip(header, row, strict=True)) for row in cells]
    for row in rows:
        for column in header:
            if column.startswith("grade_") and (answer := row[column.replace("grade", "answer")]):
                row[column] = grade(answer)
    return rows


def save(rows, path="filled.csv", **dialect):
    return write_csv(path, [row.values() for row in rows], list(rows[0]), **dialect)


def label_by_sheets(audit, n=20, **how):
    """Fill sheets until none is written."""
    sheet = Path("round.csv")
    while truegain("audit", "sheet", audit, "--n", n, "--out", sheet).status == 0:
        run = truegain("audit", "load", audit, save(fill(sheet, **how)))
        assert run.status == 0, run.err
        sheet.unlink()
    return truegain("audit", "status", audit, "--json")


class Clock:
    def __init__(self):
        self.now = 1.8e9

    def __call__(self):
        return self.now


class Labeller:
    """One browser's requests, made without a socket."""

    def __init__(self, desk, name="Ana"):
        self.client, self.name, self.received = make_app(desk, "token").test_client(), name, []

    def send(self, action, **fields):
        fields = {"seat": f"seat of {self.name}", "name": self.name, **fields}
        response = self.client.post(f"/api/{action}", json=fields, headers={"Authorization": "Bearer token"})
        self.received.append(f"{response.headers}{response.text}")
        return response.json

    def answer(self, view, picks=true_picks):
        return self.send("answer", key=view["card"]["key"], picks=picks(view["card"]))

    def undo(self, view):
        """Take back the answer to `view`."""
        return self.send("undo", key=view["card"]["key"])

    def finish(self, picks=true_picks):
        view = self.send("next")
        while view["state"] in ("item", "confirm"):
            view = self.answer(view, picks) if view["card"] else self.send("confirm")
        return view


@contextmanager
def serving(*words):
    """Runs `truegain audit WORDS` on loopback; gives the process and the address that it printed."""
    with subprocess.Popen(
        [*COMMAND, "audit", *map(str, words)],
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | {"XDG_STATE_HOME": str(Path("state").resolve())},
    ) as process:
        try:
            yield (
                process,
                next(found[0] for line in process.stdout if (found := re.search(r"http://\S+", line))),
            )
        finally:
            process.kill()
