"""One error allowance shared by an unending series of releases."""

from collections.abc import Iterable, Iterator

from truegain.certification.certificate import Certificate
from truegain.certification.certify import certify_table
from truegain.certification.table import CountTable
from truegain.core.checks import check_alpha, check_fraction, check_level, check_whole


def release_level(alpha: float, release: int) -> float:
    """The level alpha / (t (t + 1)) of release t = 1, 2, ...; these levels add up to `alpha`."""
    release = check_whole(release, "release", least=1)
    return check_level(alpha) / (release * (release + 1))


def certify_releases(
    tables: Iterable[CountTable], *, method: str, alpha: float = 0.05, epsilon: float | None = None
) -> Iterator[Certificate]:
    """Certify each release in turn, with chance at most `alpha` of ever accepting a non-improvement.

    Each table must count fresh records, drawn after its policies and witnesses were fixed. A table is read
    only when its certificate is asked for, so a generator may choose each candidate from earlier verdicts.
    """
    alpha, epsilon = check_alpha(alpha), None if epsilon is None else check_fraction(epsilon)
    return (
        certify_table(table, alpha=release_level(alpha, release), epsilon=epsilon, method=method)
        for release, table in enumerate(tables, start=1)
    )
