"""The scorecard's rows on theory: their verdicts, and that each one counted as reproduced can fail."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from truegain.certification.budgets import StrayWorld
from truegain.experiments.claims import separation, theory
from truegain.experiments.claims.claim import Passage
from truegain.experiments.controls.protocol import Protocol
from truegain.experiments.separation.decisions import audit_law
from truegain.identification import cross_checks
from truegain.identification.channel import Channel, Population
from truegain.identification.worlds import World
from truegain.separation import worlds


def leaning(anchor, parity):
    """Every world of the separation, with its emissions tilted."""
    build = worlds.World

    def tilted(correlation, emission):
        tilt = (Fraction(anchor) * worlds.ANCHOR + Fraction(parity) * worlds.PARITY) / 8
        skewed = np.maximum(np.array(emission) + tilt, Fraction(1, 1000))
        return build(correlation, tuple(skewed / skewed.sum()))

    return worlds, "World", tilted


def changed(module, name, change):
    right = getattr(module, name)
    return module, name, lambda *arguments, **options: change(right(*arguments, **options))


def two_worlds():
    return theory.two_worlds(Passage("", "Section 5"))


SEPARATION_FAULTS = [
    leaning("-1/5", "1/10"),
    leaning("0", "3/5"),
    leaning("0", "-2/5"),
    changed(worlds, "World", lambda world: replace(world, correlation=world.correlation * 4)),
    changed(worlds, "evidence", lambda lean: lean + Fraction(3, 100) * worlds.ANCHOR),
    changed(worlds, "_flip_channel", lambda channel: channel[::-1] * [1, 2]),
]
FAULTS = {
    separation.algebra: SEPARATION_FAULTS,
    separation.separation_proofs: [
        *SEPARATION_FAULTS,
        (separation, "audit_law", lambda world: audit_law(world, np.zeros(64, int))),
    ],
    theory.identification: [
        (
            theory,
            "alarm",
            lambda: World(
                Population([0.4, 0.6], [[0.8, 0.2], [0.2, 0.8]], [0, 0], [0, 1]), Channel(0.7, [0.5, 0.5])
            ),
        ),
        changed(theory, "extreme_worlds", lambda ends: ends[::-1]),
        changed(cross_checks, "sharp_interval", lambda ends: replace(ends, low=-ends.high)),
    ],
    two_worlds: [
        changed(
            theory.examples,
            "indistinguishable_worlds",
            lambda pair: [StrayWorld(pair[1].population, [np.eye(2)] * 2)] * 2,
        )
    ],
    theory.control_laws: [
        changed(Protocol, "grid_cells", lambda cells: [replace(cell, signal=0.99) for cell in cells]),
        changed(Protocol, "lag_cells", lambda cells: [Mislabelled(cell) for cell in cells]),
        changed(theory, "binomtest", lambda test: type(test)(test.k, test.n, "less", 0, 1)),
    ],
}


class Mislabelled:
    def __init__(self, cell):
        self.kind, self.classes, self.true_gain = cell.kind, cell.classes + 1, cell.true_gain


def named(claims, verdict):
    return {claim.claim for claim in claims if claim.verdict == verdict}


@pytest.mark.parametrize("rows", FAULTS, ids=lambda rows: rows.__name__)
def test_every_reproduced_line_of_algebra_fails_under_some_fault(rows):
    claims = list(rows())
    assert not named(claims, "differs")
    unmoved = named(claims, "reproduced")
    assert unmoved
    for fault in FAULTS[rows]:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(*fault)
            unmoved -= named(rows(), "differs")
    assert not unmoved


def test_both_of_the_papers_bounds_fail_without_their_radius():
    rows = [claim for claim in theory.guarantees() if claim.source.startswith("Theorem")]
    assert [row.verdict for row in rows] == ["reproduced"] * 2
    assert all(row.control.startswith("Without the radius") and "fails" in row.control for row in rows)


def test_only_the_copying_formula_differs():
    [row] = [claim for claim in theory.certification() if claim.verdict == "differs"]
    assert (row.source, row.ours) == ("Section 5", "0.021")
