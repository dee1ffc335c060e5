"""The commands of `truegain`."""

from truegain.cli import shared_options as shared
from truegain.cli.arguments import Command, Menu, option
from truegain.cli.audit_steps import AUDIT

COMMANDS: dict[str, Command | Menu] = {
    "certify": Command(
        "certify:certify_files",
        "judge the candidate by noisy or gold labels",
        shared.GATE,
        {
            "": [shared.HTML, shared.RECEIPT, shared.ALLOW],
            **shared.class_labels("a judge's noisy labels, optional with --gold. Every judge must certify"),
            "the test": shared.CERTIFICATE,
            "gold labels, which then decide the verdict": [
                option("--gold COL", "the true label, on a random sample of the disagreements"),
                option("--sheet SHEET", "take that column from a sheet made by `truegain sample`"),
            ],
        },
    ),
    "sample": Command(
        "sample:sample",
        "draw disagreements to be given gold labels",
        "0 sheet written",
        {
            "": [shared.ALLOW],
            **shared.class_labels("a judge's labels, so that they are kept off the sheet"),
            "the test, which is only passed on to the printed `certify` command": shared.CERTIFICATE,
            "the sheet": [
                option("--out SHEET", "a new .csv, .tsv or .xlsx file", required=True),
                option("--n N", "rows to draw (default 100)"),
                shared.SEED,
                option(
                    "--show COL...",
                    "columns to copy (default: those that give away no label)",
                    action="extend",
                ),
            ],
        },
    ),
    "audit": AUDIT,
    "compare": Command(
        "compare:compare_files",
        "compare per-item scores that are taken as true; a judge's scores call for `truegain audit`",
        "0 ship, 1 not shown better (or within the margin), 3 a blocker stands",
        {
            "": [shared.HTML],
            **shared.SCORED_ITEMS,
            "the test": [
                option("--require NAME", "of several candidates, the one that must pass (default: all)"),
                shared.ALPHA.but(help="the chance that an interval misses (default 0.05)"),
                shared.MARGIN,
                option(
                    "--method betting|exact",
                    "betting (the default) takes any bounded scores; exact is McNemar's test, for right or "
                    "wrong",
                ),
            ],
        },
    ),
    "plan": Command(
        "plan:plan_labels",
        "estimate how many labels are needed",
        "0 a number was found, 1 none would do",
        {
            "": [shared.HTML],
            "what you expect": [
                option("--win-rate SHARE", "the candidate's share of disagreements (default 0.7)"),
                shared.POWER,
            ],
            "what you expect, without a pilot": [
                option("--disagreement SHARE", "share of items on which the models differ"),
                option("--noise SHARE", "share of reports that are drawn at random"),
                option("--n-classes N", "number of classes (default 2)"),
            ],
            **shared.class_labels("the noisy labels", pilot=True),
            "the test": shared.CERTIFICATE,
        },
    ),
    "verify": Command(
        "verify:verify",
        "check a receipt against its data",
        "0 it matches and means ship, 1 it does not match or does not certify, 3 a person is needed",
        {
            "": [
                option("receipt RECEIPT", "as saved by --receipt"),
                option("files FILE...", "the tables that it is about, or the audit or its record"),
                option("--sheet SHEET", "the labelled sheet, if one was used"),
                shared.HTML,
                shared.ENCODING,
                shared.ALLOW,
            ]
        },
    ),
}
