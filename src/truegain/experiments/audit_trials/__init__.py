"""Trials of the audit, shared by its chapters, its benchmarks and its tests.

`laws` has simulated populations, for tuning and to mislead. `baselines` has PPI++ and the sign test, which
may stop early, and three invalid controls. `protocol` chooses real pairs of systems and their true ties.
`sizes` finds and stores the size at which each method has the power wanted, and `summary` measures them all.
`samples` compares intervals from a random sample, and `trace` follows one audit.
"""
