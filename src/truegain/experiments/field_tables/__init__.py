"""Public labels and scores that ship with the package, without any text. NOTICE.md has credit and licences.

`read_table` gives any table as a data frame. `load_judged` gives the six sets in which people and automatic
judges graded the same answers, as pairs of systems. `experiments.real_noise.sets` reads class labels.
"""

from dataclasses import dataclass, replace
from importlib.resources import files
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

TABLES = ("ecg", "noisebench", "llmbar", "nq301", "xstest", "hanna", "arena", "imagenhub", "realsumm")
JUDGED = {
    "nq301": "NQ301",
    "xstest": "XSTest",
    "hanna": "HANNA",
    "arena": "Arena",
    "imagenhub": "ImagenHub",
    "realsumm": "REALSumm",
}
JUDGE_NAMES = {
    "judge_gpt4": "GPT-4",
    "judge_davinci003": "davinci-003",
    "judge_bem": "BEM",
    "judge_exact": "Exact match",
    "judge_strmatch": "Prefix match",
    "judge_chatgpt": "ChatGPT",
    "judge_beluga13b": "Beluga-13B",
    "judge_orcaplatypus": "OrcaPlatypus",
    "judge_mistral7b": "Mistral-7B",
    "judge_llama13b": "Llama-13B",
    "judge_claude3opus": "Claude 3 Opus",
    "judge_gpt35": "GPT-3.5",
    "judge_gpt4o": "GPT-4o",
    "judge_gpt4v": "GPT-4V",
    "judge_gemini": "Gemini",
    "judge_llava": "LLaVA",
    "judge_rouge1_recall": "ROUGE-1 recall",
    "judge_rouge2_recall": "ROUGE-2 recall",
    "judge_rouge2_f": "ROUGE-2 F",
    "judge_bertscore_recall": "BERTScore",
    "judge_moverscore": "MoverScore",
}

Scores = NDArray[np.float64]


def read_table(name: str) -> pd.DataFrame:
    """One of `TABLES`, with the columns that NOTICE.md describes."""
    if name not in TABLES:
        raise ValueError(f"name must be one of {', '.join(TABLES)}, got {name!r}")
    with (files(__package__) / f"{name}.csv").open("rb") as file:
        return pd.read_csv(file)


@dataclass(frozen=True, eq=False, kw_only=True)
class JudgedPair:
    """Two systems on the same items, with scores from 0 to 1.

    The human scores are shaped (items,). The judges' are shaped (items, judges), with NaN for no verdict.
    """

    data: str
    incumbent: str
    candidate: str
    judges: tuple[str, ...]
    incumbent_human: Scores
    candidate_human: Scores
    incumbent_judged: Scores
    candidate_judged: Scores

    @property
    def gain(self) -> float:
        """The candidate's mean human score less the incumbent's. An exact tie gives exactly zero."""
        return round(float(np.mean(self.candidate_human - self.incumbent_human)), 12)

    def swapped(self) -> "JudgedPair":
        return replace(
            self,
            incumbent=self.candidate,
            candidate=self.incumbent,
            incumbent_human=self.candidate_human,
            candidate_human=self.incumbent_human,
            incumbent_judged=self.candidate_judged,
            candidate_judged=self.incumbent_judged,
        )


def load_judged(name: str) -> list[JudgedPair]:
    """Every pair of systems in one of `JUDGED`, once, with the one that people prefer as the candidate.

    An Arena vote gives 1 to the winner and 0 to the loser, or a half to each.
    """
    if name not in JUDGED:
        raise ValueError(f"name must be one of {', '.join(JUDGED)}, got {name!r}")
    table = read_table(name)
    columns = ["human", *(column for column in table if column in JUDGE_NAMES)]
    if name == "arena":
        votes = table.groupby(["system_a", "system_b"])[columns]
        pairs = [_pair(name, {first: 1 - vote, second: vote}) for (first, second), vote in votes]
    else:
        systems = dict(list(table.sort_values("item").groupby("system")[columns]))
        pairs = [_pair(name, dict(two)) for two in combinations(systems.items(), 2)]
    return [pair if pair.gain >= 0 else pair.swapped() for pair in pairs]


def _pair(name: str, scores: dict[str, pd.DataFrame]) -> JudgedPair:
    (incumbent, old), (candidate, new) = scores.items()
    return JudgedPair(
        data=JUDGED[name],
        incumbent=incumbent,
        candidate=candidate,
        judges=tuple(JUDGE_NAMES[column] for column in old.columns[1:]),
        incumbent_human=old["human"].to_numpy(float),
        candidate_human=new["human"].to_numpy(float),
        incumbent_judged=old.iloc[:, 1:].to_numpy(float),
        candidate_judged=new.iloc[:, 1:].to_numpy(float),
    )
