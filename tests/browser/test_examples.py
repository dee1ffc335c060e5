"""What the tutorial, the API page and any shell block give to copy runs, and prints what the page shows."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from support.built_book import ROOT, pages_with
from support.examples import WAYS

from truegain.publishing.repository import repository_url

pytestmark = pytest.mark.browser

SHELL = ".highlight-bash"
TUTORIAL = "own_data"
# Folded cells make the page's files and numbers, and a reader need not run them.
PYTHON = ".cell:not(.tag_hide-input, .tag_hide-cell) > .cell_input, .highlight-python"
SHOWN = """block => {
  if (block.matches('.cell_input')) return [...block.parentNode.querySelectorAll('.cell_output pre')]
    .map(output => output.textContent).join('\\n');
  if (block.closest('.cell_output')) return block.nextElementSibling.querySelector('pre').textContent;
  return [...block.querySelectorAll('.go')].map(output => output.textContent).join('\\n');
}"""


@pytest.fixture(scope="module")
def plain_install(tmp_path_factory):
    """Follows lists of steps in a new environment that has truegain and none of its extras."""
    folder = tmp_path_factory.mktemp("plain")
    environment = {
        **os.environ,
        "PYTHONPATH": "",
        "PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}",
    }
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python", "install", "--quiet"]
    subprocess.run([*pip, "--constraint", ROOT / "constraints.txt", ROOT], env=environment, check=True)

    def follow(sessions, way):
        command = [folder / "bin/python", "-I", ROOT / "tests/support/examples.py", way]
        return json.loads(
            subprocess.check_output(command, input=json.dumps(sessions).encode(), env=environment)
        )

    assert "ModuleNotFoundError" in follow([[("python", "import pandas")]], "script")[0][0]
    return follow


def copied(block):
    """Press the block's copy button, and paste."""
    page = block.page
    block.evaluate("block => block.closest('.toggle-hidden')?.classList.remove('toggle-hidden')")
    block.locator("button.copybtn").click()
    field = page.evaluate_handle("document.body.appendChild(document.createElement('textarea'))")
    field.press("ControlOrMeta+V")
    return field.evaluate("field => { field.remove(); return field.value }")


def words(output):
    """Without dates, as the page may have been built on another day."""
    return re.sub(r"\d{4}-\d\d-\d\d", "", output).split()


def bash(script, folder, **variables):
    path = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    # With this flag make only says what it would do, and so leaves the book under test alone.
    environment = {**os.environ, "PATH": path, "MAKEFLAGS": "-n", **variables}
    return subprocess.run(["bash", "-e", "-c", script], cwd=folder, env=environment, **options)


def steps_of(page, blocks, folder):
    """Each of these blocks, and each download, as a step and what the page shows of it."""
    for block in page.locator("article").locator(f"{blocks}, .downloads a").all():
        if name := block.get_attribute("download"):
            with page.expect_download() as download:
                block.dispatch_event("click")
            download.value.save_as(saved := Path(tempfile.mkdtemp(dir=folder), name))
            yield ("file", str(saved)), ""
        elif "highlight-bash" not in block.get_attribute("class"):
            yield ("python", copied(block)), block.evaluate(SHOWN)
        elif (command := copied(block)).startswith("make "):
            assert bash(command, ROOT).returncode == 0, command
        else:
            yield ("shell", command), block.evaluate(SHOWN)


def assert_as_shown(step, printed, shown):
    if step[0] == "shell" and not shown:
        assert printed.endswith("[exit status 0]"), f"{step[1]}\n{printed}"
    else:
        assert words(printed) == words(shown), f"{step[1]}\n{printed}"


@pytest.mark.parametrize("way", WAYS)
def test_every_block_of_the_tutorial_prints_what_it_shows(open_page, plain_install, tmp_path, way):
    steps, shown = zip(*steps_of(open_page(TUTORIAL), f"{SHELL}, {PYTHON}", tmp_path), strict=True)
    assert {kind for kind, _ in steps} == {"file", "shell", "python"}
    for outcome in zip(steps, *plain_install([steps], way), shown, strict=True):
        assert_as_shown(*outcome)


@pytest.mark.parametrize("name", sorted({*pages_with("highlight-bash")} - {"introduction", TUTORIAL}))
def test_commands_print_what_the_page_shows(open_page, plain_install, name, tmp_path):
    found = list(steps_of(open_page(name), SHELL, tmp_path))
    [printed] = plain_install([[step for step, _ in found]], "pasted")
    for (step, shown), output in zip(found, printed, strict=True):
        assert_as_shown(step, output, shown)


def test_each_api_example_prints_what_it_shows(open_page, plain_install, tmp_path):
    found = list(steps_of(open_page("api"), "div.highlight", tmp_path))
    assert any("import certify" in code for (_, code), _ in found)
    for way in WAYS:
        for (step, shown), [printed] in zip(
            found, plain_install([[step] for step, _ in found], way), strict=True
        ):
            assert_as_shown(step, printed, shown)


def test_the_front_page_installs_the_command(open_page, tmp_path):
    page = open_page("introduction")
    commands = [copied(block) for block in page.locator(SHELL).all()]
    if url := repository_url():
        # The checkout stands in for the published repository, which may not have this commit.
        git = {
            "GIT_CONFIG_COUNT": "1",
            "GIT_CONFIG_KEY_0": f"url.{ROOT}.insteadOf",
            "GIT_CONFIG_VALUE_0": url,
        }
    else:
        git = {}
        commands.insert(0, f"git clone '{ROOT}' truegain\ncd truegain")
    result = bash("\n".join([*commands, "truegain --help"]), tmp_path, PYTHONPATH="", **git)
    assert result.returncode == 0, result.stdout
    assert (tmp_path / "truegain/.venv/bin/truegain").exists()


def test_the_scorecard_offers_its_rows(open_page):
    page = open_page("scorecard")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download replication.csv").click()
    assert download.value.path().read_bytes() == (ROOT / "_build/replication.csv").read_bytes()
