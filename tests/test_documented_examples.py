"""The examples in the API reference and in docs/ are run as written.

tests/browser/test_examples.py repeats the first on a plain install, from the built page's copy buttons.
"""

import doctest
import inspect
import pkgutil
import re
from pathlib import Path

import pytest
from support.examples import WAYS, follow

import truegain
from truegain.publishing.rendering.api_examples import complete_example

ROOT = Path(__file__).parents[1]
PAGES_WITH_EXAMPLES = [page for page in sorted(ROOT.glob("docs/*.md")) if ">>> " in page.read_text("utf-8")]
REFERENCE = (ROOT / "notebooks/api.md").read_text("utf-8")
DOCUMENTED = re.findall(r"auto(?:class|function|exception):: ([\w.]+)", REFERENCE)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name", DOCUMENTED)
def test_an_example_prints_what_the_reference_shows(name, way):
    documented = pkgutil.resolve_name(name)
    found = [test for test in doctest.DocTestFinder().find(documented) if test.examples]
    assert found or isinstance(documented, type) or name.count(".") > 1
    for test in found:
        lines = inspect.cleandoc(test.docstring).split("\n")
        complete_example(None, "function", name, None, None, lines)
        text = "\n".join(lines)
        copied = "\n".join(re.findall(r"^ *(?:>>>|\.\.\.)(?: |$)(.*)", text, flags=re.M))
        shown = "".join(example.want for example in doctest.DocTestParser().get_examples(text))
        [printed] = follow([("python", copied)], way)
        assert printed.split() == shown.replace("<BLANKLINE>", "").split(), f"{copied}\n{printed}"


@pytest.mark.parametrize(
    ("way", "fault"),
    [("pasted", "for x in [1]:\n    pass\nprint(1)"), ("script", "1"), ("script", "print(x)")],
)
def test_each_way_notices_its_own_kind_of_fault(way, fault):
    assert follow([("python", "print(1)"), ("python", fault)], way).count("1\n") == 1


@pytest.mark.parametrize("page", PAGES_WITH_EXAMPLES, ids=lambda page: page.name)
def test_manual_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert result.attempted > 0 and result.failed == 0


def test_the_reference_lists_every_public_name():
    listed = [name.removeprefix("truegain.") for name in DOCUMENTED if name.count(".") == 1]
    assert sorted(listed) == sorted(truegain.__all__)
