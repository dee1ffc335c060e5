"""A verdict that needs only one of several judges to be sound."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from truegain.certification.certificate import Certificate, judge_table
from truegain.certification.certify import certify
from truegain.core.interval import Interval
from truegain.core.labels import refuse_differing_indexes
from truegain.core.results import verdict_of
from truegain.core.slices import Slice, slice_blockers
from truegain.core.summary import NAMELESS, Bar, IntervalChart, Names, Summary
from truegain.core.wording import listed, named


@dataclass(frozen=True)
class PanelCertificate(Certificate):
    """A ``Certificate`` for what several judges establish together, on the same records.

    The verdict is ``"better"`` or ``"worse"`` only if every judge finds so. The interval, and that of each
    slice, is the smallest that holds every judge's. ``epsilon`` is the budget that at least one judge is
    assumed to meet. ``bound`` and ``epsilon_max`` are the least of the judges' own, and each judge has its
    own ``diagnosis``.

    Attributes:
        certificates: Each judge's own certificate, by name.
        dissenting: The judges whose labels do not show a gain.
    """

    certificates: Mapping[str, Certificate] = field(kw_only=True)
    dissenting: tuple[str, ...] = field(kw_only=True)

    def to_dict(self) -> dict[str, Any]:
        """The fields as JSON values, with each judge's certificate under "judges"."""
        fields = super().to_dict()
        del fields["certificates"]
        return fields | {"judges": {judge: one.to_dict() for judge, one in self.certificates.items()}}

    def summary(self, names: Names = NAMELESS) -> Summary:
        """The verdict in words, with a row for each judge."""
        summary = super().summary(names)
        agreement = "Judges that share a bias can all be wrong together."
        if self.verdict == "undecided":
            agreement = f"Every judge must show a gain, and these do not: {listed(self.dissenting)}."
        return replace(
            summary,
            statement=f"{summary.statement} {agreement}",
            tables=[judge_table(self.certificates, "Judge by judge"), *summary.tables],
            charts=[IntervalChart([Bar(j, one.interval, "noisy") for j, one in self.certificates.items()])],
        )

    def _judge(self, names: Names) -> str:
        return "any one judge"


def panel_of(certificates: Mapping[str, Certificate]) -> PanelCertificate:
    """What certificates of the same records, level, budget and method establish together."""
    each = list(certificates.values())
    least = min(each, key=lambda one: one.bound)
    interval, limits = _hull(one.interval for one in each), [one.epsilon_max for one in each]
    verdict = verdict_of(least.verdict == "better", interval.high)
    slices = tuple(
        Slice(parts[0].name, parts[0].n, _hull(part.interval for part in parts))
        for parts in zip(*(one.slices for one in each), strict=True)
    )
    # A judge's own findings block only as far as the panel shares them.
    sharing = [one for one in each if verdict == "better" or one.verdict != "better"]
    blockers = [b for one in sharing for b in one.blockers if b.code != "slice-worse"]
    if verdict == "better":
        blockers += slice_blockers(slices)
    channel, *others = least.assumptions
    together = replace(
        least,
        verdict=verdict,
        interval=interval,
        epsilon_max=None if None in limits else min(limit or 0.0 for limit in limits),
        terms={name: least.terms[name] for name in ("disagreements", "clusters") if name in least.terms},
        assumptions=(
            f"At least one of the judges, no matter which, meets this condition. {channel}",
            *others,
            "The judges were chosen beforehand, and none was dropped for its verdict.",
        ),
        slices=slices,
        diagnosis=None,
        notes=tuple(dict.fromkeys(note for one in each for note in one.notes)),
        blockers=tuple(dict.fromkeys(blockers)),
    )
    dissenting = tuple(judge for judge, one in certificates.items() if one.verdict != "better")
    return PanelCertificate(**vars(together), certificates=certificates, dissenting=dissenting)


def certify_with_panel(
    incumbent: Any, candidate: Any, reports: Mapping[str, Any], **options: Any
) -> PanelCertificate:
    """Certify the candidate only if every judge's labels do.

    Args:
        incumbent: The incumbent's prediction for each record.
        candidate: The candidate's prediction for each record.
        reports: Each judge's name, and its noisy label of every record.
        **options: Any keyword of ``certify``, such as ``alpha``, ``epsilon``, ``counts`` or ``allow``.
            Without ``epsilon`` the panel gives its finding and does not accept.

    Returns:
        The panel's verdict, interval and tolerated budget, with each judge's certificate.

    Raises:
        ValueError: If an argument is malformed. The message names the judge and the cause.

    Notes:
        A candidate that is no better is certified with probability at most ``alpha`` if any one judge meets
        the channel assumption. The level is not divided among the judges, and their errors may be related
        in any way. Judges that all share one bias can still be wrong together.

    See Also:
        certify: One judge.
        Audit: A verdict that assumes nothing about any judge.

    References:
        The intersection-union test of Berger (1982), Technometrics 24, 295-300. The chapter "A panel of
        judges" has the proof.

    Examples:
        >>> from truegain import certify_with_panel
        >>> incumbent, candidate = [0, 0, 0, 0], [0, 0, 1, 1]
        >>> reports = {"careful": [0, 1, 0, 1], "contrary": [1, 0, 1, 0]}
        >>> panel = certify_with_panel(incumbent, candidate, reports, counts=[345, 155, 105, 395], epsilon=0)
        >>> print(panel.accepted, panel.dissenting)
        False ('contrary',)
    """
    if (
        not isinstance(reports, Mapping)
        or not reports
        or not all(isinstance(judge, str) for judge in reports)
    ):
        raise ValueError('reports must map at least one name to its labels, as in {"judge": labels}')
    refuse_differing_indexes({f"reports[{judge!r}]": report for judge, report in reports.items()})
    certificates = {}
    for judge, report in reports.items():
        try:
            certificates[judge] = certify(incumbent, candidate, report, **options)
        except ValueError as error:
            raise ValueError(f"with the judge {named(judge)}: {error}") from error
    return panel_of(certificates).with_blockers(allow=options.get("allow", ()))


def _hull(intervals: Iterable[Interval]) -> Interval:
    each = list(intervals)
    return Interval(min(one.low for one in each), max(one.high for one in each), each[0].confidence)
