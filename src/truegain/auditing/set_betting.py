"""Bets on the total of a fixed list of numbers, which are revealed in a random order.

Only sums, products, quotients and square roots of single numbers are used. IEEE 754 rounds each exactly, so
the bets are the same on every platform.
"""

import math

import numpy as np

from truegain.auditing.portable import log
from truegain.auditing.sampling import Floats
from truegain.auditing.strategy import SetStrategy

_BISECTIONS = 45


class Bettor:
    """One line of bets that a total is large. It tests every threshold at once.

    A draw with weight w, guess g and value x multiplies the wealth at threshold c by

        W (a + (x - b g) / w) / (a W - b G - S + c),

    where W and G sum the weights and guesses of the numbers still hidden, and S sums the others. Its mean is
    at most 1 if the total is at most c, for any reserve a and slope b chosen before the draw.

    Args:
        weights: In the order drawn, each number's weight in the draw.
        guesses: A guess at each.
        floors: The least that each can be.
        settled: The sum of the numbers that were known from the start.
        alpha: The chance of ever passing a threshold that the total does not exceed.
        planned: How many draws are sure to be made.
    """

    def __init__(
        self,
        weights: Floats,
        guesses: Floats,
        floors: Floats,
        settled: float,
        alpha: float,
        strategy: SetStrategy,
        planned: int = 0,
    ):
        self.played = 0
        self._weights, self._guesses, self._floors = weights, guesses, floors
        self._settled, self._goal, self._strategy, self._planned = settled, 1 / alpha, strategy, planned
        self._final_boldness = math.sqrt(2 * float(log(self._goal))) if planned else 0.0
        self._weight, self._guess, self._floor = (float(each.sum()) for each in (weights, guesses, floors))
        # The least reserves that cover every answer, at slopes 0 and 1. Between them, interpolation does.
        self._least_reserve = [float(((b * guesses - floors) / weights).max(initial=0)) for b in (0, 1)]
        self._mean_value = self._mean_guess = 0.0
        self._value_squares = self._guess_squares = self._products = 0.0
        self._payouts: list[float] = []
        self._prices: list[float] = []
        self._wealths: dict[float, tuple[int, float]] = {}

    @property
    def least(self) -> float:
        """The least that the total can be."""
        return self._settled + self._floor

    @property
    def estimate(self) -> float:
        """A regression estimate of the total."""
        slope = self._slope()
        residual = self._mean_value - slope * self._mean_guess
        return self._settled + slope * self._guess + residual * self._weight

    def play(self, value: float) -> None:
        """Bet on the next draw, and then learn its value."""
        reserve, slope = self._bet()
        weight, guess = self._weights.item(self.played), self._guesses.item(self.played)
        self._payouts.append(self._weight * (reserve + (value - slope * guess) / weight))
        self._prices.append(reserve * self._weight - slope * self._guess - self._settled)
        self._settled += value
        self._weight -= weight
        self._guess -= guess
        self._floor -= self._floors.item(self.played)
        self.played += 1
        self._learn(value / weight, guess / weight)

    def factor(self, draw: int, threshold: float) -> float:
        """What a draw did to the wealth at a threshold. It is infinite if the total had to exceed that."""
        price = self._prices[draw] + threshold
        return self._payouts[draw] / price if price > 0 else math.inf

    def passed(self, threshold: float) -> bool:
        """Whether the total is shown to exceed a threshold."""
        draw, wealth = self._wealths.get(threshold, (0, 1.0))
        while draw < self.played and wealth < self._goal:
            wealth *= self.factor(draw, threshold)
            draw += 1
        self._wealths[threshold] = draw, wealth
        return wealth >= self._goal or self.least > threshold

    def bound(self, most: float) -> float:
        """The highest threshold passed, up to `most`. Wealth falls as the threshold rises."""
        payouts, prices = np.array(self._payouts), np.array(self._prices)
        low, high = self.least, max(most, self.least)
        with np.errstate(all="ignore"):
            for _ in range(_BISECTIONS):
                middle = (low + high) / 2
                if (np.cumprod(payouts / np.maximum(prices + middle, 0)) >= self._goal).any():
                    low = middle
                else:
                    high = middle
        return low

    def _slope(self) -> float:
        prior = self._strategy
        slope = (self._products + prior.slope * prior.slope_weight) / (
            self._guess_squares + prior.slope_weight
        )
        return min(max(slope, 0.0), 1.0)

    def _bet(self) -> tuple[float, float]:
        """Kelly's bet, if the total lies a few standard errors above the threshold."""
        prior, slope = self._strategy, self._slope()
        squares = self._value_squares - 2 * slope * self._products + slope * slope * self._guess_squares
        variance = (prior.spread * prior.spread_weight + squares) / (prior.spread_weight + self.played)
        if self.played < self._planned:
            draws, boldness = self._planned, self._final_boldness
        else:
            draws, boldness = self.played + 1, prior.boldness
        lead = boldness * math.sqrt(variance * (1 / draws + 1 / (len(self._weights) - self.played)))
        reserve = variance / lead + 2 * lead - (self._mean_value - slope * self._mean_guess)
        plain, guided = self._least_reserve
        return max(
            reserve, plain + slope * (guided - plain) + prior.cushion + prior.caution * variance
        ), slope

    def _learn(self, value: float, guess: float) -> None:
        value_step, guess_step = value - self._mean_value, guess - self._mean_guess
        self._mean_value += value_step / self.played
        self._mean_guess += guess_step / self.played
        self._value_squares += value_step * (value - self._mean_value)
        self._guess_squares += guess_step * (guess - self._mean_guess)
        self._products += guess_step * (value - self._mean_value)
