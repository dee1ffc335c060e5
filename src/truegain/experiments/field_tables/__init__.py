"""Public labels and scores that ship with the package, without any text. NOTICE.md has credit and licences.

`read_table` gives any table as a data frame. `load_judged` gives the six sets in which people and automatic
judges graded the same answers, as pairs of systems. `experiments.real_noise.sets` reads class labels.
"""

from truegain.experiments.field_tables.judged import JUDGED, JudgedPair, load_judged
from truegain.experiments.field_tables.stored import TABLES, read_table

__all__ = ["JUDGED", "TABLES", "JudgedPair", "load_judged", "read_table"]
