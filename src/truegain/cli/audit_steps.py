"""The commands of `truegain audit`."""

from truegain.cli import shared_options as shared
from truegain.cli.arguments import Command, Groups, Menu, Option, option

_TEST = [shared.ALPHA, shared.MARGIN, shared.SEED]
_QUESTION = [
    option("--scope population|set", "items like these (population, the default), or these alone (set)"),
    option("--at-least X", "is one model's mean grade above X?"),
    option("--at-most X", "is it below X? Grades then count something bad"),
    option("--best", "which of up to 50 models is best on these items?"),
    option("--tolerance SIZE", "on a set, stop once models are shown to be this close"),
]
_ANSWERS: Groups = {
    "the test, which cannot be changed once an audit has begun": [
        *_TEST,
        option(
            "--ask grade|better|class",
            "labellers grade each answer, pick the better, or pick a class (default: as the judge did)",
        ),
        option(
            "--grades GRADE...",
            "what labellers may give, from worst to best, such as 1 2 3 4 5 or Wrong Partly Right (default: "
            "Wrong Right, or the steps of --range)",
        ),
    ],
    "what people read, and have graded already": [
        option("--messages COL", "the conversation, as a list of roles and contents"),
        option("--show COL", "also show this beside each answer", action="append"),
        option("--human COL", "people's grades; or a table of them, as `audit export` writes"),
        option("--human-file TABLE", "the table with that column, joined by id"),
    ],
    **shared.SCORED_ITEMS,
}
_PAGE = [
    option("--port PORT", "default: the one that this audit had last, or 8765, or any that is free"),
    option("--host HOST", "the address to listen on (default 127.0.0.1: this machine only)"),
    # Its default is always passed, which is how `running` knows that a command serves a page.
    option("--no-browser", "print the address without opening it", default=False),
    option("--new-token", "make every earlier address stop working"),
]
_RECLAIM = option("--reclaim", "first take back the items that are out on sheets")
_PINNED = [*_QUESTION, *_TEST, option("--incumbent NAME", ""), shared.CLUSTER]


def _on_file(*options: Option) -> Groups:
    return {"": [option("path FILE", "the audit file, from `truegain audit start`"), *options]}


_STEPS = {
    "demo": Command(
        "audit_label:run_demo",
        "label a small made-up example",
        "0 ended",
        {
            "": [
                option("--out FILE", "the audit file to make, or to go on with (default demo.audit)"),
                option("--fresh", "discard an earlier try and start again"),
                *_PAGE,
            ]
        },
    ),
    "start": Command(
        "audit_start:start_and_describe",
        "make an audit file from models' answers",
        "0 made",
        {
            "the audit": [
                option("--out FILE", "the audit file to make", required=True),
                option("--budget N", "the most items to label for each candidate (default: no cap)"),
                option("--instructions TEXT", "what to tell labellers, or a text file that says it"),
                option("--overlap SHARE", "have a second person grade this share of items"),
                option("--reuse FILE...", "take the grades in these earlier audits", action="extend"),
                option("--human-is-random", "the items graded in --human were drawn at random"),
            ],
            "the question, if not whether the candidate beats the incumbent on the population": _QUESTION,
            **_ANSWERS,
        },
    ),
    "label": Command(
        "audit_label:label_audit", "open the labelling page", "0 stopped", _on_file(_RECLAIM, *_PAGE)
    ),
    "sheet": Command(
        "audit_sheets:write_sheet",
        "write the next items to a spreadsheet",
        "0 written, 1 none are wanted",
        _on_file(
            option("--out SHEET", "a new .xlsx, .csv or .tsv file", required=True),
            option("--n N", "the most rows to write (default 50)"),
            option("--second", "the items that --overlap wants a second person to grade"),
            _RECLAIM,
        ),
    ),
    "load": Command(
        "audit_sheets:load_sheet",
        "take the answers from a filled-in spreadsheet",
        "0 loaded",
        _on_file(
            option("sheet SHEET", "the sheet, in any order and any format"),
            option("--who NAME", "who filled it in (default: the sheet's file name)"),
            shared.WORKSHEET,
            shared.ENCODING,
        ),
    ),
    "export": Command(
        "audit_export:export_audit",
        "write every grade to a table, which --human reads back",
        "0 written",
        _on_file(
            option("--out TABLE", "a new .csv, .jsonl or .parquet file", required=True),
            option("--disagreements", "only the grades on which a judge disagrees with people"),
        ),
    ),
    "status": Command(
        "audit_status:audit_status",
        "give the verdict so far",
        shared.GATE,
        _on_file(
            option("--candidate NAME", "report on this candidate alone (default: all must pass)"),
            option("--by COL", "also give the gain by this stored column", action="append"),
            option(
                "--examples N",
                "put N (default 3) wins, losses and disagreements with the judge, with their text, in --html",
                nargs="?",
                const=3,
            ),
            shared.HTML,
            shared.RECEIPT,
            shared.ALLOW,
        )
        | {"if given, these must be what the audit began with": [pin.but(help=None) for pin in _PINNED]},
    ),
    "record": Command(
        "audit_status:save_record",
        "write a copy without text or names, to commit for CI",
        "0 written",
        _on_file(option("--out FILE", "the record, a JSON file", required=True)),
    ),
    "extend": Command(
        "audit_status:extend_audit",
        "raise the budget, or go on after a set's verdict",
        "0 extended",
        _on_file(option("--budget N", "the new total; without it, a decided set goes on")),
    ),
    "plan": Command(
        "audit_plan:plan_budget",
        "estimate the labels needed",
        "0 a budget was found, 1 too few items",
        {
            "what you expect": [
                option("--gain X", "the true gain; 0.05 is five points of accuracy", required=True),
                shared.POWER,
                option("--agreement SHARE", "how often people confirm the judge (default 0.8)"),
                option("--pilot FILE", "learn that from an audit file of these items"),
            ],
            **_ANSWERS,
        },
    ),
}

AUDIT = Menu(
    "have people grade as few answers as will settle it",
    "A judge's scores choose which answers people grade, and only their grades decide. Run `start`, then "
    "`label` (or `sheet` and `load`), then `status`. To try it, run `demo`.",
    _STEPS,
)
