"""Time and memory of building the book, measured in a temporary copy so that _build is left alone."""

import argparse
import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import psutil

ROOT = Path(__file__).parents[1]
SOURCES = ("src", "book", "notebooks", "_config.yml", "_toc.yml")
THEORY_CHAPTERS = ("transport", "separation", "identification", "certification")


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: float


@contextlib.contextmanager
def copy_of(commit: str | None) -> Iterator[Path]:
    """The sources at a commit, or as they are now."""
    with tempfile.TemporaryDirectory() as folder:
        if commit:
            archive = subprocess.check_output(["git", "archive", commit, *SOURCES], cwd=ROOT)
            subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        else:
            for name in SOURCES:
                (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, Path(folder, name))
            shutil.rmtree(Path(folder, "book/chapters"), ignore_errors=True)
        subprocess.run([sys.executable, "-m", "compileall", "-q", "src"], cwd=folder, check=True)
        yield Path(folder)


def resident_megabytes(process: psutil.Process) -> float:
    """Summed over the whole process tree. Shared pages count once per process, so this errs high."""
    total = 0
    with contextlib.suppress(psutil.NoSuchProcess):
        for member in (process, *process.children(recursive=True)):
            total += member.memory_info().rss
    return total / 1e6


def measure(book: Path, *arguments: str) -> Cost:
    folders = {"PYTHONPATH": str(book / "src"), "TRUEGAIN_STUDIES_DIR": str(book / "_build/studies")}
    command = [sys.executable, "-m", "truegain.publishing", *arguments]
    started, used, peak = time.perf_counter(), sum(os.times()[2:4]), 0.0
    process = psutil.Popen(command, cwd=book, env={**os.environ, **folders}, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        peak = max(peak, resident_megabytes(process))
        time.sleep(0.2)
    if process.returncode:
        sys.exit("The build failed.")
    return Cost(time.perf_counter() - started, sum(os.times()[2:4]) - used, peak)


def report(what: str, cost: Cost, target: float | None = None) -> None:
    line = f"{what:<28}{cost.seconds:7.1f} s{cost.processor_seconds:7.1f} s of CPU{cost.megabytes:7,.0f} MB"
    verdict = f"  target {target:.1f} s: {'met' if cost.seconds <= target else 'MISSED'}" if target else ""
    print(line + verdict, flush=True)


def report_chapters(book: Path) -> None:
    """Processor time, which hardly depends on how many chapters ran at once. Start-up is included."""
    stored = book.glob("_build/cache/runs/*/*.json")
    seconds = {path.parent.name: json.loads(path.read_bytes())["processor_seconds"] for path in stored}
    ranked = sorted(seconds, key=seconds.__getitem__, reverse=True)
    print("Seconds of CPU:", ", ".join(f"{name} {seconds[name]:.1f}" for name in ranked))


def rerun(book: Path, chapter: str) -> Cost:
    """The slower of a rerun with another seed and the rerun that undoes it. Both change the page."""
    return max(measure(book, "--chapter", chapter, "--parameters", setting) for setting in ("seed=11", ""))


def published_files(book: Path) -> dict[Path, bytes]:
    """All that a build publishes, except the page of run times."""
    paths = [*(book / "_build/html").rglob("*"), book / "_build/replication.csv"]
    return {path: path.read_bytes() for path in paths if path.is_file() and path.stem != "build"}


def report_differences(when: str, first: dict[Path, bytes], book: Path) -> None:
    second = published_files(book)
    differing = sorted(path for path in first.keys() | second.keys() if first.get(path) != second.get(path))
    print(f"Files that differ {when}: {len(differing)} of {len(first)}")
    for path in differing:
        print(" ", path.relative_to(book))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="one clean build, and reruns of one chapter")
    parser.add_argument("--against", metavar="COMMIT", help="measure this commit first, to compare with")
    options = parser.parse_args()
    chapters = THEORY_CHAPTERS[-1:] if options.quick else THEORY_CHAPTERS
    before = None
    if options.against:
        with copy_of(options.against) as book:
            report(f"Clean build at {options.against}", before := measure(book))
            for name in chapters:
                report(f"  rerun of {name}", rerun(book, name))
    with copy_of(None) as book:
        report("Clean build", clean := measure(book), before and before.seconds)
        report_chapters(book)
        first = published_files(book)
        report("  nothing changed", measure(book))
        for name in chapters:
            report(f"  rerun of {name}", rerun(book, name), max(15, clean.seconds / 7))
        report_differences("after the reruns", first, book)
        if not options.quick:
            shutil.rmtree(book / "_build")
            measure(book)
            report_differences("between two clean builds", first, book)


if __name__ == "__main__":
    main()
