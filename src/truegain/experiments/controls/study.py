"""Drawing the controls, and judging every draw."""

from typing import Any

import numpy as np
from scipy.stats import binomtest

from truegain.certification.comparators import paired_agreement, unrestricted_certificate
from truegain.certification.hoeffding import HoeffdingRule, hoeffding_radius
from truegain.certification.releases import release_level
from truegain.certification.table import Codes, Floats
from truegain.experiments.controls.protocol import Control, Protocol
from truegain.experiments.parallel import parallel_map
from truegain.experiments.records import Arrays, Records
from truegain.experiments.seeds import Seeds
from truegain.experiments.study import Study

RELEASES = "releases"


def cells(protocol: Protocol, part: str) -> dict[str, Control]:
    """The controls of one part, "lag" or "grid", by the key of their stored arrays."""
    if part not in ("lag", "grid"):
        raise ValueError(f"part must be 'lag' or 'grid', got {part!r}")
    controls = protocol.lag_cells() if part == "lag" else protocol.grid_cells()
    return {f"{part}-{control.name}": control for control in controls}


def run(protocol: Protocol, seeds: Seeds, stored: Records[Protocol] | None) -> dict[str, Any]:
    # Each stored array has a control, and a level for each of its independent draws.
    controls = cells(protocol, "lag") | cells(protocol, "grid") | {RELEASES: protocol.release_cell()}
    spent = [release_level(protocol.alpha, release + 1) for release in range(protocol.releases)]
    levels = dict.fromkeys(controls, np.full(protocol.repetitions, protocol.alpha))
    levels[RELEASES] = np.tile(spent, (protocol.series, 1))

    counts = stored["calibration.npz"] if stored else {}
    for key, control in controls.items():
        law, shape = control.law.joint, levels[key].shape
        if stored:
            draws = counts.get(key, np.empty(0))
            whole = draws.shape == shape + law.shape and (draws >= 0).all()
            whole = whole and (draws.sum(axis=(-2, -1)) == control.n).all()
            stored.require("calibration.npz", whole, f"{key} is not {shape} tables of {control.n} records")
        else:
            draws = [seeds.rng(key, *at).multinomial(control.n, law.ravel()) for at in np.ndindex(shape)]
            counts[key] = np.reshape(draws, shape + law.shape)

    outcomes = parallel_map(_judge, controls.values(), map(counts.get, controls), levels.values())
    judged = dict(zip(controls, outcomes, strict=True))
    laws = {f"{control.kind}-K{control.classes}": control.law for control in controls.values()}
    tallies = {part: [_tally(key, judged[key]) for key in cells(protocol, part)] for part in ("lag", "grid")}
    return {
        "policies.json": {
            name: {"incumbent": law.incumbent, "candidate": law.candidate, "regions": law.regions}
            for name, law in laws.items()
        },
        "calibration.npz": counts,
        "certificates.npz": {f"{key}.{name}": judged[key][name] for key in judged for name in judged[key]},
        "results.json": {**tallies, RELEASES: _tally(RELEASES, judged[RELEASES])},
    }


def _judge(control: Control, counts: Codes, levels: Floats) -> Arrays:
    """The three rules on each draw. They see the count table and the level, never the law's truth."""
    rows = []
    for index in np.ndindex(levels.shape):
        table, alpha = control.law.table(counts[index]), float(levels[index])
        rows.append(
            {
                "bound": (bound := HoeffdingRule(table, alpha).bound(0.0)),
                "radius": hoeffding_radius(table.n, alpha),
                "accepted": bound > 0,
                "unrestricted": unrestricted_certificate(table, alpha=alpha).verdict == "better",
                "agreement": paired_agreement(table, alpha=alpha).verdict == "better",
            }
        )
    return {column: np.reshape([row[column] for row in rows], levels.shape) for column in rows[0]}


def _tally(key: str, judged: Arrays) -> dict[str, Any]:
    """A series of releases counts once if any of its releases is accepted."""
    trials, rules = len(judged["accepted"]), ("accepted", "unrestricted", "agreement")
    counts = {rule: int(judged[rule].reshape(trials, -1).any(axis=1).sum()) for rule in rules}
    low, high = binomtest(counts["accepted"], trials).proportion_ci(0.95, method="exact")
    return {"key": key, "trials": trials, **counts, "low": low, "high": high}


STUDY = Study("controls", Protocol(), run)
