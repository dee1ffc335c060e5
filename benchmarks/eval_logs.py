"""Reading a 10,000-sample Inspect log, against Inspect's own readers. Needs `pip install inspect-ai`."""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import cost_of

SEED_LOG = Path(__file__).parents[1] / "tests" / "reading" / "logs" / "inspect_old.eval"

# Copies of a real sample, with a transcript of the given length, compressed as Inspect does it.
WRITE = """
import json, random, sys, zipfile, zipfile_zstd
seed, path, samples, words = *sys.argv[1:3], *map(int, sys.argv[3:])
with zipfile.ZipFile(seed) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_ZSTANDARD, compresslevel=3) as new:
    header, sample = (json.loads(old.read(name)) for name in ("header.json", "samples/1_epoch_1.json"))
    summary = json.loads(old.read("summaries.json"))[0]
    transcript = " ".join(f"w{random.randrange(5000):04}" for _ in range(words))
    sample["messages"].insert(1, {"role": "assistant", "content": transcript, "source": "generate"})
    items = [{"id": number, "input": f"Question {number}"} for number in range(samples)]
    for item in items:
        new.writestr(f"samples/{item['id']}_epoch_1.json", json.dumps(sample | item))
    new.writestr("summaries.json", json.dumps([summary | item for item in items]))
    new.writestr("header.json", json.dumps(header))
"""
TIMED = "import sys, time; {}; start = time.process_time(); n = {}; print(n, time.process_time() - start)"
OURS = TIMED.format(
    "from pathlib import Path; from truegain.reading.logs.formats import *; path = Path(sys.argv[1])",
    "len(read_log(path, path, '', Request(score='includes', texts=TEXTS), Remarks())[0].ids)",
)
PEERS = {
    "read_eval_log": "len(log.read_eval_log(sys.argv[1]).samples)",
    "summaries, which lack the answers": "len(log.read_eval_log_sample_summaries(sys.argv[1]))",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=10_000)
    parser.add_argument("--inspect-python", default=sys.executable, help="a Python that has inspect-ai")
    options = parser.parse_args()

    def measure(program: str, python: str = sys.executable) -> tuple[float, float]:
        cost = cost_of("-c", program, path, python=python)
        samples, seconds = cost.output.split()
        assert int(samples) == options.samples, "samples were lost"
        return float(seconds), cost.megabytes

    with TemporaryDirectory() as folder:
        path = Path(folder, "log.eval")
        cost_of("-c", WRITE, SEED_LOG, path, options.samples, 500)
        ours, peak = measure(OURS.replace("TEXTS", "True"))
        print(f"{options.samples:,} transcripts: {ours:.2f} s of CPU without imports, peak {peak:.0f} MB")
        for name, call in PEERS.items():
            theirs, memory = measure(TIMED.format("from inspect_ai import log", call), options.inspect_python)
            print(f"  {ours / theirs:.2f} times Inspect's {name} ({theirs:.2f} s, {memory:.0f} MB)")
        cost_of("-c", WRITE, SEED_LOG, path, options.samples, 10_000)
        peak = measure(OURS.replace("TEXTS", "False"))[1]
        print(f"Scores alone, from transcripts 20 times as long: peak {peak:.0f} MB")


if __name__ == "__main__":
    main()
