"""A file, log or data frame in; checked items out. It knows no flags.

`read_items` reads scores and evaluation logs as `Items` with stable ids. `read_records` counts the class
labels in one table, or in several joined by id, as a `Layout` says. Both read through `open_source`, which
opens any table as text in DuckDB.
"""

import lazy_loader

# Loaded on first use, so that `truegain --help` does not wait for DuckDB.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
