"""The notebooks for readers, with the numbers and titles that Sphinx gave to the book's labels."""

import posixpath
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from docutils import nodes
from nbformat import NotebookNode
from nbformat.v4 import reads, writes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from truegain.publishing.pipeline.project import CHAPTER_PREFIX, DOWNLOADS, Project
from truegain.publishing.reader.assembly import Surroundings, glued_values, readers_notebook
from truegain.publishing.reader.inline import Reference
from truegain.publishing.repository import site_url

# In Markdown, and in the set-up cell's table of labels.
_LINK_TO_NOTEBOOK = re.compile(r"\[([^\[\]]*)\]\(\w+\.ipynb[^()]*\)")
_ADDRESS_OF_NOTEBOOK = re.compile(r"(?<=\(')\w+\.ipynb[^']*")


def write_notebooks(app: Sphinx, error: Exception | None) -> None:
    """Write the copies for lab/, and the downloads in place of the pages that Sphinx copied."""
    if error or app.builder.format != "html":
        return
    project = Project(Path(app.srcdir))
    notebooks = dict(_notebooks(project, app.env))
    # JupyterLab follows a link into another notebook only as far as a cell.
    cells = {
        f"{file}#{label}": f"{file}#cell-id={cell.id}"
        for file, notebook in notebooks.items()
        for cell in notebook.cells
        for label in re.findall(r'<a id="([^"]+)">', cell.source)
    }
    shutil.rmtree(project.linked_notebooks, ignore_errors=True)
    project.linked_notebooks.mkdir(parents=True)
    for file, notebook in notebooks.items():
        text = re.sub(
            r"(?<=[('])\w+\.ipynb#[\w-]+", lambda to: cells.get(to[0], to[0]), writes(notebook) + "\n"
        )
        (project.linked_notebooks / file).write_bytes(text.encode())
        # A download has no other chapter beside it, so it only names what it would link to.
        alone = _ADDRESS_OF_NOTEBOOK.sub("", _LINK_TO_NOTEBOOK.sub(r"\1", text))
        Path(app.outdir, DOWNLOADS, file).write_bytes(alone.encode())


def _notebooks(project: Project, env: BuildEnvironment) -> Iterator[tuple[str, NotebookNode]]:
    pages = {path.name: reads(path.read_text(encoding="utf-8")) for path in project.pages.glob("*.ipynb")}
    values = {f"{file}::{key}": value for file in pages for key, value in glued_values(pages[file]).items()}
    works = env.domaindata["cite"]["citations"]
    citations = {f"cite:{work.key}": _citation(work) for work in works}
    bibliography = {work.key: _bibliography_entry(work) for work in works}
    # Other chapters are on the published site, or if there is none, in the notebooks beside this one.
    site, homes, from_afar = site_url(), {}, {}
    for label, home, target in _targets(env):
        fragment = "" if target.title == env.titles[home].astext() else target.url
        file = homes[label] = f"{posixpath.basename(home)}.ipynb"
        beside = f"{file}{fragment and '#' + label}" if file in pages else ""
        from_afar[label] = target._replace(url=f"{site}/{home}.html{fragment}" if site else beside)
    for file, page in pages.items():
        own = {label: from_afar[label]._replace(url=f"#{label}") for label in homes if homes[label] == file}
        numbers = env.toc_secnumbers.get(CHAPTER_PREFIX + Path(file).stem, {})
        sections = {anchor.lstrip("#"): _dotted(number) for anchor, number in numbers.items() if number}
        book = Surroundings(citations | from_afar | own, sections, bibliography, values)
        yield file, readers_notebook(page, book)


def _targets(env: BuildEnvironment) -> Iterator[tuple[str, str, Reference]]:
    """Each label, the page that it is on, and what it stands for there."""
    for page, heading in env.titles.items():
        yield posixpath.basename(page), page, Reference("", heading.astext())
    for label, (page, node_id) in env.domaindata["std"]["anonlabels"].items():
        if page in env.titles:
            title = env.domaindata["std"]["labels"].get(label, ("",))[-1]
            headings = env.tocs[page].findall(nodes.reference)
            number = next((each.get("secnumber") for each in headings if each.astext() == title), None)
            yield label, page, Reference(f"#{node_id}", title, "Section", _dotted(number))
    for page, kinds in env.toc_fignumbers.items():
        for kind, numbers in kinds.items():
            for node_id, number in numbers.items():
                label = node_id.removeprefix("equation-")
                yield label, page, Reference(f"#{node_id}", "", kind.capitalize(), _dotted(number))


def _dotted(number: Any) -> str:
    return ".".join(map(str, number or ()))


def _citation(work: Any) -> Reference:
    people = work.entry.persons.get("author") or work.entry.persons.get("editor", [])
    names = [" ".join(map(str, [*person.rich_prelast_names, *person.rich_last_names])) for person in people]
    authors = f"{names[0]} et al." if len(names) > 2 else " and ".join(names)
    fields = work.entry.fields
    url = f"https://doi.org/{quote(fields['doi'])}" if "doi" in fields else fields.get("url")
    return Reference(
        url or f"#cite-{work.key}", authors or fields["title"], "", fields.get("year", "undated")
    )


def _bibliography_entry(work: Any) -> str:
    # Pybtex escapes every bracket, and an editor reads `\(` as the start of a formula.
    return re.sub(r"\\([-.()])", r"\1", " ".join(work.formatted_entry.text.render_as("markdown").split()))
