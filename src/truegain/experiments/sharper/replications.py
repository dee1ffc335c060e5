"""The replication studies' own calibration samples, judged by each certificate."""

from collections.abc import Iterator, Sequence

import pandas as pd

from truegain.certification.certify import accepts
from truegain.certification.comparators import unrestricted_certificate
from truegain.certification.law import RecordLaw
from truegain.certification.margin import normal_limit
from truegain.certification.table import CountTable
from truegain.experiments import verdicts
from truegain.experiments.controls import study as controls
from truegain.experiments.learned_witnesses import study as witnesses
from truegain.experiments.learned_witnesses.population import cell_population
from truegain.experiments.minigrid import study as minigrid
from truegain.experiments.minigrid.population import enumerate_population
from truegain.experiments.verdicts import Samples

Row = dict[str, str | float]


def _sizes(group: str, law: RecordLaw, sizes: Sequence[float], alpha: float, epsilon: float = 0.0) -> Row:
    limit = normal_limit(law, alpha=alpha, epsilon=epsilon)
    return {"group": group, "samples": len(sizes), "past_limit": sum(n >= limit for n in sizes)}


def _judged(
    group: str, law: RecordLaw, tables: Sequence[CountTable], alpha: float, epsilon: float = 0.0
) -> Row:
    row = _sizes(group, law, [table.n for table in tables], alpha, epsilon)
    for method in ("hoeffding", "betting"):
        row[method] = sum(accepts(table, alpha=alpha, epsilon=epsilon, method=method) for table in tables)
    if not epsilon:  # it takes no budget
        row["unrestricted"] = sum(
            unrestricted_certificate(table, alpha=alpha).verdict == "better" for table in tables
        )
    return row


def _control_rows(alpha: float) -> Iterator[Row]:
    records = controls.STUDY.records()
    counts = records["calibration.npz"]
    for part, study in (("grid", "Grid"), ("lag", "Lagged controls")):
        for key, control in controls.cells(records.protocol, part).items():
            if control.kind != "beneficial":
                kind = "no gain"
            else:
                kind = "gain identifiable" if control.identifiable else "gain not identifiable"
            law = control.law
            samples = Samples(law, counts[key].reshape(-1, law.joint.size))
            accepted = {
                "hoeffding": verdicts.hoeffding(samples, alpha).sum(),
                "betting": verdicts.betting(samples, alpha).sum(),
                "unrestricted": verdicts.unrestricted(samples, alpha).sum(),
            }
            yield _sizes(f"{study}: {kind}", law, samples.n.tolist(), alpha) | accepted


def _minigrid_rows(alpha: float) -> Iterator[Row]:
    records = minigrid.STUDY.records()
    population = enumerate_population(records.protocol)
    for incumbent, name in (("constant_zero", "constant zero"), ("last_write_wins", "last-write-wins")):
        tables = minigrid.calibration_tables(records, incumbent)
        yield _judged(f"MiniGrid: against {name}", population.law(incumbent), tables, alpha)


def _witness_rows(alpha: float) -> Iterator[Row]:
    records = witnesses.STUDY.records()
    laws = [cell_population(locked).laws for locked in records["policies.json"]]
    for regions in ("whole_space", "fixed", "learned"):
        tables = witnesses.calibration_tables(records, regions)
        for (deviation, _), law, table in zip(records.protocol.cells(), laws, tables, strict=True):
            group = f"Witnesses: {regions.replace('_', ' ')}, budget {deviation:g}"
            yield _judged(group, law[regions], [table], alpha, deviation)


def rerun_studies(alpha: float = 0.05) -> pd.DataFrame:
    """Per group of cells: its samples, each rule's acceptances, and the samples as large as the limit."""
    rows = [*_control_rows(alpha), *_minigrid_rows(alpha), *_witness_rows(alpha)]
    return pd.DataFrame(rows).groupby("group", sort=False).sum(min_count=1)
