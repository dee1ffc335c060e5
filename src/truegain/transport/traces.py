"""A paired evaluation written down fully enough to be run again.

A trace is one UTF-8 JSON object, with the fields that `_encode` writes. `joint` has a row for each of the
incumbent's outcomes and a column for each of the candidate's. Replay takes `n` raw words from NumPy's
`PCG64(seed)`, a stream that NumPy keeps fixed, and divides the top 53 bits of each by 2^53. Each number picks
the first entry of `joint`, read row by row, whose cumulative mass exceeds it. That checks consistency, not
authorship: it does not notice a trace that was recorded afresh.
"""

import json
import math
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from truegain.core.bounded_mean import MeanInterval
from truegain.core.checks import check_whole
from truegain.core.files import write_atomically
from truegain.transport.cells import CellComparison, EvaluationCell, Plan
from truegain.transport.couplings import Coupling

FORMAT = "truegain-trace"
FORMAT_VERSION = 1
MAX_PAIRS = 10_000_000


@dataclass(frozen=True, eq=False, kw_only=True)
class Trace:
    """Both cells, their coupling and plans, the draws' seed, and the estimate that came out."""

    cells: CellComparison
    coupling: Coupling
    incumbent_plan: Plan
    candidate_plan: Plan
    n: int
    seed: int
    estimate: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "n", check_whole(self.n, "n", least=1))
        object.__setattr__(self, "seed", check_whole(self.seed, "seed"))
        if self.n > MAX_PAIRS:
            raise ValueError(f"n must be at most {MAX_PAIRS:,} in a trace; got {self.n:,}")
        if not -1 <= self.estimate <= 1:
            raise ValueError(f"estimate must lie in [-1, 1]; got {self.estimate!r}")
        for side in ("incumbent", "candidate"):
            plan, budget = getattr(self, f"{side}_plan"), getattr(self.cells, side).budget
            if not plan.fits(budget):
                raise ValueError(f"{side}_plan costs {plan.cost:g}, over its cell's budget of {budget:g}")

    @property
    def cost(self) -> float:
        return self.incumbent_plan.cost + self.candidate_plan.cost

    def replay(self, *, alpha: float = 0.05) -> MeanInterval:
        """Repeat the draws. Raises ValueError unless they give the recorded estimate."""
        interval = _run(self, alpha)
        if interval.estimate is None or not math.isclose(interval.estimate, self.estimate, abs_tol=1e-12):
            raise ValueError(f"the trace records {self.estimate!r} but replays to {interval.estimate!r}")
        return interval

    def save(self, path: str | Path) -> None:
        """Write JSON. An existing file is replaced only once the new one is complete."""
        write_atomically(Path(path), json.dumps(_encode(self), indent=2) + "\n")


def record_trace(
    cells: CellComparison,
    coupling: Coupling,
    *,
    incumbent_plan: Plan,
    candidate_plan: Plan,
    n: int,
    seed: int,
) -> Trace:
    """Draw n pairs from the coupling and record everything that determined their estimate."""
    blank = Trace(
        cells=cells,
        coupling=coupling,
        incumbent_plan=incumbent_plan,
        candidate_plan=candidate_plan,
        n=n,
        seed=seed,
        estimate=0.0,
    )
    return replace(blank, estimate=_run(blank, 0.05).estimate or 0.0)


def load_trace(path: str | Path) -> Trace:
    """Read a trace, repeating every check made when it was recorded. Call `replay` to check its estimate."""
    try:
        return _decode(json.loads(Path(path).read_text(encoding="utf-8")))
    except KeyError as error:
        raise ValueError(f"{path} is not a usable trace: it lacks the field {error}") from None
    except (TypeError, ValueError) as error:
        raise ValueError(f"{path} is not a usable trace: {error}") from None


def _run(trace: Trace, alpha: float) -> MeanInterval:
    # NumPy promises that PCG64's raw stream never changes, and makes no such promise for its samplers.
    uniforms = (np.random.PCG64(trace.seed).random_raw(trace.n) >> np.uint64(11)) * 2.0**-53
    joint = trace.coupling.joint
    edges = np.cumsum(joint.ravel())
    pairs = np.searchsorted(edges / edges[-1], uniforms, side="right")
    return trace.coupling.estimate(np.bincount(pairs, minlength=joint.size).reshape(joint.shape), alpha=alpha)


def _encode(trace: Trace) -> dict[str, Any]:
    sides = {
        side: {
            "cell": asdict(getattr(trace.cells, side)),
            "plan": dict(getattr(trace, f"{side}_plan").stages),
            "scores": getattr(trace.coupling, f"{side}_scores").tolist(),
        }
        for side in ("incumbent", "candidate")
    }
    return {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        **sides,
        "changed": list(trace.cells.changed),
        "joint": trace.coupling.joint.tolist(),
        "n": trace.n,
        "seed": trace.seed,
        "estimate": trace.estimate,
    }


def _decode(content: Any) -> Trace:
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise ValueError(f"its format field is not {FORMAT!r}")
    if content["version"] != FORMAT_VERSION:
        raise ValueError(f"it has version {content['version']!r}; this truegain reads {FORMAT_VERSION}")
    incumbent, candidate = content["incumbent"], content["candidate"]
    return Trace(
        cells=CellComparison(
            EvaluationCell(**incumbent["cell"]),
            EvaluationCell(**candidate["cell"]),
            tuple(content["changed"]),
        ),
        coupling=Coupling(content["joint"], incumbent["scores"], candidate["scores"]),
        incumbent_plan=Plan(incumbent["plan"]),
        candidate_plan=Plan(candidate["plan"]),
        n=content["n"],
        seed=content["seed"],
        estimate=content["estimate"],
    )
