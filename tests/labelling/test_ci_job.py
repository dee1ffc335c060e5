"""From two logs that Inspect wrote, through a labelled audit, to the job in docs/ci-gate.md."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from support.commands import truegain
from support.labelling import fill, save

from truegain.core.gate import CODES

PAGE = (Path(__file__).parents[2] / "docs/ci-gate.md").read_text("utf-8")
LOGS = Path(__file__).parent / "inspect_logs"


def by_arithmetic(rows):
    for row in rows:
        for side in "12":
            if answer := row[f"answer_{side}"]:
                row[f"grade_{side}"] = "Right" if answer == f"It is {row['reference']}." else "Wrong"
    return rows


@pytest.mark.parametrize(
    ("models", "options", "labelled", "code"),
    [
        (("old", "new"), (), True, 0),
        (("old", "new"), (), False, 3),
        (("new", "old"), (), True, 1),
        (("old", "new"), ("--seed", 1), True, 2),
        (("old", "new"), ("--scope", "set"), True, 2),
    ],
)
def test_the_documented_job(models, options, labelled, code):
    logs = [LOGS / f"{model}.eval" for model in models]
    run = truegain(
        "audit", "start", *logs, "--names", "old-model", "new-model", "--out", "release.audit", *options
    )
    assert run.status == 0, run.err
    if labelled:
        truegain("audit", "sheet", "release.audit", "--out", "sheet.csv")
        filled = save(by_arithmetic(fill("sheet.csv")))
        assert truegain("audit", "load", "release.audit", filled, "--who", "Ana").status == 0
    assert truegain(*shlex.split(re.search(r"```sh\n(.*?)```", PAGE, re.S)[1])[1:]).status == 0
    Path("release.audit").unlink()

    Path("truegain").write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m truegain "$@"')
    Path("truegain").chmod(0o755)
    steps = yaml.safe_load(re.search(r"```yaml\n(.*?)```", PAGE, re.S)[1])["jobs"]["gate"]["steps"]
    (gate,) = (step["run"] for step in steps if "pip install" not in step.get("run", "pip install"))
    variables = os.environ | {"GITHUB_STEP_SUMMARY": "summary.md", "PATH": f".:{os.environ['PATH']}"}
    assert subprocess.run(["bash", "-e", "-c", gate], env=variables).returncode == code
    if code != 2:
        assert truegain("verify", "receipt.json", "release-record.json").status == code
        for name in ("release-record.json", "summary.md", "verdict.html", "receipt.json"):
            text = Path(name).read_text().replace("\\", "")
            assert "new-model" in text and not re.search(r"double \d|It is \d|\bAna\b", text)


def test_the_page_lists_every_blocker():
    section = PAGE.partition("## Blockers")[2].partition("## JSON")[0]
    assert set(re.findall(r"^\| `([a-z-]+)`", section, re.M)) == set(CODES)
