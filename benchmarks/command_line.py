"""`truegain certify` on a large CSV against DuckDB's own grouped count, and the time that --help takes."""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

# Each measurement has a process of its own, so that the peak memory is its own. Imports are not timed.
MEASURE = """
import contextlib, io, json, resource, sys, time
import duckdb, truegain.cli.running, truegain.reporting.layouts, truegain.workflows.certify
from truegain.cli.main import main
task, path = sys.argv[1:]
start = time.process_time()
if task == "duckdb":
    query = "SELECT old, new, judge, count(*) FROM read_csv(?) GROUP BY ALL"
    connection = duckdb.connect().execute("SET enable_progress_bar = false")
    rows = sum(group[-1] for group in connection.execute(query, [path]).fetchall())
else:
    with contextlib.redirect_stdout(io.StringIO()) as out:
        main(["certify", path, "--incumbent", "old", "--candidate", "new", "--report", "judge", "--json"])
    rows = json.loads(out.getvalue())["n"]
seconds = time.process_time() - start
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
print(json.dumps([seconds, peak, rows]))
"""


def write_table(path: Path, rows: int, *, untidy: bool) -> None:
    def answer(salt: int, accuracy: int) -> str:
        label = f"CASE WHEN hash(i, {salt}) % 100 < {accuracy} THEN hash(i) ELSE hash(i, -{salt}) END % 3"
        return f"['billing', 'bug', 'other'][({label})::INT + 1]"

    columns = f"i AS id, {answer(1, 80)} AS old, {answer(2, 90)} AS new, {answer(3, 70)} AS judge"
    duckdb.execute("SET enable_progress_bar = false")
    duckdb.sql(f"SELECT {columns} FROM range({rows}) AS items(i)").write_csv(
        str(path), quoting="all" if untidy else None
    )
    if untidy:
        with path.open("a") as file:
            file.write(",,,\n")


def measure(task: str, path: Path) -> list[float]:
    return json.loads(subprocess.check_output([sys.executable, "-c", MEASURE, task, str(path)]))


def help_seconds() -> float:
    start = time.perf_counter()
    subprocess.check_output([sys.executable, "-m", "truegain", "--help"])
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--repeat", type=int, default=3)
    options = parser.parse_args()
    times = []
    with TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for rows, untidy in ((options.rows // 10, False), (options.rows, False), (options.rows, True)):
            write_table(path, rows, untidy=untidy)
            runs = [(measure("duckdb", path), measure("truegain", path)) for _ in range(options.repeat)]
            baseline, ours = (min(run[side][0] for run in runs) for side in (0, 1))
            assert all(run[1][2] == rows for run in runs), "rows were lost"
            times.append(ours)
            print(
                f"{rows:,} rows{', quoted, and a blank one' if untidy else ''}: {ours:.2f} s of CPU, "
                f"{ours / baseline:.2f} times DuckDB's grouped count (target 2); "
                f"peak {max(run[1][1] for run in runs):.0f} MB (target 1,000)"
            )
    print(f"Ten times the rows take {times[1] / times[0]:.1f} times as long (target: at most 10)")
    print(f"truegain --help: {min(help_seconds() for _ in range(5)):.2f} s (target 0.5)")


if __name__ == "__main__":
    main()
