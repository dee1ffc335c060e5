"""A command only calls its function, with the options that were typed."""

import inspect
import json
import re
from pkgutil import resolve_name

import pytest
from support.commands import COLUMNS, truegain

from truegain import start_audit
from truegain.cli.audit_steps import AUDIT
from truegain.cli.commands import COMMANDS
from truegain.cli.main import main
from truegain.workflows.audit_label import open_page
from truegain.workflows.certify import certify_files

EVERY = {name: command for name, command in COMMANDS.items() if command is not AUDIT}
EVERY |= {f"audit {name}": command for name, command in AUDIT.commands.items()}
# Where a function's further keywords go.
PASSED_TO = {"audit start": start_audit, "audit label": open_page, "audit demo": open_page}


@pytest.mark.parametrize("name", EVERY)
def test_the_default_that_help_states_is_the_functions(name, capsys):
    with pytest.raises(SystemExit):
        main([*name.split(), "--help"])
    assert "Exit status" in capsys.readouterr().out
    defaults = {}
    for function in filter(
        None, [resolve_name(f"truegain.workflows.{EVERY[name].function}"), PASSED_TO.get(name)]
    ):
        defaults |= {key: each.default for key, each in inspect.signature(function).parameters.items()}
    for flag, settings in (option for group in EVERY[name].options.values() for option in group):
        stated = re.search(r"\(default ([\w.]+)[):]", settings["help"] or "")
        if stated and "const" not in settings and (keyword := flag[2:].replace("-", "_")) in defaults:
            assert str(defaults[keyword]) == stated[1], flag


def test_a_function_gives_what_its_command_prints(table):
    columns = {"incumbent": "old", "candidate": "new", "report": "judge", "epsilon": 0.01}
    printed = truegain("certify", table, *COLUMNS, "--epsilon", 0.01, "--json").fields
    assert printed == json.loads(certify_files(table, **columns).to_json())
    assert "truegain sample table.csv --incumbent old" in " ".join(printed["summary"]["command"])
