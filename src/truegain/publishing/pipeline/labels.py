"""The numbers and titles that Sphinx gave to the book's labels."""

import posixpath
import re
from collections.abc import Collection, Iterator
from typing import Any
from urllib.parse import quote

from docutils import nodes
from sphinx.environment import BuildEnvironment

from truegain.publishing.reader.inline import Reference
from truegain.publishing.repository import site_url


class Labels:
    def __init__(self, environment: BuildEnvironment) -> None:
        self._sphinx = environment
        self._targets = {label: (page, target) for label, page, target in self._all_targets()}
        self._works = self._sphinx.domaindata["cite"]["citations"]
        self._citations = {f"cite:{work.key}": _citation(work) for work in self._works}
        self._titles = {page: title.astext() for page, title in environment.titles.items()}

    def references(self, page: str, notebooks: Collection[str]) -> dict[str, Reference]:
        """Every label and cited work, linked as from the notebook of `page`.

        Other chapters are on the published site, or if there is none, in the notebooks beside this one.
        """
        site = site_url()
        found = dict(self._citations)
        for label, (home, target) in self._targets.items():
            fragment = "" if target.title == self._titles[home] else target.url
            if home == page:
                url = f"#{label}"
            elif site:
                url = f"{site}/{home}.html{fragment}"
            else:
                url = (
                    f"{posixpath.basename(home)}.ipynb{fragment and '#' + label}" if home in notebooks else ""
                )
            found[label] = target._replace(url=url)
        return found

    def sections(self, page: str) -> dict[str, str]:
        """The number of each numbered heading, under its id. The title's id is empty."""
        numbers = self._sphinx.toc_secnumbers.get(page, {})
        return {anchor.lstrip("#"): _dotted(number) for anchor, number in numbers.items() if number}

    def bibliography(self) -> dict[str, str]:
        """Each work's entry, in Markdown and in the book's order."""
        entries = {work.key: work.formatted_entry.text.render_as("markdown") for work in self._works}
        # Pybtex escapes every bracket, and an editor reads `\(` as the start of a formula.
        return {key: re.sub(r"\\([-.()])", r"\1", " ".join(text.split())) for key, text in entries.items()}

    def _all_targets(self) -> Iterator[tuple[str, str, Reference]]:
        sphinx = self._sphinx
        for page, title in sphinx.titles.items():
            yield posixpath.basename(page), page, Reference("", title.astext())
        for label, (page, node_id) in sphinx.domaindata["std"]["anonlabels"].items():
            if page in sphinx.titles:
                title = sphinx.domaindata["std"]["labels"].get(label, ("",))[-1]
                headings = sphinx.tocs[page].findall(nodes.reference)
                number = next((each.get("secnumber") for each in headings if each.astext() == title), None)
                yield label, page, Reference(f"#{node_id}", title, "Section", _dotted(number))
        for page, kinds in sphinx.toc_fignumbers.items():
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
    url = (
        f"https://doi.org/{quote(fields['doi'])}"
        if "doi" in fields
        else fields.get("url", f"#cite-{work.key}")
    )
    return Reference(url, authors or fields["title"], "", fields.get("year", "undated"))
