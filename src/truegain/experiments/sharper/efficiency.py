"""Records needed for 80% power, rule by rule, against the normal-theory limit."""

import math
from collections.abc import Callable, Iterable, Mapping

import numpy as np
import pandas as pd
from scipy.special import ndtri

from truegain.certification.law import RecordLaw
from truegain.certification.margin import normal_limit
from truegain.certification.table import Mask
from truegain.core.checks import MAX_RECORDS
from truegain.experiments import verdicts
from truegain.experiments.controls.protocol import Protocol
from truegain.experiments.seeds import derive_seed
from truegain.experiments.verdicts import Samples
from truegain.planning.records import upgrade_law

POWER = 0.8
SEED, TRIALS = 4, 1_200  # the chapter's, which the benchmark and the README share
# The rules' names also seed their simulations.
PAPER, UNRESTRICTED = "The paper's certificate", "The unrestricted certificate"
PLAIN, DEFAULT = "Plain bet", "Hedged bet (the default)"

Verdicts = Callable[[Samples, float], Mask]
RULES: dict[str, Verdicts] = {
    PAPER: verdicts.hoeffding,
    UNRESTRICTED: verdicts.unrestricted,
    PLAIN: verdicts.plain_bet,
    DEFAULT: verdicts.betting,
}
_ROUNDS, _BISECTIONS, _SAMPLES_PER_BISECTION = 8, 8, 25


def grid_laws() -> dict[str, RecordLaw]:
    """The cells of the paper's grid in which the gain can be identified."""
    return {cell.name: cell.law for cell in Protocol().grid_cells() if cell.identifiable}


def upgrade_laws(disagreement: float) -> dict[str, RecordLaw]:
    """Ordinary upgrades with 2, 4 and 10 classes. Three reports in ten are noise, leaning to class 0."""
    return {
        f"upgrade-{disagreement}-K{size}": upgrade_law(disagreement, 0.3, n_classes=size, lean=0.6)
        for size in (2, 4, 10)
    }


def one_way_upgrade(disagreement: float) -> RecordLaw:
    """The two-class upgrade of `upgrade_laws`, with every change made from class 0 to class 1."""
    law = upgrade_laws(disagreement)[f"upgrade-{disagreement}-K2"]
    kept = law.incumbent <= law.candidate
    mass = np.where(law.incumbent < law.candidate, disagreement, law.history_mass)
    return RecordLaw(mass[kept], law.report_law[kept], law.incumbent[kept], law.candidate[kept])


def records_needed(
    law: RecordLaw,
    rule: Verdicts,
    *,
    alpha: float,
    trials: int,
    rng: np.random.Generator | int,
    power: float = POWER,
) -> float:
    """The simulated sample size for this power; NaN if 10,000 times the limit is not enough.

    A rough bisection comes first. Then a Robbins–Monro search spends the `trials` samples near the answer.
    """
    generator, limit = np.random.default_rng(rng), normal_limit(law, power=power, alpha=alpha)

    def shortfall(log_n: float, samples: int) -> float:
        return power - rule(Samples.draw(law, math.ceil(math.exp(log_n)), samples, generator), alpha).mean()

    low, high = math.log(limit / 4), math.log(limit * 10_000)
    if high > math.log(MAX_RECORDS) or shortfall(high, _SAMPLES_PER_BISECTION) > 0:
        return np.nan
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        low, high = (middle, high) if shortfall(middle, _SAMPLES_PER_BISECTION) > 0 else (low, middle)
    log_n = (low + high) / 2
    # How fast power grows with log n, for a test that needs this many records of a nearly normal margin.
    density = math.exp(-(ndtri(power) ** 2) / 2) / math.sqrt(2 * math.pi)
    slope = density * (ndtri(power) - ndtri(alpha)) * math.sqrt(math.exp(log_n) / limit) / 2
    for step in range(1, _ROUNDS + 1):
        log_n += shortfall(log_n, math.ceil(trials / _ROUNDS)) / (slope * step)
    return math.ceil(math.exp(log_n))


def measure(
    laws: Mapping[str, RecordLaw], rules: Iterable[str], *, trials: int, alpha: float = 0.05, seed: int = 0
) -> pd.DataFrame:
    """One row per law: its classes, its limit, and the records that each named rule needs."""
    rows = {}
    for name, law in laws.items():
        rows[name] = {"classes": len(law.classes), "limit": normal_limit(law, power=POWER, alpha=alpha)}
        for rule in rules:
            rng = derive_seed("sharper", seed, name, rule)
            rows[name][rule] = records_needed(law, RULES[rule], alpha=alpha, trials=trials, rng=rng)
    return pd.DataFrame.from_dict(rows, orient="index")


def ratios_to_limit(measured: pd.DataFrame) -> pd.DataFrame:
    """Each rule's records divided by the limit."""
    return measured.drop(columns=["classes", "limit"]).div(measured["limit"], axis=0)


def compare_rules(
    *, trials: int = TRIALS, alpha: float = 0.05, seed: int = SEED
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The records that each of `RULES` needs on the paper's grid, and on model upgrades."""
    shares = (0.2, 0.05, 0.02)
    upgrades = {f"one-way-{share}": one_way_upgrade(share) for share in shares}
    upgrades |= {name: law for share in shares for name, law in upgrade_laws(share).items()}
    return (
        measure(grid_laws(), RULES, trials=trials, alpha=alpha, seed=seed),
        measure(upgrades, RULES, trials=trials, alpha=alpha, seed=seed),
    )


def two_figures(records: float) -> int:
    """A simulated count of records, rounded to the precision that it has."""
    return round(float(f"{records:.2g}"))


def upgrade_table(upgrades: pd.DataFrame) -> pd.DataFrame:
    """The upgrades of `compare_rules`, as the chapter shows them."""
    headings = {"limit": "Limit", UNRESTRICTED: "Unrestricted", PAPER: "Paper's", DEFAULT: "Betting"}
    records = upgrades[list(headings)].map(two_figures, na_action="ignore").astype("Int64")
    laws = {
        "Changes": np.where(upgrades.index.str.startswith("one-way"), "One way", "Every way"),
        "Share": upgrades.index.str.extract(r"(0\.\d+)", expand=False).astype(float),
        "Classes": upgrades["classes"],
    }
    return pd.DataFrame(laws, index=upgrades.index).join(records.rename(columns=headings))
