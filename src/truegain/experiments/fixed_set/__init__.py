"""Trials of the audit of a fixed set and of the ranking, for the chapter and the benchmark."""
