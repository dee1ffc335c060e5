"""Which chapters a build executes. Kernels and Sphinx are left out; test_whole_build.py runs them."""

import contextlib
import os
import shutil
from importlib import metadata
from importlib.util import spec_from_file_location
from types import SimpleNamespace

import pytest
from support.miniature_book import edit

import truegain
from truegain.experiments import fingerprint
from truegain.publishing.pipeline import build as pipeline
from truegain.publishing.pipeline import cache
from truegain.publishing.pipeline.chapter import BuildError, Run

BOTH = ["opening", "coins"]
SIDE_OUTPUTS = ["_build/replication.csv", "_build/studies/coins/results.json"]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.fixture
def executed(project, monkeypatch):
    """Builds a book that has been built once, and returns the names of the chapters executed."""
    names = []

    def execute_all(chapters, root, workers):
        for chapter in chapters:
            names.append(chapter.name)
            for path in SIDE_OUTPUTS:
                write(root / path, chapter.code_cells[-1].source)
            if "raise" in chapter.code_cells[-1].source:
                raise BuildError("failed")
            yield chapter.name, Run([[] for _ in chapter.code_cells], 1.0, 1.0)

    def executed(**options):
        names.clear()
        pipeline.build(project, **options)
        return list(names)

    monkeypatch.setattr(cache, "execute_all", execute_all)
    monkeypatch.setattr(pipeline, "render_html", lambda *arguments: None)
    monkeypatch.setattr(pipeline, "jupyter_book", contextlib.nullcontext)
    monkeypatch.setattr(pipeline, "check_glued_names", lambda *arguments: None)
    assert executed() == BOTH
    return executed


def test_new_prose_is_published_without_executing(project, executed):
    edit(project, "notebooks/coins.md", "We expect", "We foresee")
    assert executed() == []
    assert "We foresee" in (project.pages / "coins.ipynb").read_text()


def test_new_code_reruns_its_chapter_even_with_the_old_file_time(project, executed):
    before = (project.root / "notebooks/coins.md").stat()
    edit(project, "notebooks/coins.md", "4000", "5000")
    os.utime(project.root / "notebooks/coins.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert executed() == ["coins"]
    assert executed() == []


def test_other_parameters_are_announced_and_last_for_one_build(project, executed):
    page = project.pages / "coins.ipynb"
    original = page.read_text()
    assert executed(rerun="coins", settings="tosses=10") == ["coins"]
    assert "executed with `tosses = 10`" in page.read_text()
    assert executed() == ["coins"]
    assert page.read_text() == original
    assert executed(rerun="coins") == ["coins"]
    assert page.read_text() == original


@pytest.mark.parametrize(
    ("code", "edited", "reruns"),
    [
        ("pass", "cli/main.py", []),
        ("pass", "publishing/style.py", ["coins"]),
        ("from truegain.cli.main import main", "reading/items.py", ["opening"]),
        ("import truegain.reporting.render", "reporting/templates/page.css", ["opening"]),
        ("import subprocess", "reading/items.py", ["opening"]),
        ("!truegain --help", "cli/main.py", ["opening"]),
        ("import truegain; truegain.compare", "comparison/matched.py", ["opening"]),
        ("import truegain; truegain.compare", "certification/monitor.py", []),
        ("from truegain import Monitor", "certification/monitor.py", ["opening"]),
        ("import truegain as t; getattr(t, 'Monitor')", "certification/monitor.py", ["opening"]),
        ("import truegain.core; truegain.Monitor", "certification/monitor.py", ["opening"]),
        ("import truegain; truegain.compare", "reporting/render.py", ["opening"]),
        ("from truegain.publishing.explorers import bias", "publishing/explorers/explorer.js", ["opening"]),
        ("from truegain.experiments.controls.study import STUDY", "experiments/minigrid/simulator.py", []),
        (
            "from truegain.experiments.study import load_study",
            "experiments/minigrid/simulator.py",
            ["opening"],
        ),
    ],
)
def test_an_edit_to_the_library_reruns_the_chapters_that_reach_it(
    project, executed, monkeypatch, code, edited, reruns
):
    library = shutil.copytree(truegain.__path__[0], project.root / "src/truegain")
    monkeypatch.setattr(truegain, "__spec__", spec_from_file_location("truegain", library / "__init__.py"))
    edit(project, "notebooks/opening.md", "from pathlib import Path", code)
    assert executed() == ["opening"]
    (library / edited).write_bytes((library / edited).read_bytes() + b"\n")
    assert executed() == reruns


def test_an_upgrade_reruns_the_chapters_that_import_the_package(executed, monkeypatch):
    monkeypatch.setattr(fingerprint, "_installed", fingerprint._installed.__wrapped__)
    installed = metadata.distribution
    newer = SimpleNamespace(name="pandas", version="999", requires=[])
    monkeypatch.setattr(metadata, "distribution", lambda name: newer if name == "pandas" else installed(name))
    assert executed() == ["coins"]


@pytest.mark.parametrize("path", SIDE_OUTPUTS)
@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_text("altered")])
def test_a_lost_or_altered_side_output_reruns_the_chapters(project, executed, path, damage):
    damage(project.root / path)
    assert executed() == BOTH
    assert executed() == []


def test_a_failed_run_does_not_leave_its_side_outputs_behind(project, executed):
    good = (project.output / "replication.csv").read_text()
    edit(project, "notebooks/coins.md", "import pandas", "raise import pandas")
    with pytest.raises(BuildError):
        executed()
    edit(project, "notebooks/coins.md", "raise import pandas", "import pandas")
    assert executed() == ["coins"]
    assert (project.output / "replication.csv").read_text() == good


def test_software_covers_library_files_and_package_versions(tmp_path, monkeypatch):
    package = SimpleNamespace(name="numpy", version="2.0")
    monkeypatch.setattr(cache.metadata, "distributions", lambda: [package])
    monkeypatch.setattr(cache.truegain, "__file__", str(tmp_path / "__init__.py"))
    write(tmp_path / "deep/module.py", "x = 1")
    first = cache.software_digest()
    write(tmp_path / "deep/__pycache__/module.pyc", "compiled")
    assert cache.software_digest() == first
    write(tmp_path / "deep/module.py", "x = 2")
    second = cache.software_digest()
    package.version = "2.1"
    assert len({first, second, cache.software_digest()}) == 3
