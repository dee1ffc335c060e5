"""A small on-disk Nous memory, and real receipts to govern it with."""

from contextlib import closing, contextmanager

from truegain.certification.certify import certify_table
from truegain.certification.tabulation import tabulate
from truegain.evidence.fingerprints import fingerprint
from truegain.evidence.receipts import issue_receipt
from truegain.memory.adapter import NousAdapter, open_offline_memory


def receipt_for(log, *, better=True, method="hoeffding", candidate="filter", incumbent="native", **changes):
    """A receipt at the log's next level, from counts that no earlier release in the log has."""
    counts = [3450 + len(log.receipts()), 1550, 1050, 3950]
    table = tabulate([0, 0, 0, 0], [0, 0, 1, 1], [0, 1, 0, 1], counts=counts)
    table = table if better else table.swapped()
    verdict = certify_table(
        table, alpha=changes.get("alpha", log.next_alpha), epsilon=0, method=method
    ).to_dict()
    calibration = changes.get("calibration", fingerprint(table))
    return issue_receipt(verdict, candidate=candidate, incumbent=incumbent, calibration=calibration)


def registered(log, **options):
    receipt = receipt_for(log, **options)
    log.register(receipt)
    return receipt


@contextmanager
def governed(path):
    with closing(open_offline_memory(path)) as memory, NousAdapter(memory, incumbent="native") as adapter:
        yield adapter


def create_memory(path):
    with closing(open_offline_memory(path)) as memory:
        for text in ("Ada lives in Oslo", "Ada lives in Lima", "Ben lives in Oslo"):
            memory.observe(text, timestamp=1.0)
    return path
