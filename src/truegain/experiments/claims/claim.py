"""One quantitative claim of the paper, and the rule that gives it a verdict.

- reproduced: our value rounds to the paper's at the precision printed, or the stated property holds.
- within sampling error: it does not, but a two-sided test at the 5% level does not tell them apart.
- differs: neither.
- fitted: the figure rests on a parameter that we chose to match the paper, so it is no evidence either way.
  Its note still says whether the two figures agree.
- no evidence: the figures agree, but could hardly have done otherwise. Its note says why.
- not checkable: the text does not give enough to compute it.
"""

import math
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import norm

Verdict = Literal["reproduced", "within sampling error", "differs", "fitted", "not checkable", "no evidence"]
Kind = Literal["algebra", "simulation", "experiment"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
LEVEL = 0.05
TOO_LOOSE = "The check is too loose to count."
OUR_EXAMPLE = "The example is ours, not the paper's."
_AGREEMENT = {
    "reproduced": "The figures match.",
    "within sampling error": "The figures are within sampling error.",
    "differs": "The figures disagree.",
}


@dataclass(frozen=True)
class Claim:
    """A row of the scorecard, in plain text. A `Passage` makes one, and applies the rule."""

    claim: str
    source: str
    reported: str
    ours: str
    verdict: Verdict
    note: str = ""
    kind: Kind = "experiment"
    passage: str = ""  # the label of the section that works it out
    disagrees: bool = False  # for a fitted row: it would otherwise differ
    control: str = ""  # what a deliberate fault does to the same check

    def __post_init__(self) -> None:
        if self.verdict not in VERDICTS:
            raise ValueError(f"verdict must be one of {', '.join(VERDICTS)}, got {self.verdict!r}")
        if self.verdict not in VERDICTS[:2] and not self.note.strip():
            raise ValueError(f"note is required for the verdict {self.verdict!r} on {self.claim!r}")

    def fitted(self, reason: str) -> "Claim":
        """This comparison, set apart because it rests on a choice made to match the paper."""
        if not reason.strip() or self.verdict not in _AGREEMENT:
            raise ValueError(f"a fitted row needs a comparison and a reason; {self.claim!r} lacks one")
        note = _join(_AGREEMENT[self.verdict], self.note, reason)
        return replace(self, verdict="fitted", note=note, disagrees=self.verdict == "differs")

    def uncounted(self, reason: str) -> "Claim":
        """This comparison, with agreement counted as no evidence. A disagreement still stands."""
        verdict: Verdict = "no evidence" if self.verdict in VERDICTS[:2] else self.verdict
        return replace(self, verdict=verdict, note=_join(self.note, reason))

    def against(self, fault: str, faulty: "Claim") -> "Claim":
        """This comparison, counted only if ``faulty``, the same check with a deliberate fault, differs."""
        return self._controlled(fault, faulty.ours, caught=faulty.verdict == "differs")

    def against_count(self, fault: str, count: int) -> "Claim":
        """``against`` for a row made by ``draw``: the fault is caught if it moves the count."""
        faulty = f"{count:,} of {self.ours.partition(' of ')[2]}"
        return self._controlled(fault, faulty, caught=faulty not in (self.reported, self.ours))

    def _controlled(self, fault: str, faulty: str, *, caught: bool) -> "Claim":
        checked = replace(self, control=f"{fault}: {faulty}, which {'fails' if caught else 'passes too'}.")
        return checked if caught else checked.uncounted(TOO_LOOSE)


@dataclass(frozen=True)
class Passage:
    """A section of the book, by its label, that works out claims of one kind from one place in the paper."""

    label: str
    source: str
    kind: Kind = "experiment"

    def citing(self, source: str) -> "Passage":
        return replace(self, source=source)

    def exact(self, claim: str, reported: str, ours: float | Fraction, note: str = "") -> Claim:
        """A figure with no sampling error. ``reported`` is as printed: "0.135", "9/46", "1.83%", "25,506"."""
        printed = _Printed.parse(reported)
        if differs := printed.gap(ours) > 0:
            note = _join(note, f"The two are {printed.show_gap(abs(float(ours) - printed.value))} apart.")
        return self.statement(claim, reported, printed.show(ours), not differs, note)

    def sampled(self, claim: str, reported: str, ours: float, standard_error: float, note: str = "") -> Claim:
        """A simulated figure. ``standard_error`` is that of the difference between the paper's and ours.

        For two runs of one design it is √2 times our own. Give percentages as proportions.
        """
        if not 0 <= standard_error < math.inf:
            raise ValueError(f"standard_error must be finite and not negative, got {standard_error}")
        printed = _Printed.parse(reported)
        if printed.gap(ours) == 0 or standard_error == 0:
            return self.exact(claim, reported, ours, note)
        gap = printed.gap(ours) / standard_error
        note = _join(note, f"The gap is {gap:.2f} standard errors.")
        return self._row(claim, reported, printed.show(ours), _by_test(2 * norm.sf(gap)), note)

    def draw(self, claim: str, reported: int, ours: int, chances: ArrayLike, note: str = "") -> Claim:
        """A count of successes, such as 4 of 9. ``chances`` has each independent trial's probability.

        The test adds up the probabilities of all counts no more likely than the paper's.
        """
        trials, law = np.size(chances), np.ones(1)
        if not np.allclose(np.clip(chances, 0, 1), chances, atol=1e-9):
            raise ValueError("chances must lie between 0 and 1")
        if not (0 <= reported <= trials and 0 <= ours <= trials):
            raise ValueError(f"reported and ours must lie between 0 and the {trials} trials in chances")
        for chance in np.clip(chances, 0, 1):
            law = np.convolve(law, [1 - chance, chance])
        p_value = law[law <= law[reported] * (1 + 1e-9)].sum()
        reason = f"The paper's count has probability {_probability(law[reported])} under our protocol"
        if ours != reported:
            reason += f"; a count at least as unlikely, {_probability(p_value)}"
        elif p_value < LEVEL:
            reason += f" (a count at least as unlikely, {_probability(p_value)}), so the match is luck"
        counts = f"{reported:,} of {trials:,}", f"{ours:,} of {trials:,}"
        verdict = "reproduced" if ours == reported else _by_test(p_value)
        return self._row(claim, *counts, verdict, _join(note, f"{reason}."))

    def statement(self, claim: str, reported: str, ours: str, holds: object, note: str = "") -> Claim:
        """An inequality, a rate or another property, with ``holds`` computed by the caller."""
        if holds:
            return self._row(claim, reported, ours, "reproduced", note)
        return self._row(claim, reported, ours, "differs", note or "The stated property fails in this build.")

    def always(self, claim: str, reported: str, cases: ArrayLike, unit: str = "", note: str = "") -> Claim:
        """A property that must hold in each of several cases."""
        ours = _join(f"{np.count_nonzero(cases)} of {np.size(cases)}", unit)
        return self.statement(claim, reported, ours, np.all(cases), note)

    def identity(self, claim: str, reported: str, equalities: ArrayLike) -> Claim:
        holds = np.all(equalities)
        return self.statement(claim, reported, "equal" if holds else "not equal", holds)

    def at_least(self, claim: str, reported: str, ours: Fraction) -> Claim:
        return self.statement(claim, f"≥ {reported}", f"{float(ours):.3g}", ours >= Fraction(reported))

    def not_checkable(self, claim: str, reported: str, note: str, ours: str = "") -> Claim:
        return self._row(claim, reported, ours, "not checkable", note)

    def _row(self, claim: str, reported: str, ours: str, verdict: Verdict, note: str) -> Claim:
        return Claim(claim, self.source, reported, ours, verdict, note, self.kind, self.label)


@dataclass(frozen=True)
class _Printed:
    """A number as the paper prints it, which stands for everything that rounds to it."""

    value: float
    half_unit: float
    style: str  # a format specification, or "/" for a fraction

    @classmethod
    def parse(cls, reported: str) -> "_Printed":
        text = reported.replace(",", "").replace("−", "-")
        try:
            value = float(Fraction(text.removesuffix("%")))
        except (ValueError, ZeroDivisionError):
            raise ValueError(f"reported must be one number as printed, got {reported!r}") from None
        if "/" in text:
            return cls(value, 0.0, "/")
        _, digits, exponent = Decimal(text.removesuffix("%")).as_tuple()
        places = -int(exponent)
        if text.endswith("%"):
            return cls(value / 100, 0.005 * 10.0**-places, f".{places}%")
        style = f".{len(digits) - 1}e" if "e" in text.lower() else f",.{places}f"
        return cls(value, 0.5 * 10.0**-places, style)

    def gap(self, ours: float | Fraction) -> float:
        """How far ours lies outside the numbers that round to this one."""
        if not math.isfinite(ours):
            raise ValueError(f"ours must be finite, got {ours}")
        return max(0.0, abs(float(ours) - self.value) - self.half_unit - 1e-9 * abs(self.value))

    def show(self, ours: float | Fraction) -> str:
        if self.style == "/":
            text = str(ours) if isinstance(ours, Fraction) else f"{ours:.6g}"
        else:
            text = format(float(ours), self.style)
        return "−" + text[1:] if text.startswith("-") else text

    def show_gap(self, gap: float) -> str:
        return f"{100 * gap:.2g} percentage points" if self.style.endswith("%") else f"{gap:.3g}"


def _by_test(p_value: float) -> Verdict:
    return "within sampling error" if p_value >= LEVEL else "differs"


def _probability(value: float) -> str:
    if value > 0.9995:
        return "above 0.999"
    return "below 0.001" if value < 0.001 else f"{value:.3f}"


def _join(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
