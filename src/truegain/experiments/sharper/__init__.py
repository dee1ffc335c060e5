"""Simulations behind the chapter "Sharper certificates".

`efficiency` counts the records that each rule needs, `behaviour` follows the rules as records accumulate, and
`replications` judges the replication's own samples. `verdicts` judges many simulated samples at once.
"""
