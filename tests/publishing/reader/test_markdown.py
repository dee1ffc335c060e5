import pytest
from myst_nb.core.variables import format_plain_text

from truegain.publishing.reader.blocks import Converter
from truegain.publishing.reader.filling import WAITING, as_text, filled
from truegain.publishing.reader.inline import Reference

REFERENCES = {
    "thm-a": Reference("#thm-a", "", "Theorem", "4.1"),
    "eq-a": Reference("#eq-a", "", "Displaymath", "4.2"),
    "ch-b": Reference("b.ipynb", "Bounds", "Section", "3"),
    "ch-notation": Reference("", "Notation", "Section", "C"),
    "cite:a": Reference("#cite-a", "Wald", "", "1945"),
    "cite:b": Reference("#cite-b", "Ville", "", "1939"),
}


def converted(source):
    blocks = Converter(REFERENCES, {"": "4", "a-proof": "4.1"}).blocks(source)
    return "\n\n".join(block.text for block in blocks if block.text)


def glued(value):
    return {"text/plain": repr(value), "text/markdown": str(value)}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("{prf:ref}`thm-a`, {eq}`eq-a`", "[Theorem 4.1](#thm-a), [(4.2)](#eq-a)"),
        ("{numref}`Chapter %s\n<ch-b>`", "[Chapter 3](b.ipynb)"),
        ("{ref}`ch-b`, {ref}`ch-notation`, [so](#ch-b)", "[Bounds](b.ipynb), Notation, [so](b.ipynb)"),
        (
            "{cite:t}`a` {cite:p}`b, a`",
            "[Wald (1945)](#cite-a) ([Ville, 1939](#cite-b); [Wald, 1945](#cite-a))",
        ),
        ("`{ref}` and `x` cost \\$1 or \\$2", "`{ref}` and `x` cost \\$1 or \\$2"),
        ("```bash\necho $a\necho $b\n```", "```bash\necho $a\necho $b\n```"),
        ("# Title\n(sec-a)=\n## A proof", '# 4. Title\n\n<a id="sec-a"></a>\n\n## 4.1. A proof'),
        ("Term\n: Its meaning.", "**Term**  \nIts meaning."),
        (
            "```{prf:theorem} Name\n:label: thm-a\n\nIf $a\n= b$,\n\n$$\nx\n- y\n$$ (eq-a)\n```",
            '> <a id="thm-a"></a>**Theorem 4.1: Name**\n>\n> If $a = b$,\n>\n'
            '> <a id="eq-a"></a>$$x - y \\tag{4.2}$$',
        ),
        (
            "```{table} Two.\n:name: tab-a\n\n| A | B |\n| :--- | :--- |\n| 1 | a b |\n```",
            '<a id="tab-a"></a>**Table.** Two.\n\n| A | B |\n| :--- | :--- |\n| 1 | a b |',
        ),
    ],
)
def test_myst_becomes_plain_markdown(source, expected):
    assert converted(source) == expected


@pytest.mark.parametrize(
    ("value", "specification"),
    [(0.0479, ".2%"), (12000, ",d"), (3.0, "d"), (3, ".1f"), (0.05, ""), ("1/3", ""), (float("inf"), "g")],
)
def test_a_value_is_worded_as_on_the_page(value, specification):
    assert as_text(glued(value), specification, {}) == format_plain_text(repr(value), specification)


def test_glued_words_stay_words_and_glued_markdown_stays_in_its_box():
    passage = converted("```{note}\n{glue:text}`a` {glue:text}`n:.1f` $x^{{2}}$ {glue:md}`b:myst`\n```")
    values = {"a": glued("<b>*$"), "n": glued(-0.25), "b": glued("See {prf:ref}`thm-a`.\n\nMore.")}
    [output] = filled(passage, values, REFERENCES)
    assert output.data["text/markdown"].endswith(
        "> \\<b>\\*\\$ −0.2 $x^{{2}}$ See [Theorem 4.1](#thm-a).\n> \n> More."
    )


def test_a_bar_in_a_table_stays_a_single_bar():
    assert as_text(glued(r"| $\|p\|$ | a\|b |"), "markdown", {}) == r"| $\vert p\vert{}$ | a\|b |"


def test_a_value_that_is_not_yet_computed_is_said_to_be_missing():
    assert filled("It is {{ a:d }}.", {}, {})[0].data == {"text/markdown": f"It is ….\n\n{WAITING}"}
