"""Drawing the controls, judging every draw, and auditing the stored result."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binomtest

from truegain.certification.comparators import paired_agreement, unrestricted_certificate
from truegain.certification.hoeffding import HoeffdingRule, hoeffding_radius
from truegain.certification.releases import release_level
from truegain.experiments.controls.laws import Control
from truegain.experiments.controls.protocol import Protocol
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


def run(protocol: Protocol, seeds: Seeds) -> dict[str, Any]:
    counts = {}
    for key, (control, shape) in _layout(protocol).items():
        law = control.law.joint
        draws = [seeds.rng(key, *index).multinomial(control.n, law.ravel()) for index in np.ndindex(shape)]
        counts[key] = np.reshape(draws, shape + law.shape)
    certificates = _judge_all(protocol, counts)
    return {
        "policies.json": _policies(protocol),
        "calibration.npz": counts,
        "certificates.npz": certificates,
        "results.json": _summarise(protocol, certificates),
    }


def audit(records: Records[Protocol]) -> None:
    protocol, counts = records.protocol, records["calibration.npz"]
    records.expect("policies.json", _policies(protocol))
    for key, (control, shape) in _layout(protocol).items():
        draws = counts.get(key, np.empty(0))
        whole = draws.shape == shape + control.law.joint.shape and (draws >= 0).all()
        whole = whole and (draws.sum(axis=(-2, -1)) == control.n).all()
        records.require("calibration.npz", whole, f"{key} is not {shape} tables of {control.n} records")
    certificates = _judge_all(protocol, counts)
    records.expect("certificates.npz", certificates)
    records.expect("results.json", _summarise(protocol, certificates))


def _layout(protocol: Protocol) -> dict[str, tuple[Control, tuple[int, ...]]]:
    """Each stored array's control, and the shape of its independent draws."""
    fixed = cells(protocol, "lag") | cells(protocol, "grid")
    layout: dict[str, tuple[Control, tuple[int, ...]]]
    layout = {key: (control, (protocol.repetitions,)) for key, control in fixed.items()}
    return layout | {RELEASES: (protocol.release_cell(), (protocol.series, protocol.releases))}


def _policies(protocol: Protocol) -> dict[str, Any]:
    """Both predictions at every history, and the witness regions, fixed before any draw."""
    laws = {f"{control.kind}-K{control.classes}": control.law for control, _ in _layout(protocol).values()}
    return {
        name: {"incumbent": law.incumbent, "candidate": law.candidate, "regions": law.regions}
        for name, law in laws.items()
    }


def _judge_all(protocol: Protocol, counts: Arrays) -> dict[str, NDArray[Any]]:
    spent = [release_level(protocol.alpha, release + 1) for release in range(protocol.releases)]
    layout = _layout(protocol)
    tasks = [
        (control, counts[key], np.broadcast_to(spent if key == RELEASES else protocol.alpha, shape))
        for key, (control, shape) in layout.items()
    ]
    judged = zip(layout, parallel_map(_judge, tasks), strict=True)
    return {f"{key}.{column}": values for key, columns in judged for column, values in columns.items()}


def _judge(task: tuple[Control, NDArray[np.int64], NDArray[np.float64]]) -> Arrays:
    """The three rules on each draw. They see the count table and the level, never the law's truth."""
    control, counts, levels = task
    rows = []
    for index in np.ndindex(levels.shape):
        table, alpha = control.law.table(counts[index]), float(levels[index])
        rule = HoeffdingRule(table, alpha)
        rows.append(
            {
                "bound": (bound := rule.bound(0.0)),
                "radius": hoeffding_radius(table.n, alpha),
                "accepted": bound > 0,
                "unrestricted": unrestricted_certificate(table, alpha=alpha).accepted,
                "agreement": paired_agreement(table, alpha=alpha).accepted,
            }
        )
    return {column: np.reshape([row[column] for row in rows], levels.shape) for column in rows[0]}


def _summarise(protocol: Protocol, certificates: Arrays) -> dict[str, Any]:
    def tally(key: str) -> dict[str, Any]:
        # A series of releases counts once if any of its releases is accepted.
        trials = len(certificates[f"{key}.accepted"])
        counts = {
            rule: int(certificates[f"{key}.{rule}"].reshape(trials, -1).any(axis=1).sum())
            for rule in ("accepted", "unrestricted", "agreement")
        }
        interval = binomtest(counts["accepted"], trials).proportion_ci(0.95, method="exact")
        return {"key": key, "trials": trials, **counts, "low": interval.low, "high": interval.high}

    fixed = {part: [tally(key) for key in cells(protocol, part)] for part in ("lag", "grid")}
    return {**fixed, RELEASES: tally(RELEASES)}


STUDY = Study("controls", Protocol(), run, audit)
