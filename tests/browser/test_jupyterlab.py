"""Rerunning a chapter in JupyterLab with another parameter, as a reader does."""

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect
from support.built_book import ROOT, page_with

from truegain.publishing.pipeline.lab import copy_notebooks
from truegain.publishing.pipeline.project import Project
from truegain.publishing.repository import site_url

pytestmark = pytest.mark.browser

PATIENCE = 300_000
OPEN_LAB = (
    "import pathlib; from truegain.publishing.pipeline import lab, project; "
    "lab.open_lab(project.Project(pathlib.Path.cwd()))"
)
SERVER = {
    "ServerApp": {"port": 0},
    "LabApp": {
        "open_browser": False,
        "news_url": None,
        "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        "extension_manager": "readonly",
    },
}


@pytest.fixture
def open_notebook(browser, tmp_path_factory):
    """Starts JupyterLab with settings of its own, so that no notebook is trusted, and opens a file."""
    home = tmp_path_factory.mktemp("jupyter")
    (home / "jupyter_lab_config.json").write_text(json.dumps(SERVER))
    (home / "labconfig").mkdir()
    (home / "labconfig/page_config.json").write_text('{"disabledExtensions": {"jupyterlab-myst": true}}')
    folders = dict.fromkeys(["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"], str(home))

    def open_notebook(arguments, folder, file):
        command, environment = [sys.executable, *arguments], {**os.environ, **folders}
        server = subprocess.Popen(command, cwd=folder, env=environment, start_new_session=True)
        cleanup.callback(server.wait)
        cleanup.callback(os.killpg, server.pid, signal.SIGTERM)
        while not (started := list(home.glob("jpserver-[0-9]*-open.html"))):
            assert server.poll() is None
            time.sleep(0.2)
        address = json.loads(started[0].with_name(started[0].name.replace("-open.html", ".json")).read_text())
        page = cleanup.enter_context(browser.new_context()).new_page()
        page.set_default_timeout(PATIENCE)
        page.goto(f"{address['url']}lab/tree/{file}?token={address['token']}")
        page.get_by_text("Python 3 (ipykernel) | Idle").wait_for()
        return page

    with contextlib.ExitStack() as cleanup:
        yield open_notebook


def passage(page, words):
    return page.locator(".jp-OutputArea .jp-RenderedMarkdown p:visible", has_text=words).first


def rerun_with(page, old, new):
    page.locator(".cm-line:visible", has_text=old).first.click()
    page.keyboard.press("End")
    page.keyboard.press("Shift+Home")
    page.keyboard.insert_text(new)
    run_all(page)


def run_all(page):
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()


def expect_a_clean_finish(page):
    expect(page.locator(".jp-InputPrompt", has_text="*")).to_have_count(0, timeout=PATIENCE)
    expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
    expect(page.get_by_text("Waiting for the cells below")).to_have_count(0)


@pytest.fixture
def open_in_lab(open_notebook, tmp_path):
    project = Project(tmp_path)
    shutil.copy(ROOT / "_toc.yml", tmp_path)
    shutil.copytree(Project(ROOT).linked_notebooks, project.linked_notebooks)
    copy_notebooks(project)
    return lambda file: open_notebook(["-c", OPEN_LAB], tmp_path, file)


def test_a_chapter_as_make_lab_opens_it(open_in_lab):
    page = open_in_lab("certification.ipynb")
    opening, caption = passage(page, "useless alarm"), passage(page, re.compile(r"^Figure \d+\.1\."))
    expect(opening).to_contain_text(re.compile(r"of\s+200\s+samples"))
    expect(caption).to_contain_text("at level 0.05", timeout=PATIENCE)
    figure = page.locator(".jp-RenderedImage img").first
    drawn = figure.get_attribute("src")

    rerun_with(page, "seed = 4", "seed = 4; alpha = 0.01; repetitions = 40")
    # The opening's values come from cells far below it.
    expect(opening).to_contain_text(re.compile(r"\d%\s+of\s+40\s+samples"), timeout=PATIENCE)
    expect(caption).to_contain_text("at level 0.01")
    expect_a_clean_finish(page)
    assert figure.get_attribute("src") != drawn


@pytest.mark.skipif(bool(site_url()), reason="links lead to the published site")
def test_a_link_to_another_chapter_lands_on_its_passage(open_in_lab):
    page = open_in_lab("corrections.ipynb")
    link = page.locator(".jp-Notebook a[href*='.ipynb']", has_text=re.compile(r"^Theorem \d")).first
    name = link.text_content()
    link.click()
    expect(page.locator("blockquote strong", has_text=re.compile(f"^{name}:")).first).to_be_in_viewport()


def test_a_download_alone_in_a_folder(open_notebook, tmp_path):
    file = f"{page_with('explorer-bias')}.ipynb"
    shutil.copy(Project(ROOT).downloads / file, tmp_path)
    page = open_notebook(["-m", "jupyterlab", "--allow-root"], tmp_path, file)
    expect(passage(page, "Run the notebook to see")).to_be_attached()
    run_all(page)
    expect(page.locator("form.explorer[data-ready]")).to_have_count(1, timeout=PATIENCE)
    expect_a_clean_finish(page)

    folds = page.locator(".jp-showHiddenCellsButton:visible")
    solutions = page.locator("h4:visible", has_text="Solution to Exercise").count()
    assert solutions > 1
    expect(folds).to_have_count(solutions)
    folds.first.click()
    expect(folds).to_have_count(solutions - 1)
