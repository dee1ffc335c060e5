"""The tables as they are stored."""

from importlib.resources import files

import pandas as pd

TABLES = ("ecg", "noisebench", "llmbar", "nq301", "xstest", "hanna", "arena", "imagenhub", "realsumm")


def read_table(name: str) -> pd.DataFrame:
    """One of `TABLES`, with the columns that NOTICE.md describes."""
    if name not in TABLES:
        raise ValueError(f"name must be one of {', '.join(TABLES)}, got {name!r}")
    with (files(__package__) / f"{name}.csv").open("rb") as file:
        return pd.read_csv(file)
