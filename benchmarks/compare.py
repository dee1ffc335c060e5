"""`truegain compare` on a million rows a side, against DuckDB's own join of the same files."""

import argparse
import compileall
import json
import math
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import cost_of

import truegain

# Written by another process, since a child's peak memory starts from its parent's.
WRITE = """
import duckdb, sys
path, rows, salt, score = sys.argv[1:]
draw = f"hash(i, {salt}) % 1000003 / 1000003"
duckdb.execute("SET enable_progress_bar = false")
duckdb.sql(
    f"SELECT 'item-' || i AS id, {score.format(draw)} AS score FROM range({rows}) AS items(i) "
    f"ORDER BY hash({salt}, i)"
).write_csv(path)
"""
JOIN = """
import duckdb, sys
query = "SELECT avg(b.score - a.score) FROM '{}' AS a JOIN '{}' AS b USING (id)".format(*sys.argv[1:])
print(duckdb.connect().execute("SET enable_progress_bar = false").execute(query).fetchone()[0])
"""
SCORES = {"right or wrong": "({} < 0.7)::INT", "six decimals": "round({}, 6)"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeat", type=int, default=3)
    options = parser.parse_args()
    compileall.compile_dir(Path(truegain.__file__).parent, quiet=1)  # As installing it does.
    with TemporaryDirectory() as folder:
        files = Path(folder, "old.csv"), Path(folder, "new.csv")
        for kind, score in SCORES.items():
            for salt, path in enumerate(files):
                cost_of("-c", WRITE, path, options.rows, salt, score)
            join = cost_of("-c", JOIN, *files, repeat=options.repeat)
            command = ["-m", "truegain", "compare", "--id", "id", "--score", "score", "--json"]
            ours = cost_of(*command, *files, repeat=options.repeat)
            assert math.isclose(json.loads(ours.output)["gain"], float(join.output), abs_tol=1e-9)
            print(
                f"{options.rows:,} shuffled rows a side, {kind}: {ours.seconds:.2f} s of CPU, "
                f"{ours.seconds / join.seconds:.1f} times DuckDB's join ({join.seconds:.2f} s; target 3); "
                f"peak {ours.megabytes:.0f} MB"
            )


if __name__ == "__main__":
    main()
