"""The miniature book through real kernels and the real Sphinx."""

import re
import shutil

import nbformat
from bs4 import BeautifulSoup
from support.miniature_book import edit, miniature_book
from support.notebooks import visible_text

import truegain
from truegain.publishing.__main__ import main
from truegain.publishing.pipeline import render
from truegain.publishing.pipeline.build import build


def article(project, name):
    page = project.html / f"book/chapters/{name}.html"
    return BeautifulSoup(page.read_bytes(), "html.parser").article


def published(project):
    files = [path for path in project.html.rglob("*") if path.is_file() and path.stem != "build"]
    return {path.relative_to(project.html): path.read_bytes() for path in files}


def test_the_life_of_a_book(project, capsys, tmp_path_factory):
    assert main([]) == 0
    first = published(project)
    coins = article(project, "coins")
    assert "We expect 2,000 heads" in coins.text
    assert coins.caption.text.startswith("Table 1.1 The share of 2,000 heads.")
    assert (len(coins.select("table")), len(coins.select("img"))) == (1, 1)
    assert coins.select_one(".exercise p").text.split() == ["Exercise", "1.1", "Tails", "(easy)"]
    assert [span.text for span in coins.select(".unbroken")] == [r"\(p = 1/2\).", r"\(1 - X\)."]
    assert "see Theorem 1.1 and Table A.1" in article(project, "opening").text
    download = nbformat.read(project.html / "_sources/book/chapters/coins.ipynb", as_version=4)
    assert "**Table 1.1.** The share of 2,000 heads." in visible_text(download)
    assert "[Hoeffding (1963)](" in visible_text(download)
    assert f"truegain {truegain.__version__}" in visible_text(download)
    alone = visible_text(nbformat.read(project.downloads / "opening.ipynb", as_version=4))
    assert "see Theorem 1.1 and Table A.1." in alone
    opening = visible_text(nbformat.read(project.linked_notebooks / "opening.ipynb", as_version=4))
    theorem = next(cell.id for cell in download.cells if "**Theorem 1.1: Half**" in cell.source)
    assert f"2,000 heads;\nsee [Theorem 1.1](coins.ipynb#cell-id={theorem}) and Table A.1." in opening

    capsys.readouterr()
    assert main([]) == 0
    assert capsys.readouterr().out == "Chapters: 0 to execute, 2 up to date\nOpen _build/html/index.html\n"

    assert main(["--chapter=coins", "--parameters=tosses=10"]) == 0
    assert "Built with other parameters" in article(project, "coins").text
    assert "The coins show 5 heads" in article(project, "opening").text
    changed = published(project)

    # Sphinx must fail the second time too, when it could skip the page that it has already read.
    edit(project, "notebooks/coins.md", "We expect", "{ref}`absent` We expect")
    for _ in range(2):
        assert main([]) == 1
        assert "notebooks/coins.md:7: WARNING: undefined label: 'absent'" in capsys.readouterr().err
        assert published(project) == changed

    elsewhere = miniature_book(tmp_path_factory.mktemp("a folder with spaces"))
    build(elsewhere, workers=1)
    assert published(elsewhere) == first

    shutil.rmtree(elsewhere.html / "_images")
    build(elsewhere)
    assert published(elsewhere) == first

    # The opening is not edited, but shows the theorem's number, and its menu shows the title.
    for old, new in [
        ("```{prf:theorem}", "```{prf:theorem} First\nSo.\n```\n\n```{prf:theorem}"),
        ("# Coins", "# Dice"),
    ]:
        edit(elsewhere, "notebooks/coins.md", old, new)
        build(elsewhere)
        assert "see Theorem 1.2" in article(elsewhere, "opening").text
    updated = published(elsewhere)
    shutil.rmtree(elsewhere.cache / "web")
    shutil.rmtree(elsewhere.html)
    build(elsewhere)
    assert published(elsewhere) == updated

    # In print, each numbered part has a page of its own, whatever its caption.
    with render.jupyter_book() as renderer:
        tex = (
            render._run_jupyter_book(renderer, elsewhere, elsewhere.cache / "print", "latex") / "truegain.tex"
        )
    assert re.findall(r"\\bookpart\{(.*?)\}", tex.read_text("utf-8")) == ["Chapters", "Appendices"]
