"""The `%%prose` cells of a running notebook. Downloaded chapters call `start`, so it must stay as it is."""

from collections.abc import Mapping, Sequence

from IPython import get_ipython
from IPython.display import DisplayHandle, display

from truegain.publishing import notebook
from truegain.publishing.reader.filling import filled
from truegain.publishing.reader.inline import Reference


def start(references: Mapping[str, Sequence[str]] = {}) -> None:
    """Define `%%prose`, with no values yet. `references` holds the labels that computed wording names."""
    labels = {label: Reference(*fields) for label, fields in references.items()}
    values: dict[str, dict[str, str]] = {}
    shown: dict[str, list[DisplayHandle]] = {}

    def prose(line: str, passage: str) -> None:
        """Show this cell's Markdown, with the glued value of each `{{ name:format }}`."""
        outputs = filled(passage, values, labels)
        shown[passage] = [display(data, metadata=meta, raw=True, display_id=True) for data, meta in outputs]

    def receive(name: str, value: dict[str, str]) -> None:
        """Bring the passages on show up to date, even those above the cell that glues the value."""
        values[name] = value
        for passage, handles in shown.items():
            if f"{{{{ {name} " in passage or f"{{{{ {name}:" in passage:
                for handle, output in zip(handles, filled(passage, values, labels), strict=True):
                    handle.update(output.data, metadata=output.metadata, raw=True)

    notebook.send_glued_values_to(receive)
    get_ipython().register_magic_function(prose, "cell")
