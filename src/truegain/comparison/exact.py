"""The exact paired test for right-or-wrong scores, and an interval that agrees with it.

The gain is q(2p - 1), where q is the share of items on which the systems differ and p the share of those
that the candidate wins. Given their number, the wins are binomial. The Transport chapter has the proof.
SciPy is imported late, since the default method does without it and it is slow to load.
"""

# The share of each tail's level that bounds q. It does not bear on the sign of the gain.
DISCORDANCE_SHARE = 0.1


def p_value(*tallies: tuple[int, int]) -> float:
    """McNemar's exact two-sided p-value, from the wins and losses of each side at its worst."""
    from truegain.certification.comparators import sign_test

    return min(1.0, *(2 * sign_test(wins, losses) for wins, losses in tallies))


def least_gain(wins: int, losses: int, n: int, level: float) -> float:
    """A number that exceeds the gain with probability at most (1 + DISCORDANCE_SHARE) * level.

    It is positive exactly when the one-sided sign test rejects at `level`.
    """
    edge, differing, spare = (
        2 * _least_share(wins, losses, level) - 1,
        wins + losses,
        DISCORDANCE_SHARE * level,
    )
    if edge > 0:
        return edge * _least_share(differing, n - differing, spare)
    return edge * (1 - _least_share(n - differing, differing, spare))


def _least_share(hits: int, misses: int, level: float) -> float:
    """Clopper and Pearson's lower bound."""
    from scipy.special import betaincinv

    return float(betaincinv(hits, misses + 1, level)) if hits else 0.0
