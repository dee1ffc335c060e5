"""How long `audit start` takes with the grades of many earlier audit files, against starting with none."""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import truegain


def write_model(folder: Path, week: int, items: int) -> Path:
    """A model that repeats half of the answers that others gave."""
    rng, path = np.random.default_rng(week), folder / f"model-{week}.csv"
    styles, right = np.where(rng.random(items) < 0.5, 0, week), rng.random(items) < 0.6
    rows = (
        f"q{n},Question {n},{'Some words. ' * 20}{styles[n]} {right[n]},{right[n]:d}" for n in range(items)
    )
    path.write_text("\n".join(["id,question,answer,score", *rows]), encoding="utf-8")
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=100)
    parser.add_argument("--items", type=int, default=1000)
    parser.add_argument("--labels", type=int, default=100, help="items graded in each earlier audit")
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        folder = Path(name)
        models = [write_model(folder, week, options.items) for week in range(options.files + 2)]
        earlier = [folder / f"{week}.audit" for week in range(options.files)]
        for week, path in enumerate(earlier):
            audit = truegain.start_audit(models[week : week + 2], path, scope="set")
            for item in audit.next_items(options.labels):
                answers = audit.wanted(item).items()
                audit.record(item, {system: answer.text.endswith("True") for system, answer in answers})
            audit.close()
        for reuse in ([], earlier):
            began = time.process_time()
            truegain.start_audit(models[-2:], folder / f"with-{len(reuse)}.audit", scope="set", reuse=reuse)
            print(f"{len(reuse):>4} earlier files: {time.process_time() - began:.2f} CPU seconds")


if __name__ == "__main__":
    main()
