"""Two bettors per audit: one on "better", one on "worse".

Grades are scaled so that x, the candidate's minus the incumbent's, lies in [-1, 1]. A bettor guesses x from
the judges, and corrects the guess whenever a person checks. The corrected value has the mean of x whatever
the guess, so wealth cannot be expected to grow unless the bettor is right. The first two functions carry the
guarantee; the rest only chooses the bets.
"""

import numpy as np

from truegain.auditing.portable import log
from truegain.auditing.sampling import Flags, Floats, Indices, Opinions, Schedule
from truegain.auditing.strategy import Strategy

BETTER, WORSE = 0, 1
_SIDES = np.array([[1.0], [-1.0]])  # the bettor on "worse" is the bettor on "better" with every sign turned


def wealth_factor(stake: Floats, guess: Floats, null: Floats, surprise: Floats) -> Floats:
    """Return the factor by which one item multiplies wealth.

    Args:
        stake: The bet per unit of gain, fixed before the item is seen.
        guess: The guess at x, from the judges' scores.
        null: The gain that is bet against.
        surprise: (x - guess) / chance if a person checked the item, and otherwise 0.
    """
    return 1 + stake * (guess + surprise - null)


def safe_guess(guess: Floats, stake: Floats, chance: Floats, null: Floats, floor: float) -> Floats:
    """Lower a guess until even x = -1 leaves a factor of `floor`. Needs stake (1 + null) <= 1 - floor."""
    exposure = np.maximum(stake * (1 / chance - 1), 1e-9)
    return np.minimum(guess, np.maximum(1 - floor - stake * (1 + null), 0.0) / exposure - 1)


def choose_step(
    shortfall: Floats, left: Floats, used: Floats, evidence: Floats, strategy: Strategy
) -> Floats:
    """Return the standard deviation wanted of the next label's change in log wealth.

    Args:
        shortfall: log(1 / alpha) minus log wealth.
        left: Labels still expected.
        used: Labels so far.
        evidence: The sum of the gains seen so far, in standard deviations of one label.
    """
    cruise = strategy.cruise / np.sqrt(used + left)
    root = np.sqrt(used)
    # A side that is plainly losing raises its stake as well, which narrows its end of the interval.
    lead = np.maximum(
        evidence + strategy.opening - strategy.plain * root, -evidence - strategy.against * root
    )
    plain_gain = lead / (used + strategy.spread_weight + strategy.patience)
    plain_gain = np.minimum(plain_gain, np.sqrt(2 * shortfall / strategy.plain_landing))
    landing = np.sqrt(2 * shortfall / strategy.landing)
    usual = np.maximum(np.minimum(cruise, landing), plain_gain)
    return np.maximum(usual, strategy.hurry * np.sqrt(2 * shortfall / left))


class Regression:
    """Slopes of x on the judges' signals in each of many runs, by recursive least squares."""

    def __init__(self, judges: int, runs: int, slope: float, doubt: float):
        self.slopes = np.full((judges, runs), slope / judges)
        self._doubt = np.repeat((np.eye(judges) * (doubt * doubt / judges))[..., None], runs, axis=2)

    def update(self, runs: Indices, signal: Floats, error: Floats, noise: Floats) -> None:
        """Learn from one label in each of some runs, whose error has about the variance `noise`."""
        doubt = self._doubt[..., runs]
        # Python's sum adds in a fixed order; a matrix product need not.
        direction = sum(doubt * signal[:, None], np.zeros_like(signal))
        scale = sum(direction * signal, noise)
        self.slopes[:, runs] += direction * (error / scale)
        self._doubt[..., runs] = doubt - direction * direction[:, None] / scale


class Bettors:
    """The state of both bettors in each of many runs, advanced one round at a time.

    Attributes:
        shortfall: Shaped (side, run). log(1 / alpha) minus log wealth; the side has won once it is negative.
        bounds: Shaped (side, run). The best lower bounds so far on the gain and on its negative.
        labels: Labels used by each run.
        position: Items passed by each run.
        given_up: Whether neither verdict is within reach.
    """

    def __init__(
        self, opinions: Opinions, schedule: Schedule, alpha: float, margin: float, strategy: Strategy
    ):
        judges, runs, self._items = opinions.signal.shape
        self._opinions, self._schedule, self._strategy, self._margin = opinions, schedule, strategy, margin
        self._null = -margin * _SIDES
        self._goal = float(-log(alpha))
        self._ends = np.flatnonzero(schedule.closes)
        self._round = np.searchsorted(self._ends, np.arange(runs) * self._items)
        self._last_round = np.append(self._round[1:], len(self._ends))
        self.shortfall = np.full((2, runs), self._goal)
        self.bounds = np.full((2, runs), -1.0)
        self.labels = np.zeros(runs)
        self.position = np.zeros(runs, dtype=np.intp)
        self.given_up = np.zeros(runs, dtype=bool)
        self._staked = np.zeros((2, runs))
        self._sum = np.zeros(runs)
        self._squares = np.full(runs, strategy.spread * strategy.spread_weight)
        self._errors = self._squares.copy()
        self._regression = Regression(judges, runs, strategy.slope, strategy.slope_doubt)

    @property
    def exhausted(self) -> Flags:
        """Whether each run has played its last round."""
        return self._round == self._last_round

    @property
    def stopped(self) -> Flags:
        """Whether each run has a verdict, has given up or has played its last round."""
        return (self.shortfall < 0).any(axis=0) | self.given_up | self.exhausted

    def round_ends(self, runs: Indices) -> Indices:
        """Return the last item of each run's next round, as an index into a flattened (run, item) array."""
        return self._ends[self._round[runs]]

    def play(self, runs: Indices, answers: Floats) -> None:
        """Play the next round of some runs, given x for each round's last item (ignored unless asked).

        Shaped (2, run), `answers` holds the least and the most that x may be. Each side takes its worst case.
        """
        schedule, strategy, slopes = self._schedule, self._strategy, self._regression.slopes
        starts, ends = runs * self._items + self.position[runs], self.round_ends(runs)
        lengths = ends + 1 - starts
        last = np.cumsum(lengths) - 1
        first = last + 1 - lengths
        owner = np.repeat(np.arange(len(runs)), lengths)
        items = np.arange(len(owner)) + (starts - first)[owner]

        rate = schedule.rate.take(starts)
        stake = rate * self._choose_bets(runs, np.maximum(schedule.left.take(starts), 1.0))
        chance = schedule.chance.take(items)
        differs = chance > 0
        chance[~differs] = 1.0
        signal = self._opinions.signal.reshape(len(slopes), -1).take(items, axis=1)
        offset = np.maximum(-self._margin / self._opinions.share.take(starts), -1.0)
        guess = sum(slopes[:, runs].take(owner, axis=1) * signal, offset[owner]) * differs
        guess = np.minimum(np.maximum(guess, -1.0), 1.0)

        asked = schedule.asked.take(ends)
        correction = asked / chance[last]
        stakes = stake.take(owner, axis=1)
        guesses = safe_guess(_SIDES * guess, stakes, chance, self._null, strategy.floor)
        surprise = np.zeros_like(guesses)
        surprise[:, last] = (_SIDES * answers - guesses[:, last]) * correction
        factors = np.where(differs, wealth_factor(stakes, guesses, self._null, surprise), 1.0)
        growth = log(np.multiply.reduceat(factors, first, axis=1))
        if self._margin:  # a long stretch of identical answers could overflow the product
            growth += np.bincount(owner, ~differs) * log(1 - stake * self._null)

        self.shortfall[:, runs] = shortfall = self.shortfall[:, runs] - growth
        self._staked[:, runs] = staked = self._staked[:, runs] + stake * lengths
        self.bounds[:, runs] = np.maximum(self.bounds[:, runs], self._null - shortfall / staked)
        self.labels[runs] = used = self.labels[runs] + asked
        self.position[runs] += lengths
        self._round[runs] += 1
        left = np.maximum(schedule.left.take(ends) - asked, 0.0)
        self.given_up[runs] = (used > left) & self._out_of_reach(shortfall, left, used).all(axis=0)

        error = ((answers if answers.ndim == 1 else (answers[0] + answers[1]) / 2) - guess[last]) * asked
        gain = rate * (np.bincount(owner, guess) + error * correction + self._margin * lengths)
        self._sum[runs] += gain
        self._squares[runs] += gain * gain
        self._errors[runs] = errors = self._errors[runs] + error * error
        self._regression.update(
            runs, signal[:, last] * asked, error, errors / (used + strategy.spread_weight)
        )

    def _out_of_reach(self, shortfall: Floats, left: Floats, used: Floats) -> Flags:
        share_left = left / np.maximum(used + left, 1.0)
        return shortfall > self._goal * (self._strategy.reach + self._strategy.reach_slope * share_left)

    def _choose_bets(self, runs: Indices, left: Floats) -> Floats:
        """Return each side's stake, per unit of the sampling rate."""
        strategy, used, shortfall = self._strategy, self.labels[runs], self.shortfall[:, runs]
        spread = np.sqrt(self._squares[runs] / (used + strategy.spread_weight))
        step = choose_step(
            np.maximum(shortfall, 0.01), left, used, _SIDES * self._sum[runs] / spread, strategy
        )
        # A side that has won or cannot win bets steadily, which is best for its end of the interval.
        settled = (shortfall < 0) | self._out_of_reach(shortfall, left, used)
        step = np.where(settled, strategy.cruise / np.sqrt(used + left), step)
        return np.minimum(step / spread, strategy.boldest / np.maximum(1 + self._null, 0.5))
