"""The named sets of constants by which an audit samples and bets.

No constant here bears on validity, only on the number of labels. A released strategy never changes: an audit
stores its name, and a better one is added under a new name.
"""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Strategy:
    """The constants for a population, chosen on simulated laws by `benchmarks/audit_tuning.py`.

    Attributes:
        first_share: The share of alpha for the first budget. Extensions divide the rest.
        steering: How much likelier a check is where the judges see the largest difference than at a tie.
        slope: The prior guess at how much of the judges' difference people confirm.
        slope_doubt: The prior standard deviation of that guess.
        spread: The prior variance that one label adds to the evidence.
        spread_weight: How many labels that prior is worth.
        cruise: The usual standard deviation of a step in log wealth, times the root of the budget.
        hurry: The multiple of the step that would just reach the goal with the labels left.
        landing: Near the goal, steps shrink as if this many labels were left, so as not to overshoot.
        plain: The standard errors by which a gain must beat the usual step before the step is raised.
        boldest: The largest bet, as a share of the one that a single label could wipe out.
        floor: The smallest share of its wealth that a bettor keeps after any one item.
        reach: The shortfall, as a multiple of log(1 / alpha), that is given up when no label is left.
        reach_slope: How much that multiple grows with the share of labels left.
        opening: The evidence that a bettor credits itself with before the first label.
        patience: How many more labels must share that evidence before it raises the step.
        against: The standard errors by which a side must be losing before it bets for the interval's sake.
        plain_landing: As `landing`, for a step that a plain gain has raised.
        first_rate: Without a budget, the chance of a check at the start. It is 0 if a budget is needed.
        ramp: The share of the items, beyond a small pool's, over which that chance rises to 1.
        small_pool: The number of differing items up to which every one is checked.
        keyed_order: Whether the order of the items depends on the scores, as well as on the seed.
    """

    first_share: float = 0.85
    steering: float = 0.5
    slope: float = 0.5
    slope_doubt: float = 0.25
    spread: float = 0.2
    spread_weight: float = 6.0
    cruise: float = 2.8
    hurry: float = 1.0
    landing: float = 40.0
    plain: float = 1.25
    boldest: float = 0.95
    floor: float = 0.02
    reach: float = 0.9
    reach_slope: float = 2.4
    opening: float = 0.0
    patience: float = 0.0
    against: float = 1e9
    plain_landing: float = 1e-9
    first_rate: float = 0.0
    ramp: float = 0.0
    small_pool: float = 0.0
    keyed_order: bool = False

    @property
    def is_open(self) -> bool:
        """Whether it is for an audit with no budget."""
        return self.first_rate > 0

    def against_a_bar(self, bar: float) -> "Strategy":
        """Return the same with a prior fit for grades on [-1, 1] whose mean is `bar`.

        Near an end of the range, a run of clean grades says little of the variance until a few bad ones are
        due, and a bold stake would not survive the first.
        """
        calm = 1 - 0.35 * bar * bar
        return replace(
            self,
            spread=1 - bar * bar,
            spread_weight=self.spread_weight / (1 - abs(bar)),
            hurry=self.hurry * calm,
            cruise=self.cruise * calm * calm,
            opening=self.opening * calm * calm,
        )

    def share(self, stage: int) -> float:
        """Return the share of alpha for stage 0, 1, 2... Each extension takes two thirds of the rest."""
        return self.first_share if stage == 0 else (1 - self.first_share) * 2 / 3**stage


@dataclass(frozen=True)
class SetStrategy:
    """The constants for a fixed set. Most were tuned on simulated laws.

    Attributes:
        steering: How much weight a draw gains where the judges part the systems the most.
        rarity: The mean disagreement of judges at which that gain is halved.
        oddness: How much weight a draw gains where the judges' verdict on the item is a rare one.
        shared_weight: The weight of an item that every system answered alike. Other weights are at least 1.
        slope: The prior guess at how much of the judges' difference people confirm.
        slope_weight: The sum of squared judged differences that this guess is worth.
        spread: The prior variance of one draw.
        spread_weight: How many draws that prior is worth.
        boldness: The lead that a bet expects, in standard errors.
        cushion: What a bet keeps in hand against the worst answer that the bounds allow.
        caution: How much more it keeps, for each unit of variance.
        dropping_share: In a ranking with a tolerance, the share of alpha for dropping models.
    """

    steering: float = 2.0
    rarity: float = 0.1
    oddness: float = 1.5
    shared_weight: float = 0.25
    slope: float = 0.6
    slope_weight: float = 3.0
    spread: float = 0.15
    spread_weight: float = 4.0
    boldness: float = 1.7
    cushion: float = 0.01
    caution: float = 0.6
    dropping_share: float = 0.75


STRATEGY, OPEN_STRATEGY, SAMPLE_STRATEGY, SET_STRATEGY = "paced-2", "open-1", "sample-1", "set-1"
SET_STRATEGIES = {SET_STRATEGY: SetStrategy()}
STRATEGIES = {
    "paced-1": Strategy(),
    "paced-2": Strategy(first_share=0.95, landing=25.0, boldest=0.99, floor=0.005, keyed_order=True),
    "open-1": Strategy(
        first_share=1.0,
        cruise=1.5,
        hurry=1.1,
        plain=0.9,
        boldest=0.99,
        floor=0.005,
        reach=float("inf"),
        opening=4.0,
        patience=10.0,
        against=1.0,
        plain_landing=8.0,
        first_rate=0.25,
        ramp=0.25,
        small_pool=500.0,
        keyed_order=True,
    ),
}


def newest(*, capped: bool) -> str:
    """Return the name of the strategy that a new audit of a population gets."""
    return STRATEGY if capped else OPEN_STRATEGY
