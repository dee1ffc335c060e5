"""The verdict on a table of class labels: from its judges, from its gold labels, or from both."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import date
from typing import Any

import numpy as np

from truegain.certification.assumptions import FOR_GRADES
from truegain.certification.certificate import Certificate
from truegain.certification.certify import certify, certify_table
from truegain.certification.panel import panel_of
from truegain.certification.table import CountTable
from truegain.certification.tabulation import tabulate
from truegain.core.gate import Blocker, Gate
from truegain.core.results import Result, Verdict, json_value
from truegain.core.summary import Names, Summary
from truegain.core.wording import listed
from truegain.evidence.fingerprints import Fingerprint, digest_rows, fingerprint
from truegain.evidence.receipts import Receipt, issue_receipt
from truegain.gold.certificate import GoldCertificate
from truegain.gold.channel import ChannelCheck
from truegain.gold.sign_test import certify_gold_table
from truegain.gold.table import SKIPPED, GoldTable, read_rows
from truegain.reading.records import Records
from truegain.reporting.judges_and_gold import beside_gold, sensitivity

JSON_VERSION = 2
RECEIPT_VERSION = 3


@dataclass(frozen=True)
class Judgement(Result):
    """There is at least one judge, or `gold`. Gold decides whenever it is present.

    `test` holds alpha, epsilon and the method. `tables` has each judge's counts, and `channels` the test of
    each judge's assumption against the gold. `labels_wanted` says that filling in the sheet could certify.
    `source` names the files, and `command` draws a sheet from them, if that is the next step.
    """

    records: Records
    test: Mapping[str, Any]
    tables: dict[str, CountTable]
    judges: dict[str, Certificate]
    gold: GoldCertificate | None
    channels: dict[str, ChannelCheck]
    labels_wanted: bool = False
    from_sheet: bool = False
    source: str = ""
    command: Sequence[str] = ()

    @property
    def noisy(self) -> Certificate | None:
        """What the judges establish: several show a gain only if each of them does."""
        return panel_of(self.judges) if len(self.judges) > 1 else next(iter(self.judges.values()), None)

    @property
    def deciding(self) -> Certificate | GoldCertificate:
        """The result that decides, without the blockers that only the table shows."""
        result = self.noisy if self.gold is None else self.gold
        assert result is not None
        return result

    @property
    def verdict(self) -> Verdict:
        return self.deciding.verdict

    @property
    def gate(self) -> Gate:
        return replace(super().gate, finished=not self.labels_wanted)

    def to_dict(self) -> dict[str, Any]:
        """The fields of ``truegain certify --json``."""
        counts = {name: getattr(self.records, name) for name in ("dropped_rows", "empty_labels", "unmatched")}
        return {**self._sealed(), "version": JSON_VERSION, **counts, "notes": list(self.summary().notes)}

    def _sealed(self) -> dict[str, Any]:
        """The deciding result's fields. Under a gold verdict, the judges' certificate is in "noisy"."""
        gate = {"accepted": self.accepted, "blockers": json_value(self.blockers)}
        fields = self.deciding.to_dict() | gate | {"classes": self.records.classes}
        if self.gold is None:
            return fields
        noisy = None if self.noisy is None else self.noisy.to_dict()
        # A gold verdict has no budget; the keys stay so that one script can read both kinds.
        return fields | {"epsilon": None, "epsilon_max": None, "noisy": noisy}

    def summary(self) -> Summary:
        records, layout = self.records, self.records.layout
        summary = self.deciding.summary(Names(layout.incumbent, layout.candidate, layout.report, layout.gold))
        if self.gold is not None:
            summary = beside_gold(summary, self.gold, self.judges, self.channels)
        elif any(table.disagreements for table in self.tables.values()):
            summary = replace(summary, command=self.command)
        labels = listed(records.spelled[label] for label in records.classes)
        read_as = f"The columns hold answers ({labels}), and not grades such as 1 for correct. {FOR_GRADES}"
        return replace(
            summary,
            notes=list(dict.fromkeys([*records.notes, *summary.notes])),
            assumptions=[read_as, *summary.assumptions],
            source=self.source,
            date=date.today().isoformat(),
            gate=self.gate,
        )

    def to_html(self) -> str:
        """The page also has a sole judge's sensitivity, which is too slow to work out for every summary."""
        summary = self.summary()
        if len(self.judges) == 1:
            (name,) = self.judges
            curve = sensitivity(self.judges[name], self.tables[name], self.channels.get(name))
            summary = replace(summary, charts=[*summary.charts, curve])
        return summary.render("html")

    def receipt(self) -> Receipt:
        """A receipt for ``truegain verify``."""
        records, digest = self.records, _digest(self.records)
        context = {
            "version": RECEIPT_VERSION,
            "layout": asdict(records.layout),
            "test": self.test,
            "sheet": self.from_sheet,
            "digest": digest,
            "dropped": records.dropped_rows,
            "unmatched": records.unmatched,
        }
        return issue_receipt(
            self._sealed(),
            candidate=records.layout.candidate,
            incumbent=records.layout.incumbent,
            calibration=next(map(fingerprint, self.tables.values()), Fingerprint(digest, digest)),
            context={"command_line": context},
        )


def judge(
    records: Records,
    *,
    alpha: float = 0.05,
    epsilon: float | None = None,
    method: str = "betting",
    allow: str | Iterable[str] = (),
) -> Judgement:
    """Test the records, and gather every blocker: the reader's, the test's and the table's."""
    judgement = _tested(records, {"alpha": alpha, "epsilon": epsilon, "method": method})
    return judgement.with_blockers(_blockers(judgement), allow=allow)


def _blockers(judgement: Judgement) -> Iterator[Blocker]:
    records, result = judgement.records, judgement.deciding
    yield from (*records.blockers, *result.blockers)
    # Each row at stake could be a loss, and with clusters a whole cluster.
    units = result.n if records.clusters is None else len(set(records.clusters))
    if result.verdict == "better" and sum(records.at_stake.values()) >= result.interval.low * units:
        yield from records.at_stake
    for blocker, clustered in records.doubts.items() if result.verdict != "undecided" else ():
        if _tested(clustered, {**judgement.test, "method": "betting"}).verdict != result.verdict:
            yield blocker
            break


def _tested(records: Records, test: dict[str, Any]) -> Judgement:
    models, shared = (records.incumbent, records.candidate), records.arguments()
    shared["witnesses"] = records.witnesses
    tables = {name: tabulate(*models, report, **shared) for name, report in records.reports.items()}
    judges = {
        name: certify_table(tables[name], **test)
        if records.slices is None
        else certify(records.incumbent, records.candidate, report, by=records.slices, **shared, **test)
        for name, report in records.reports.items()
    }
    if records.gold is None:
        return Judgement(records, test, tables, judges, None, {})
    levels = {"alpha": test["alpha"], "epsilon": test["epsilon"] or 0.0}
    # The verdict is the same beside each judge, but any of them may show that the rows were hand-picked.
    reports: list[Any] = list(records.reports.values()) or [None]
    golds = [certify_gold_table(_gold_table(records, report), **levels) for report in reports]
    gold = golds[0].with_blockers(blocker for other in golds[1:] for blocker in other.blockers)
    channels = {name: each.channel for name, each in zip(judges, golds, strict=False) if each.channel}
    per_class = tuple(replace(part, name=records.spelled[str(part.name)]) for part in gold.per_class)
    wanted = False
    if gold.verdict == "undecided" and records.unfilled.any():
        table = _gold_table(records, None)
        at_best = replace(table, gold=np.where(records.unfilled, table.candidate, table.gold))
        wanted = certify_gold_table(at_best, **levels).verdict == "better"
    return Judgement(records, test, tables, judges, replace(gold, per_class=per_class), channels, wanted)


def _gold_table(records: Records, report: Any) -> GoldTable:
    columns = {"gold": records.gold, "report": report, "by": records.slices, **records.arguments()}
    table = read_rows(records.incumbent, records.candidate, **columns)
    # A sheet's size is fixed when it is drawn. Otherwise one could label until the test happened to pass.
    return replace(table, gold=np.where(records.skipped | records.unfilled, SKIPPED, table.gold))


def _digest(records: Records) -> str:
    """A digest of every cell that was read, whatever the file's format and row order."""
    columns = [records.incumbent, records.candidate, *records.reports.values(), records.gold]
    columns += [records.clusters, records.slices]
    masks = [records.witnesses[label] for label in sorted(records.witnesses)]
    masks += [blanks for blanks in (records.skipped, records.unfilled) if blanks.any()]
    return digest_rows([column for column in columns if column is not None] + masks, counts=records.counts)
