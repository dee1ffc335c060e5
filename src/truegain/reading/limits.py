"""The sizes past which a file is refused, before it can fill the memory or the disk."""

MOST_RUNS = 2_000_000
MOST_SYSTEMS = 50
MOST_COLUMNS = 2_000
DEEPEST = 100
LONGEST_ROW_BYTES = 2_000_000
LARGEST_RECORD_BYTES = 16_000_000
LARGEST_DOCUMENT_BYTES = 200_000_000
LARGEST_WORKBOOK_BYTES = 50_000_000
LARGEST_UNPACKED_WORKBOOK_BYTES = 500_000_000
# Small files may pack as tightly as they like. Tables of labels reach about 50 to 1.
_ALWAYS_UNPACKED_BYTES = 30_000_000
_MOST_GROWTH = 200


def check_unpacked(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(_ALWAYS_UNPACKED_BYTES, _MOST_GROWTH * packed):
        raise ValueError(
            f"{name} unpacks to over {_ALWAYS_UNPACKED_BYTES // 10**6} MB and over {_MOST_GROWTH} times its "
            "size, which is the limit. If it is sound, unpack it first"
        )


def too_many_runs(file: str) -> ValueError:
    return ValueError(f"{file} has more than {MOST_RUNS:,} rows, the limit for a file of scores")


def too_deep(file: str) -> ValueError:
    return ValueError(f"{file} has a record nested more than {DEEPEST} deep, which is the limit")
