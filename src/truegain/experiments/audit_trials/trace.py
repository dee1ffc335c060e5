"""One simulated audit, round by round, for pictures of it running."""

import numpy as np
import pandas as pd

from truegain.auditing.betting import BETTER, WORSE, Bettors
from truegain.auditing.sampling import draw_stage
from truegain.auditing.simulation import Population
from truegain.auditing.strategy import STRATEGIES, newest


def trace_audit(
    population: Population,
    *,
    items: int,
    budget: int | None,
    alpha: float = 0.05,
    margin: float = 0.0,
    rng: int = 0,
) -> pd.DataFrame:
    """Audit one pool, without extension, until it stops.

    Returns:
        A row for each round: the ``items`` passed and ``labels`` used; the population's ``row`` that closed
        the round, its ``chance`` of a check, whether it was ``asked`` and its true ``difference``; the log
        wealth of the bettors on ``better`` and ``worse``, and the ``goal`` for both; the interval's ``low``
        and ``high``.
    """
    generator, strategy = np.random.default_rng(rng), STRATEGIES[newest(capped=budget is not None)]
    rows = population.draw((1, items), generator)
    opinions = population.opinions(rows, strategy)
    schedule = draw_stage(opinions, generator.random(rows.shape), budget, 0, strategy)
    bettors = Bettors(opinions, schedule, alpha * strategy.share(0), margin, strategy)
    goal, run, rounds = bettors.shortfall[BETTER, 0], np.array([0]), []
    while not bettors.stopped[0]:
        end = bettors.round_ends(run)[0]
        bettors.play(run, population.difference[rows[:, end]])
        rounds.append(
            {
                "items": end + 1,
                "labels": int(bettors.labels[0]),
                "row": rows[0, end],
                "chance": schedule.chance[0, end],
                "asked": schedule.asked[0, end],
                "difference": population.difference[rows[0, end]],
                "better": goal - bettors.shortfall[BETTER, 0],
                "worse": goal - bettors.shortfall[WORSE, 0],
                "goal": goal,
                "low": bettors.bounds[BETTER, 0],
                "high": -bettors.bounds[WORSE, 0],
            }
        )
    return pd.DataFrame(rounds)
