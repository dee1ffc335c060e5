"""The Sphinx extension that _config.yml loads."""

from pathlib import Path

from sphinx.application import Sphinx
from sphinx.config import Config

from truegain.publishing.rendering import (
    api_examples,
    print_boxes,
    repository_links,
    search_index,
    typography,
)
from truegain.publishing.rendering.layout import PrintLayout, letter_appendices
from truegain.publishing.rendering.reader_notebooks import write_notebooks
from truegain.publishing.rendering.web_builder import WebBuilder


def _collect_book_files(app: Sphinx, config: Config) -> None:
    book = Path(app.srcdir, "book")
    config.bibtex_bibfiles = sorted(str(path) for path in book.glob("references/*.bib"))
    config.templates_path = [str(Path(__file__).parent / "rendering" / "templates"), *config.templates_path]
    # Both come after the theme's own.
    for stylesheet in sorted(book.glob("_static/*.css")):
        app.add_css_file(stylesheet.name, priority=900)
    for script in sorted(book.glob("_static/*.js")):
        app.add_js_file(script.name, priority=900, loading_method="defer")


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("config-inited", _collect_book_files, priority=100)
    app.add_directive_to_domain("glue", "table", typography.GluedTable)
    app.connect("doctree-read", typography.mark_sentence_cells)
    app.connect("doctree-resolved", typography.set_minus_signs)
    app.connect("doctree-read", typography.mark_proofs, priority=100)
    app.connect("doctree-resolved", typography.unbracket_exercise_titles)
    app.connect("doctree-resolved", typography.attach_punctuation)
    # After Sphinx has assigned its numbers.
    app.connect("env-get-updated", letter_appendices, priority=900)
    app.connect("autodoc-process-docstring", api_examples.complete_example, priority=900)
    app.connect("doctree-read", repository_links.name_the_source)
    # After the theme has added its buttons.
    app.connect("html-page-context", repository_links.add_buttons, priority=600)
    app.connect("html-page-context", search_index.index_page)
    app.connect("build-finished", search_index.write_index)
    app.connect("build-finished", write_notebooks)
    app.add_builder(WebBuilder, override=True)
    app.add_post_transform(PrintLayout)
    print_boxes.register(app)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
