"""The figure of the section on the Nous adapter."""

from collections.abc import Sequence

from matplotlib.figure import Figure
from nous import Delta

from truegain.evidence.proposals import PolicyDelta
from truegain.publishing import style


def belief_timeline(observations: Sequence[Delta], decisions: Sequence[PolicyDelta], value: str) -> Figure:
    """The belief in `value` after each observation and each decision, in order of time."""
    events: list[Delta | PolicyDelta] = sorted([*observations, *decisions], key=lambda event: event.timestamp)
    figure, axes = style.chart("", f"Belief in {value}", height=3.1, ylim=(-0.06, 1.06))
    beliefs = [event.posterior.get(value, 0.0) for event in events]
    axes.step(range(len(events)), beliefs, where="post", color=style.MUTED, lw=1.1)
    labels = []
    for position, (event, belief) in enumerate(zip(events, beliefs, strict=True)):
        if isinstance(event, Delta):
            labels.append(f"{event.source}\nsays {event.evidence.split()[-1]}")
            axes.plot(position, belief, "o", color=style.INCUMBENT, ms=7, label="Nous's Delta")
            continue
        labels.append(f"release {event.release}\n{'applied' if event.applied else 'declined'}")
        axes.plot(position, belief, "s", color=style.CANDIDATE, ms=7, label="PolicyDelta")
        if not event.applied:
            proposed = event.proposal.distribution.get(value, 0.0)
            axes.plot(position, proposed, "x", color=style.CANDIDATE, ms=7, label="Declined proposal")
    axes.set_xticks(range(len(events)), labels, fontsize=8)
    return style.with_legend(figure, "above")
