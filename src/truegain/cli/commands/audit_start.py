"""`truegain audit start` and `plan`: the steps that read the models' answers."""

import os
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from truegain.auditing import plan_audit
from truegain.cli.item_options import item_settings
from truegain.cli.outputs import Outcome, check_outputs
from truegain.core.summary import Summary
from truegain.core.wording import counted, named, percent
from truegain.evidence.audit_file import AuditFile, Item, Settings, already_exists, create_audit_file
from truegain.evidence.audit_findings import VERSION
from truegain.evidence.audit_state import AuditState, Design
from truegain.labelling.starting import lay_out
from truegain.reading.items import read_items
from truegain.reporting.audit_words import audit_command, describe_task

MOST_INSTRUCTIONS = 30_000


def start(arguments: Namespace) -> Outcome:
    out = arguments.out
    if os.path.lexists(out):
        raise ValueError(already_exists(out))
    check_outputs({"--out": out}, arguments.files)
    settings, items = _read(arguments, arguments.budget, _instructions(arguments.instructions))
    family = Design(
        settings, items
    ).begin()  # Whatever the statistics refuse, they refuse before a file is made.
    size = next(iter(family.results().values())).items
    create_audit_file(out, settings, items)
    incumbent, *candidates = settings.systems
    low, high = settings.score_range
    claim = f"less than {settings.margin:g} worse" if settings.margin else "better"
    summary = Summary(
        "Audit started",
        f"{out} compares {' and '.join(map(named, candidates))} with the incumbent {named(incumbent)} on "
        f"{counted(size, 'item' if settings.cluster is None else 'cluster')}.",
        facts=[
            ("Labellers will", describe_task(settings)),
            ("Steered by", ", ".join(map(named, settings.judges)) or "no judge"),
            (
                "Budget",
                f"at most {counted(settings.budget, 'item')}" + " for each candidate" * (len(candidates) > 1),
            ),
            (
                "To certify",
                f"{claim}, on a scale from {low:g} to {high:g}, at level {percent(settings.alpha)}",
            ),
        ],
        warnings=settings.warnings,
        notes=settings.notes,
        next_step="Open the labelling page. For a spreadsheet instead, use `truegain audit sheet`.",
        command=audit_command("label", out),
    )
    fields = {"file": str(out), "incumbent": incumbent, "candidates": candidates, "items": size}
    fields |= {
        name: getattr(settings, name)
        for name in ("ask", "choices", "budget", "alpha", "margin", "seed", "notes")
    }
    return Outcome(0, summary, {"version": VERSION, **fields, "runs": settings.accounts})


def plan(arguments: Namespace) -> Outcome:
    settings, items = _read(arguments, budget=1)
    design, plans = Design(settings, items), {}
    pilots = {} if arguments.pilot is None else _pilot_grades(arguments.pilot, settings, items)
    for system, name in enumerate(settings.systems[1:], start=1):
        plans[name] = plan_audit(
            design.scores[0],
            design.scores[system],
            gain=arguments.gain,
            power=arguments.power,
            alpha=settings.alpha / (len(settings.systems) - 1),
            margin=settings.margin,
            score_range=settings.score_range,
            identical=design.identical[system],
            clusters=design.clusters,
            pilot={row: (grades[0], grades[system]) for row, grades in pilots.items()},
            agreement=arguments.agreement,
            rng=settings.seed,
        )
    hardest = max(plans.values(), key=lambda each: each.budget or float("inf"))
    budgets = [
        (name, "none would do" if each.budget is None else f"{each.budget:,}") for name, each in plans.items()
    ]
    reuse = (
        "The guarantee is exact only if the pilot's items are left out of the audit that this budget is for."
    )
    summary = replace(
        hardest.summary(),
        facts=budgets if len(plans) > 1 else [],
        warnings=settings.warnings,
        notes=[*settings.notes, *([reuse] if pilots else [])],
        next_step=f"Run `truegain audit start` on the same inputs, with --budget {hardest.budget}."
        if hardest
        else "",
    )
    fields = {**hardest.to_dict(), "candidates": {name: each.to_dict() for name, each in plans.items()}}
    return Outcome(0 if hardest else 1, summary, {"version": VERSION, **fields, "notes": list(summary.notes)})


def _read(arguments: Namespace, budget: int, instructions: str = "") -> tuple[Settings, list[Item]]:
    options = {
        name: getattr(arguments, name) for name in ("alpha", "margin", "seed", "ask", "grades", "cluster")
    }
    return lay_out(
        read_items(arguments.files, texts=True, **item_settings(arguments)),
        budget=budget,
        instructions=instructions,
        **options,
    )


def _instructions(given: str) -> str:
    if os.path.isfile(given) or given.lower().endswith((".txt", ".md")):  # noqa: PTH113 (it takes any text)
        try:
            given = Path(given).read_text("utf-8-sig")
        except UnicodeDecodeError:
            raise ValueError(f"--instructions {given} must be plain text, saved as UTF-8") from None
    if len(given) > MOST_INSTRUCTIONS:
        raise ValueError(
            f"--instructions may have at most {MOST_INSTRUCTIONS:,} characters, got {len(given):,}"
        )
    return given.strip()


def _pilot_grades(path: Path, settings: Settings, items: list[Item]) -> dict[int, list[float]]:
    with AuditFile(path) as file:
        if (file.settings.systems, file.settings.score_range) != (settings.systems, settings.score_range):
            raise ValueError(
                f"--pilot {path} must audit the same models, in the same order and on the same scale"
            )
        grades = {file.item(row).id: answer.grades for row, answer in AuditState(file).final.items()}
    found = {row: grades[item.id] for row, item in enumerate(items) if item.id in grades}
    if not found:
        raise ValueError(f"--pilot {path} has no answer to any of these items")
    return found
