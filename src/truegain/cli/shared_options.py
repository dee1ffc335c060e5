"""The options that several commands share, and the two ways to say what their files hold."""

from truegain.cli.arguments import Groups, option, repeated

GATE = "0 ship, 1 not certified, 3 labels are wanted or a blocker stands"

HTML = option("--html PATH", "also save a self-contained page")
RECEIPT = option("--receipt PATH", "save a receipt for `truegain verify`", dest="save_receipt")
ALLOW = repeated("--allow CODE", "go on despite the blocker with this code, which the result will show")

ALPHA = option("--alpha CHANCE", "the chance of a wrong approval (default 0.05)")
MARGIN = option("--margin SIZE", "accept a candidate that is less than this much worse")
SEED = option("--seed SEED", "seed of the draw of items (default 0)")
POWER = option("--power CHANCE", "wanted chance of certifying (default 0.8)")

ID = option("--id COL", "what names each item, by which files and sheets are matched")
CLUSTER = option("--cluster COL", "the passage, patient or conversation that several items share")
CLASSES = option("--classes LABEL...", "every class (default: those seen)", action="extend")
MISSING = repeated("--missing TEXT", "read a cell such as -1 or n/a as empty")
WORKSHEET = option("--worksheet NAME", "the worksheet to read, if several have the columns")
ENCODING = option("--encoding NAME", "that of any text file which is not UTF-8, such as cp1252 or gbk")


def class_labels(report: str, *, pilot: bool = False) -> Groups:
    """The attributes of a `Layout`. A `pilot` is optional, and is not broken down into slices."""
    kinds = "a log, or a table in CSV, TSV, JSON, JSON Lines, Parquet or a workbook; or several, with --id"
    by = option("--by COL", "also give the gain for each value of this column")
    return {
        "input": [option("files PILOT", kinds, nargs="*") if pilot else option("files FILE...", kinds)],
        "columns (a.b is a nested field, and old.answer is the column 'answer' of old.jsonl)": [
            option("--incumbent COL", "the answers of the model in use", required=not pilot),
            option("--candidate COL", "the answers of its possible replacement", required=not pilot),
            repeated("--report COL", report),
            ID,
            CLUSTER,
            *([] if pilot else [by]),
        ],
        "reading the files": [
            option(
                "--empty error|drop|label",
                "refuse empty labels (the default), drop their rows, or count them as a label",
            ),
            MISSING,
            CLASSES,
            WORKSHEET,
            ENCODING,
        ],
    }


CERTIFICATE = [
    ALPHA,
    option(
        "--epsilon SHARE",
        "how far the judge's errors may depend on the items and answers. Unless it is stated, a judge alone "
        "does not certify",
    ),
    option("--method betting|hoeffding", "default betting"),
    repeated(
        "--witness LABEL COL",
        "a true/false column marking rows where LABEL is unlikely, made without the report",
        dest="witnesses",
    ),
]

# The attributes of a `Request`.
SCORED_ITEMS: Groups = {
    "input": [
        option(
            "files FILE...",
            "the incumbent's log or table, then each candidate's; or one file with all the systems. Inspect, "
            "lm-evaluation-harness and promptfoo logs are read as they are",
        )
    ],
    "fields, found unaided where that is unambiguous (a.b is a nested field)": [
        option("--score NAME", "the scorer, metric or column", action="append"),
        ID,
        option("--question COL", "the question, which every run of an item must share"),
        option("--answer COL", "what the system said"),
        option("--reference COL", "the expected answer"),
    ],
    "items and scores": [
        option("--higher-is-better", "needed unless the log or the score's name says so"),
        option("--lower-is-better", "as for a rate of errors or refusals"),
        option("--range LOW HIGH", "the ends of the scores' scale (default 0 1)"),
        CLUSTER,
        repeated("--by COL", "also judge each slice"),
        option(
            "--empty error|drop|lowest",
            "refuse more than a few crashed or ungraded runs (the default), leave them unknown, or count "
            "them as wrong",
        ),
        option("--task NAME", "the task to take from a folder of logs, or a pattern such as 'mmlu_*'"),
        option("--filter NAME", "the lm-evaluation-harness filter whose scores count"),
        option("--names NAME...", "what to call the systems, the incumbent first"),
        MISSING,
        WORKSHEET,
        ENCODING,
        ALLOW,
    ],
    "answers that are classes, in place of scores": [
        option("--truth COL", "the true class"),
        option("--report COL", "a judge's class, in place of the true one", action="append"),
        CLASSES,
    ],
    "one file with all the systems": [
        option("--incumbent NAME", "the system in use, or its column"),
        repeated("--candidate NAME", "a possible replacement"),
        option("--system COL", "the column that names each row's system"),
        repeated("--preference COL", "a judge's choice of the better, in each order that it saw"),
        option(
            "--sides FIRST SECOND",
            "how that column writes a win for each side: model_a and model_b, or else the incumbent and the "
            "candidate",
        ),
        option("--tie CODE", "how it writes a tie, if not in words"),
    ],
}
