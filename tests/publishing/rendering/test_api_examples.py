"""A docstring's example becomes one block with its imports."""

from truegain.publishing.rendering.api_examples import complete_example


def completed(name, docstring, what="function"):
    lines = docstring.splitlines()
    complete_example(None, what, name, None, None, lines)
    return "\n".join(lines)


def test_parts_are_joined_after_their_imports():
    docstring = "Title.\n\n>>> a = plan(1)\n\nThen `judge` it.\n\n>>> certify(a).compare(2)\nTrue\n\nNotes."
    assert completed("truegain.certify", docstring) == (
        "Title.\n\n>>> from truegain import certify, plan\n>>> a = plan(1)\n>>> # Then judge it.\n"
        ">>> print(certify(a).compare(2))\nTrue\n\nNotes."
    )


def test_a_method_imports_its_class_from_where_it_is_documented():
    assert completed("truegain.reading.Layout.check", ">>> Layout().check()", "method").startswith(
        ">>> from truegain.reading import Layout\n"
    )


def test_an_import_is_not_repeated():
    docstring = ">>> from truegain import plan\n>>> plan(1)"
    assert completed("truegain.plan", docstring) == docstring


def test_a_block_is_closed_and_values_are_printed():
    assert completed(
        "truegain.plan", ">>> for x in 'a':\n...     y = 1\n>>> x  # last\n'a'\n>>> x, y\n('a', 1)"
    ) == (">>> for x in 'a':\n...     y = 1\n...\n>>> print(x)  # last\na\n>>> print((x, y))\n('a', 1)")
