"""`truegain compare`: the matched comparison of systems whose scores are taken as true."""

from argparse import Namespace
from dataclasses import replace

import numpy as np

from truegain.cli.item_options import items_from
from truegain.cli.outputs import Outcome
from truegain.comparison.candidates import compare_all
from truegain.comparison.gain_bounds import Design
from truegain.comparison.pairing import Pool, Side
from truegain.core.codes import number_ids
from truegain.core.wording import named
from truegain.reading.items import Items


def run(arguments: Namespace) -> Outcome:
    for option in ("score", "report", "preference"):
        if len(getattr(arguments, option)) > 1:
            raise ValueError(f"compare takes one --{option}. `truegain audit start` takes several")
    items = items_from(arguments, texts=False)
    clusters = None if arguments.cluster is None else number_ids(items.all_fields[arguments.cluster])[0]
    pool = Pool(items.all_ids, clusters, {name: items.all_fields[name] for name in arguments.by})
    sides = [
        Side(name, runs.items, runs.scores[:, 0], len(pool.ids))
        for name, runs in zip(items.systems, items.runs, strict=True)
    ]
    family = compare_all(
        pool, sides, Design(arguments.alpha, items.score_range, arguments.margin, arguments.method)
    )
    result = family if len(sides) > 2 else family.candidates[sides[1].name]

    copies = [
        f"{named(side.name)} has the incumbent's score on every item. Check that it is not the same run."
        for side in sides[1:]
        if family.candidates[side.name].accepted
        and np.array_equal(side.means, sides[0].means, equal_nan=True)
    ]
    summary = result.summary().warned(*items.warnings, *copies)
    summary = replace(
        summary,
        facts=[*summary.facts, ("Scores", _meaning(items))],
        notes=[*items.notes, *summary.notes],
        source=", ".join(map(str, arguments.files)),
    )
    accounts = [account.to_dict() for account in items.accounts]
    fields = {
        **result.to_dict(),
        "score": items.judges[0],
        "accounts": accounts,
        "notes": [*items.notes, *items.warnings],
    }
    return Outcome(0 if result.accepted else 1, summary, fields)


def _meaning(items: Items) -> str:
    judge, (low, high) = named(items.judges[0]), items.score_range
    return {
        "grades": f"{judge}, from {low:g} to {high:g}",
        "classes": f"1 where the answer agrees with {judge}, otherwise 0",
        "preferences": f"1 for a win by {judge}, 0.5 for a tie and 0 for a loss",
    }[items.kind]
