"""Fitting the candidates, choosing one, and locking the choice.

This module is handed reports and next anchors. It imports nothing that knows the ledger or the audit.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truegain.evidence.fingerprints import policy_identifier
from truegain.experiments.mutable_state.protocol import Protocol
from truegain.memory import policies
from truegain.memory.hmm import Floats, HiddenMarkovModel
from truegain.memory.learners import HiddenMarkovFilter, SuffixPredictor, fit_filter, fit_suffix
from truegain.memory.reports import Reports

INCUMBENT = "last-write-wins"
HARMFUL = "constant-one"
NOUS_ROOT_CAPPED = {"native-nous": False, "root-capped-nous": True}
SUFFIX_LENGTHS = {"suffix-one": 1, "suffix-two": 2}
HMM_IS_JOINT = {"independent-hmm": False, "joint-hmm": True}
CANDIDATES = (*NOUS_ROOT_CAPPED, *SUFFIX_LENGTHS, *HMM_IS_JOINT)


@dataclass(frozen=True)
class Experience:
    """All that fitting and selection may see of a split."""

    reports: Reports
    next_anchor: NDArray[np.int8]


@dataclass(frozen=True)
class LockedPolicies:
    """The fitted candidates, with each one's next-anchor accuracy on the development split."""

    learned: dict[str, SuffixPredictor | HiddenMarkovFilter]
    development_accuracy: dict[str, float]

    @property
    def selected(self) -> str:
        """The best candidate; a tie goes to the earlier, simpler one."""
        return max(CANDIDATES, key=self.development_accuracy.__getitem__)

    @property
    def identifier(self) -> str:
        """The selected policy's name with a hash of the lock, so that no refit can use its receipt."""
        return policy_identifier(self.selected, self.to_dict())

    def belief(self, name: str, reports: Reports) -> Floats:
        if name in NOUS_ROOT_CAPPED:
            return policies.nous_belief(reports, root_capped=NOUS_ROOT_CAPPED[name])
        return self.learned[name].belief(reports)

    def answer(self, name: str, reports: Reports) -> NDArray[np.int8]:
        return policies.most_believed(self.belief(name, reports))

    def answers(self, reports: Reports) -> dict[str, NDArray[np.int8]]:
        """The answers of every policy in the study."""
        candidates = {name: self.answer(name, reports) for name in CANDIDATES}
        return {
            INCUMBENT: policies.last_write_wins(reports),
            "current-anchor": policies.single_source(reports, 0),
            **candidates,
            "selected": candidates[self.selected],
            HARMFUL: policies.constant(reports, 1),
        }

    def to_dict(self) -> dict[str, Any]:
        parameters = {
            name: policy.chance.tolist()
            if isinstance(policy, SuffixPredictor)
            else {part: law.tolist() for part, law in vars(policy.model).items()}
            for name, policy in self.learned.items()
        }
        return {"selected": self.selected, "development_accuracy": self.development_accuracy, **parameters}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "LockedPolicies":
        learned: dict[str, SuffixPredictor | HiddenMarkovFilter] = {}
        for name, length in SUFFIX_LENGTHS.items():
            learned[name] = SuffixPredictor(length, np.array(stored[name]))
        for name, joint in HMM_IS_JOINT.items():
            laws = {part: np.array(law) for part, law in stored[name].items()}
            learned[name] = HiddenMarkovFilter(joint, HiddenMarkovModel(**laws))
        return cls(learned, stored["development_accuracy"])


def fit_and_lock(
    protocol: Protocol, training: Experience, development: Experience, rng: np.random.Generator
) -> LockedPolicies:
    learned: dict[str, SuffixPredictor | HiddenMarkovFilter] = {}
    for name, length in SUFFIX_LENGTHS.items():
        learned[name] = fit_suffix(
            training.reports, training.next_anchor, length=length, smoothing=protocol.suffix_smoothing
        )
    for name, joint in HMM_IS_JOINT.items():
        learned[name] = fit_filter(
            training.reports,
            joint=joint,
            iterations=protocol.iterations,
            restarts=protocol.restarts,
            pseudocount=protocol.emission_pseudocount,
            rng=rng,
        )
    fitted = LockedPolicies(learned, {})
    accuracy = {
        name: float(np.mean(fitted.answer(name, development.reports) == development.next_anchor))
        for name in CANDIDATES
    }
    return replace(fitted, development_accuracy=accuracy)
