"""Sets of class labels in one shape: a row per label, a column per source."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, permutations

import numpy as np
import pandas as pd

from truegain.certification.table import Codes
from truegain.experiments.field_tables import JUDGE_NAMES, read_table
from truegain.experiments.seeds import derive_seed


@dataclass(frozen=True, eq=False, kw_only=True)
class FieldSet:
    """Labels are class indices. Any source may be a policy; those in `reporters` may also be the report.

    `clusters` numbers the independent units from 0. `left_out` counts rows that some source did not label.
    """

    name: str
    unit: str
    n_classes: int
    truth: Codes
    sources: dict[str, Codes]
    reporters: tuple[str, ...]
    clusters: Codes
    left_out: int = 0

    @property
    def n_clusters(self) -> int:
        return int(self.clusters.max()) + 1

    @property
    def shared_clusters(self) -> Codes | None:
        """`clusters`, or None if each row is one."""
        return self.clusters if self.n_clusters < len(self.truth) else None

    def rng(self, seed: int, *purpose: str) -> np.random.Generator:
        return np.random.default_rng(derive_seed("real_noise", seed, self.name, *purpose))

    def accuracy(self, source: str) -> float:
        return float(np.mean(self.sources[source] == self.truth))

    def pairs(self) -> Iterator[tuple[str, str]]:
        """Every two sources, once."""
        return combinations(self.sources, 2)

    def best_judge(self, *policies: str) -> str:
        """The most accurate source that may be the report on these policies."""
        return max((name for name in self.reporters if name not in policies), key=self.accuracy)

    def triples(self) -> Iterator[tuple[str, str, str]]:
        """Every (incumbent, candidate, report) of three different sources."""
        for report in self.reporters:
            for incumbent, candidate in permutations([name for name in self.sources if name != report], 2):
                yield incumbent, candidate, report

    def one_row_per_cluster(self, rng: np.random.Generator) -> Codes:
        """A uniformly chosen row of each cluster. Such rows are independent when the clusters are."""
        shuffled = rng.permutation(len(self.clusters))
        return shuffled[np.unique(self.clusters[shuffled], return_index=True)[1]]


def load_sets() -> list[FieldSet]:
    """ECG has a row per exam and finding, NoiseBench one per token, and LLMBar one per pair of answers.

    Besides the trainees, ECG's policies are a network and "never flag". Within a document of NoiseBench the
    tokens are sorted by their labels.
    """
    exams, counted, pairs = map(read_table, ("ecg", "noisebench", "llmbar"))
    tokens = counted.loc[counted.index.repeat(counted["tokens"])].drop(columns="tokens")
    return [
        _field_set("ECG", "exam", 2, exams.assign(Never=0), policies_only=("Network", "Never")),
        _field_set("NoiseBench", "document", 5, tokens),
        _field_set("LLMBar", "item", 2, pairs.assign(item=pairs.index)),
    ]


def load_judge_sets() -> list[FieldSet]:
    """NQ301 and Arena as classification: people's grade is the truth, and each judge is a source.

    XSTest has two judges, too few for a pair and a report, and HANNA's ratings are not classes.
    """
    answers, votes = map(read_table, ("nq301", "arena"))
    # Rounding turns BEM's probability into a verdict, and a vote of 0, 1/2 or 1 into a class.
    verdicts, classes = (
        (steps * table.filter(regex="human|judge_")).round().rename(columns={"human": "gold", **JUDGE_NAMES})
        for table, steps in ((answers, 1), (votes, 2))
    )
    return [
        _field_set("NQ301", "question", 2, verdicts.assign(question=answers["item"])),
        _field_set("Arena", "vote", 3, classes.assign(vote=votes.index)),
    ]


def _field_set(
    name: str, unit: str, classes: int, table: pd.DataFrame, policies_only: tuple[str, ...] = ()
) -> FieldSet:
    """From the columns "gold" and `unit`, and one for each source. Rows with a gap are left out."""
    whole = table.dropna()
    sources = {source: whole[source].to_numpy("int64") for source in whole if source != unit}
    return FieldSet(
        name=name,
        unit=unit,
        n_classes=classes,
        truth=sources.pop("gold"),
        sources=sources,
        reporters=tuple(source for source in sources if source not in policies_only),
        clusters=pd.factorize(whole[unit])[0],
        left_out=len(table) - len(whole),
    )
