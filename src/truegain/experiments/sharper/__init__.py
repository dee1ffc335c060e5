"""Simulations behind the chapter "Sharper certificates".

`efficiency` counts the records that each rule needs, `behaviour` follows the rules as records accumulate, and
`replications` judges the replication's own samples. `null_laws` has worlds built to flatter.
"""
