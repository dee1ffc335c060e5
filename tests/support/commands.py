"""Running the command line in this process, on a small made-up table."""

import contextlib
import csv
import io
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from truegain.cli.main import main

COLUMNS = ("--incumbent", "old", "--candidate", "new", "--report", "judge")
HEADER = ["id", "old", "new", "judge", "truth"]


@dataclass(frozen=True)
class Run:
    status: int
    out: str
    err: str

    @property
    def fields(self):
        return json.loads(self.out)

    @property
    def codes(self):
        """The codes of the blockers that stand."""
        return [blocker["code"] for blocker in self.fields["blockers"] if not blocker["allowed"]]

    @property
    def prose(self):
        """Everything printed, with the line breaks taken out."""
        return " ".join((self.out + self.err).split())


def truegain(*words):
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()) as err:
        status = main([str(word) for word in words])
    return Run(status, out.getvalue(), err.getvalue())


def upgrade(n=600, labels=("cat", "dog", "fox"), seed=0):
    """Rows under HEADER in which the new policy is clearly better."""
    rng, k = np.random.default_rng(seed), len(labels)
    truth = rng.integers(k, size=n)
    wrong = (truth + rng.integers(1, k, size=n)) % k
    kind = rng.choice(3, size=n, p=[0.65, 0.3, 0.05])
    judge = np.where(rng.random(n) < 0.8, truth, rng.integers(k, size=n))
    codes = np.column_stack(
        [np.where(kind == 1, wrong, truth), np.where(kind == 2, wrong, truth), judge, truth]
    )
    return [[f"T{i}", *(labels[code] for code in row)] for i, row in enumerate(codes)]


def write_csv(path, rows, header=HEADER, **dialect):
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, **dialect).writerows([header, *rows])
    return path


def read_csv(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def next_step(run):
    """Run the command that a run with --json suggests."""
    assert "error" not in run.fields, run.err
    return truegain(*run.fields["summary"]["command"][1:], "--json")


def fill_sheet(path, label):
    """Write `label(row)` in each row's gold cell; `row` maps the sheet's columns to its cells."""
    header, *rows = read_csv(path)
    for row in rows:
        row[header.index("gold")] = label(dict(zip(header, row, strict=True)))
    write_csv(path, rows, header)
    return header, rows
