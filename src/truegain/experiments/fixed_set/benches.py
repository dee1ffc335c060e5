"""Sets on which every answer's grade is known, so that a program can stand in for the people."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from truegain.auditing.set_betting import Floats
from truegain.experiments.field_tables import JUDGED, load_judged, read_table
from truegain.experiments.field_tables.judged import JUDGE_NAMES

# Arena is left out: each of its pairs has its own prompts.
RANKED = ("nq301", "xstest", "hanna", "imagenhub", "realsumm")
_GAINS = (0.03, 0.25)
_MOST_PAIRS = 8


@dataclass(frozen=True, eq=False)
class Bench:
    """Models on the same items. The arrays are shaped (model, item), and equal `answers` are identical."""

    title: str
    models: tuple[str, ...]
    human: Floats
    judged: Floats
    answers: NDArray[np.intp]

    @property
    def items(self) -> int:
        return self.human.shape[1]

    @property
    def distinct_answers(self) -> int:
        """The grades that it takes to grade everything once."""
        return self.items + int(np.count_nonzero(np.diff(np.sort(self.answers, axis=0), axis=0)))

    def only(self, *models: int) -> "Bench":
        chosen = list(models)
        names = tuple(self.models[model] for model in models)
        return Bench(self.title, names, self.human[chosen], self.judged[chosen], self.answers[chosen])

    def resampled(self, items: int, seed: int) -> "Bench":
        """A pool of rows drawn with replacement, each of which counts as an item of its own."""
        rows = np.random.default_rng(seed).integers(self.items, size=items)
        return Bench(
            self.title, self.models, self.human[:, rows], self.judged[:, rows], self.answers[:, rows]
        )

    def without_judge(self) -> "Bench":
        return replace(self, judged=np.full_like(self.judged, np.nan))


def made_up(human: Floats, judged: Floats) -> Bench:
    """A bench of numbered models, whose answers all differ."""
    models = np.arange(len(human))
    return Bench("Simulated", tuple(map(str, models)), human, judged, np.indices(human.shape)[0])


def load_bench(name: str, judge: str | None = None) -> Bench:
    """One of `RANKED`, with the judge of that name, or else the table's first."""
    table = read_table(name)
    column = next(each for each in table if each in JUDGE_NAMES and judge in (None, JUDGE_NAMES[each]))
    if "answer" not in table:
        table["answer"] = table["system"].factorize()[0]
    human, judged, answers = (
        table.pivot(index="system", columns="item", values=each) for each in ("human", column, "answer")
    )
    return Bench(
        JUDGED[name], tuple(human.index), human.to_numpy(float), judged.to_numpy(float), answers.to_numpy()
    )


def chosen_pairs(name: str) -> list[Bench]:
    """Up to eight pairs of a judged set, evenly spaced among those with gains of 3 to 25 points."""
    pairs = sorted(
        (each for each in load_judged(name) if _GAINS[0] <= each.gain <= _GAINS[1]),
        key=lambda each: each.gain,
    )
    pairs = [
        pairs[place] for place in np.unique(np.linspace(0, len(pairs) - 1, _MOST_PAIRS).round().astype(int))
    ]
    if name in RANKED:
        bench = load_bench(name)
        return [bench.only(*map(bench.models.index, (each.incumbent, each.candidate))) for each in pairs]
    return [
        made_up(
            np.array([each.incumbent_human, each.candidate_human]),
            np.array([each.incumbent_judged[:, 0], each.candidate_judged[:, 0]]),
        )
        for each in pairs
    ]
