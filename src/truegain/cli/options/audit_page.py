"""The options of `truegain audit demo` and `label`."""

from argparse import ArgumentParser
from pathlib import Path

from truegain.cli.arguments import Commands, add_command, number

_port = number(int, lambda x: 0 <= x < 2**16, "a whole number from 0 to 65535")


def add_demo_command(steps: Commands) -> None:
    parser = add_command(
        steps, "demo", "label a small made-up example", "0 ended", run="audit_page:demo", page=False
    )
    parser.add_argument(
        "--out",
        dest="file",
        metavar="FILE",
        type=Path,
        default=Path("demo.audit"),
        help="the audit file to make, or to go on with (default demo.audit)",
    )
    parser.add_argument("--fresh", action="store_true", help="discard an earlier try and start again")
    _add_page_options(parser)


def add_label_command(steps: Commands) -> None:
    parser = add_command(
        steps, "label", "open the labelling page", "0 stopped", run="audit_page:label", page=False
    )
    parser.add_argument("file", metavar="FILE", type=Path, help="the audit file, from `truegain audit start`")
    parser.add_argument("--reclaim", action="store_true", help="include the items that are out on sheets")
    _add_page_options(parser)


def _add_page_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("the page").add_argument
    add("--port", type=_port, help="default: the port that this audit had last, or 8765, or any that is free")
    add("--host", default="127.0.0.1", help="the address to listen on (default 127.0.0.1: this machine only)")
    add("--no-browser", action="store_true", help="print the address without opening it")
    add("--new-token", action="store_true", help="make every earlier address stop working")
