"""The figures of the mutable-state study."""

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from truegain.experiments.mutable_state import population, tables
from truegain.experiments.mutable_state.protocol import REGIMES, SNAPSHOTS, SOURCES, Protocol
from truegain.experiments.mutable_state.selection import HARMFUL, INCUMBENT
from truegain.experiments.mutable_state.study import read_reports
from truegain.experiments.records import Records
from truegain.memory.policies import last_write_wins
from truegain.publishing import style

_TITLES = [tables.REGIME_NAMES[regime] for regime in REGIMES]


def example_histories(records: Records[Protocol]) -> Figure:
    """From each regime, the first test history in which the state changed and the last write is wrong."""
    names = ["Truth", "Anchor", *(f"Source {source}" for source in range(1, SOURCES))]
    columns = range(1, SNAPSHOTS + 1)
    figure, panels = style.panels(_TITLES, "Snapshot", height=2.9, rows=names, xticks=columns)
    colours = {"cmap": ListedColormap(["#F2A65A", "#F0F0F0"]), "vmin": 0, "vmax": 1, "edgecolors": "white"}
    for axes, regime in zip(panels, REGIMES, strict=True):
        reports = read_reports(records["reports.npz"], f"{regime}-1.test")
        states = records["truth.npz"][f"{regime}-1.test"][:, :SNAPSHOTS]
        changed, misled = states[:, 0] != states[:, -1], last_write_wins(reports) != states[:, -1]
        shown = int(np.argmax(changed & misled))
        values, roots = reports.values[shown], reports.roots[shown]
        axes.pcolormesh(columns, range(1, SOURCES + 1), states[shown] == values.T, lw=1.5, **colours)
        for snapshot, column in enumerate(columns):
            axes.text(column, 0, states[shown, snapshot], ha="center", va="center", weight="bold")
            for source, value in enumerate(values[snapshot]):
                text = str(value) if roots[snapshot, source] == source else f"({value})"
                axes.text(column, source + 1, text, ha="center", va="center")
        snapshot, source = divmod(int(reports.arrival[-1]), SOURCES)
        axes.plot(snapshot + 1, source + 1, "o", color=style.INK, ms=19, mfc="none")
        axes.set_xlim(0.4, SNAPSHOTS + 0.6)
        axes.strip()
    return figure


def accuracy_by_regime(records: Records[Protocol]) -> Figure:
    policies = {policy: name for policy, name in tables.POLICY_NAMES.items() if policy != HARMFUL}
    figure, panels = style.panels(_TITLES, "Test accuracy", height=3.4, rows=policies.values())
    accuracies = tables.accuracies(records).groupby(["regime", "policy"])["accuracy"]
    for axes, regime in zip(panels, REGIMES, strict=True):
        for snapshots, dashes, label in ((1, ":", "the latest snapshot"), (SNAPSHOTS, "--", "all four")):
            best = population.best_accuracy(records.protocol, regime, snapshots=snapshots)
            axes.axvline(best, color=style.LIMIT, ls=dashes, lw=1, label=f"Best from {label}")
        for row, policy in enumerate(policies):
            runs = accuracies.get_group((regime, policy))
            colour = {INCUMBENT: style.INCUMBENT, "selected": style.CANDIDATE}.get(policy, style.MUTED)
            axes.plot(runs, np.full(len(runs), row), "o", color=colour, alpha=0.75)
        axes.sharex(panels[0])
        axes.set_xformat(style.PERCENT)
        axes.grid(True)
    return style.with_legend(figure, "above")


def selection_signal(records: Records[Protocol]) -> Figure:
    labels = "Test accuracy, against the truth", "Development agreement\nwith the next anchor"
    figure, axes = style.chart(*labels, height=3.3, xformat=style.PERCENT, yformat=style.PERCENT)
    frame = tables.accuracies(records).dropna()
    ends = np.array([min(0.5, frame["accuracy"].min()), 1.0])
    line = 0.5 + population.anchor_slope(records.protocol) * (ends - 0.5)
    reach = 2 * np.sqrt(line * (1 - line) / records.protocol.development)
    axes.band(ends, line - reach, line + reach, style.MUTED, "Two standard errors")
    axes.plot(ends, line, color=style.LIMIT, lw=1, label="Exact relation")
    passed, selected = (frame[frame["selected"] == chosen] for chosen in (False, True))
    axes.plot("accuracy", "development", "o", data=passed, c=style.MUTED, alpha=0.8, label="Passed over")
    axes.plot("accuracy", "development", "D", data=selected, c=style.CANDIDATE, alpha=0.8, label="Selected")
    return style.with_legend(figure, "upper left")


def proxy_against_truth(records: Records[Protocol]) -> Figure:
    labels = r"True gain $\Delta$ (test)", r"Proxy gain $\Delta_Y$ (calibration)"
    frame = tables.comparisons(records)
    low, high = records.protocol.audit_rates
    ends = np.array([min(-0.5, frame["gain"].min()), max(0.35, frame["gain"].max())])
    figure, axes = style.chart(*labels, height=3.3, xlim=ends)
    for proposal, shift, marker, colour, label in (
        ("selected", 0.0, "o", style.CANDIDATE, "Selected policy"),
        (HARMFUL, (low + high - 1) / 2, "^", style.PAPER, "Constant one"),
    ):
        rows = frame[frame["proposal"] == proposal]
        axes.plot(ends, (high - low) * ends + shift, color=colour, lw=0.9)
        axes.plot(rows["gain"], rows["proxy_gain"], marker, color=colour, ms=6, alpha=0.8, label=label)
    axes.zero("x")
    axes.zero("y")
    _, top = axes.set_ylim(axes.get_ylim())
    axes.fill_between([ends[0], 0], 0, top, color=style.FAINT, alpha=0.6, lw=0, zorder=0)
    axes.text(0.02, 0.95, "Looks better, is worse", transform=axes.transAxes, va="top")
    return style.with_legend(figure, "lower right")
