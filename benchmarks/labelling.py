"""How soon the labelling page shows the next item, and how long an audit file takes to make and to open."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from playwright.sync_api import sync_playwright

from truegain.core.transcript import Response, ToolCall, Turn
from truegain.evidence.audit_contents import Item, Settings
from truegain.evidence.audit_file import create_audit_file
from truegain.labelling.desk import Desk

COMMAND = [sys.executable, "-c", "import sys; from truegain.cli.main import main; sys.exit(main())"]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]

# From the key that completes an answer to the frame that draws the next item. That includes the disk's flush.
TIME_ONE_ANSWER = """async () => {
  const press = (key) => document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  const $ = (selector) => document.querySelector(selector);
  while (!$(".answer > h2 span").textContent) {
    $("main").scrollTop = 1e9;
    await new Promise((read) => setTimeout(read, 550));
    press("y");
  }
  await new Promise((idle) => setTimeout(idle, 50));
  const start = performance.now();
  press("n");
  await new Promise((shown) => new MutationObserver(shown).observe($("#count"), { childList: true }));
  await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
  return performance.now() - start;
}"""


def short_answer(name: str) -> Response:
    return Response(f"{name:>12} answers. " * 45)


def agent_run(name: str) -> Response:
    """50 turns of which other runs share only the first: Markdown, code, maths, calls, long results."""
    turns = [Turn("user", "Please mend the failing test.")]
    for step in range(24):
        said = (
            f"Step {step} of {name}: I will **look** at `module_{step}.py`. " + "It may hold the fault. " * 8
        )
        if step % 3 == 0:
            said += (
                f"\n\n```python\ndef mean_{step}(xs):\n"
                + "    total = sum(x * 2 for x in xs)  # add\n" * 8
                + "```"
            )
        if step % 3 == 1:
            said += f"\n\n- The mean is $\\frac{{1}}{{n}} \\sum_{{i={step}}}^n x_i$.\n- The test expects 3."
        call = ToolCall("read_file", json.dumps({"path": f"{name}/module_{step}.py", "lines": [1, 40]}))
        turns += [
            Turn("assistant", said, (call,)),
            Turn("tool", f"{name} {step}: a line of the file, as it stands\n" * 40),
        ]
    final = f"{name} has mended it.\n\n| Test | Result |\n|---|---|\n| test_mean | passes |"
    return Response(final, (*turns, Turn("assistant", final)))


def write_audit(path: Path, items: int, answer: Callable[[str], Response]) -> None:
    """Two models that the judge finds equally good. A tiny alpha keeps the audit going."""
    scores = np.random.default_rng(0).integers(2, size=(items, 2, 1)).tolist()
    rows = (
        Item(str(i), f"Question {i}?", "", [answer(f"a{i}"), answer(f"b{i}")], scores[i])
        for i in range(items)
    )
    settings = Settings(
        systems=["a", "b"],
        judges=["judge"],
        choices=["Wrong", "Right"],
        grades=[0, 1],
        alpha=1e-6,
        masked=["orion", "vega"],
    )
    create_audit_file(path, settings, rows)


def cpu_seconds(pid: int) -> float:
    return sum(psutil.Process(pid).cpu_times()[:2])


def time_page(path: Path, answers: int) -> tuple[list[float], float]:
    """Each answer's wait, and the server's CPU time for one, in milliseconds."""
    words = [*COMMAND, "audit", "label", str(path), "--port", "0"]
    environment = os.environ | {"XDG_STATE_HOME": str(path.parent)}
    with (
        subprocess.Popen(words, stdout=subprocess.PIPE, text=True, env=environment) as server,
        sync_playwright() as playwright,
    ):
        try:
            address = next(found[0] for line in server.stdout if (found := re.search(r"http://\S+", line)))
            page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET).new_page()
            page.goto(address)
            page.fill("#name", "Benchmark")
            page.keyboard.press("Enter")
            page.wait_for_selector("#item")
            before = cpu_seconds(server.pid)
            waits = [page.evaluate(TIME_ONE_ANSWER) for _ in range(answers)]
            return waits, 1000 * (cpu_seconds(server.pid) - before) / answers
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=int, default=30)
    parser.add_argument("--quick", action="store_true", help="only the transcripts")
    arguments = parser.parse_args()
    cases = [("50 turns each", 300, agent_run)]
    if not arguments.quick:
        cases += [("1,000 characters", items, short_answer) for items in (3_000, 100_000)]
    print(
        "answers              items   make, open (CPU s)   server (CPU ms)   wait: median   95%   most (ms)"
    )
    for name, items, answer in cases:
        with TemporaryDirectory() as folder:
            path, start = Path(folder, "benchmark.audit"), time.process_time()
            write_audit(path, items, answer)
            made = time.process_time() - start
            waits, server = time_page(path, arguments.answers)
            start = time.process_time()
            with Desk(path):
                opened = time.process_time() - start
        median, high, most = np.percentile(waits, [50, 95, 100])
        print(
            f"{name:17}{items:9,}{made:7.2f}{opened:14.2f}{server:18.1f}{median:15.0f}{high:6.0f}{most:7.0f}"
        )


if __name__ == "__main__":
    main()
