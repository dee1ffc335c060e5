"""Sets, real and simulated, on which every answer's grade is known, so that a program can do the grading."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from truegain.auditing.sampling import Floats
from truegain.experiments.field_tables import JUDGE_NAMES, JUDGED, load_judged, read_table

# Arena is left out: each of its pairs has its own prompts.
RANKED = ("nq301", "xstest", "hanna", "imagenhub", "realsumm")
_GAINS = (0.03, 0.25)
_MOST_PAIRS = 8
# How strongly two models' answers to one item go together, and how noisy the judge is.
_LIKENESS = {"right or wrong": (0.5, 0.95), "ratings": (0.2, 0.7), "preferences": (-1.0, -1.0)}
_JUDGE_NOISE = {"sharp": 0.1, "good": 0.3, "fair": 0.7, "poor": 2.0}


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


def simulated_pair(kind: str, judge: str, items: int, lead: float, seed: int) -> tuple[Floats, Floats]:
    """People's grades and a judge's scores of two models, each shaped (model, item).

    Each answer has a hidden quality, and the candidate's is higher by `lead` standard deviations on average.
    The judge sees it with noise, half of which it repeats on the item's other answer.
    """
    rng = np.random.default_rng(seed)

    def noise(likeness: float) -> Floats:
        first, other = rng.standard_normal((2, items))
        return np.array([first, likeness * first + np.sqrt(1 - likeness**2) * other])

    quality = noise(rng.uniform(*_LIKENESS[kind])) + np.array([[-lead / 2], [lead / 2]])
    seen = quality + _JUDGE_NOISE[judge] * noise(-1.0 if kind == "preferences" else 0.5)
    both = np.array([quality, seen])
    if kind == "right or wrong":
        both = both > ndtri(rng.uniform(0.05, 0.5))
    elif kind == "ratings":
        both = np.clip(0.5 + rng.uniform(0.1, 0.25) * both, 0, 1)
    else:
        both = 0.5 + np.sign(both) * (np.abs(both) > 0.4) / 2
    return both[0].astype(float), both[1].astype(float)


def tuning_pairs() -> dict[tuple[str, str, int, float], tuple[Floats, Floats]]:
    """A pair of each kind, judge, size and lead."""
    cases = product(_LIKENESS, _JUDGE_NOISE, (150, 400, 3000), (0.2, 0.3, 0.5, 0.8))
    return {case: simulated_pair(*case, seed) for seed, case in enumerate(cases)}
