"""Sphinx's HTML builder, made to write only the pages that would come out differently.

Sphinx's own rule misses a page whose cross-references or glued values have changed elsewhere. Here every page
is resolved afresh, which is quick, and is taken from the last build only if it resolves to the same tree.
"""

import functools
import hashlib
import shutil
from pathlib import Path
from typing import Any

from docutils import nodes
from pybtex.plugin import find_plugin, register_plugin
from sphinx.builders.html import StandaloneHTMLBuilder

# For each citation, Pybtex would search every installed package for these.
for _backend in ("plaintext", "markdown"):
    register_plugin("pybtex.backends", _backend, find_plugin("pybtex.backends", _backend), force=True)


class WebBuilder(StandaloneHTMLBuilder):
    def write(self, *_: Any, **__: Any) -> None:
        env, names = self.env, sorted(self.env.found_docs)
        self.events.emit("write-started", self)
        self.prepare_writing(set(names))
        self.indexer = None  # search_index.py makes the book's own
        self.copy_assets()
        menus = [(env.titles[name].pformat(), env.tocs[name].pformat()) for name in names]
        # Each numbered reference would unpickle the whole page that it points to.
        fresh_doctree = env.get_doctree
        env.get_doctree = functools.cache(fresh_doctree)  # type: ignore[method-assign]
        for name in names:
            doctree = env.get_and_resolve_doctree(name, self, fresh_doctree(name))
            self.write_doc_serialized(name, doctree)
            self._write_or_reuse(name, doctree, menus)

    def _write_or_reuse(self, name: str, doctree: nodes.document, menus: object) -> None:
        inputs = (doctree.pformat(), self.env.toc_fignumbers.get(name), self.env.metadata[name], menus)
        digest = hashlib.sha256(repr(inputs).encode()).hexdigest()
        page, kept = Path(self.get_outfilename(name)), Path(self.doctreedir, f"{name}.written")
        if (kept / digest).exists():
            source = Path(self.env.doc2path(name))
            _copy(kept / digest, page)
            _copy(source, Path(self.outdir, "_sources", source.relative_to(self.srcdir)))
        else:
            shutil.rmtree(kept, ignore_errors=True)
            self.write_doc(name, doctree)
            _copy(page, kept / digest)


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
