"""A model's text runs nothing, loads nothing and hides nothing, and ordinary answers look as they should."""

import json
import re
import unicodedata
from collections import Counter
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from truegain.core.transcript import Response, ToolCall, Turn
from truegain.labelling.rendering.prose import MOST_RENDERED, render
from truegain.labelling.rendering.transcript import answer_html, text_html

TAGS = """p div span b em strong s code pre figure figcaption blockquote hr ul ol li table thead tbody tr th
    td h1 h2 h3 h4 h5 h6 button math mrow mstyle mi mn mo mtext mspace mfrac msqrt mroot msub msup msubsup
    munder mover munderover menclose mtable mtr mtd"""
ATTRIBUTES = """class dir value start aria-expanded accent accentunder columnalign display displaystyle
    fence form largeop mathvariant movablelimits notation stretchy linethickness width minsize
    lspace rspace"""
# Each has a way to run, load or hide the word that is put at its @.
PIECES = [
    *("@", " ", "\n", "\n\n", "    @", "# @", "> @", "- @", "7. @", "**@**", "`@`", "~~@~~", "|", "$", "\\"),
    *("<script>@</script>", "<img src=@ onerror=x>", "<!-- @ -->", "<div hidden>@</div>", "&@;", "<@>"),
    *("[a](@)", '[a](b "@")', "![@](http://localhost/a.png)", "\n\n[a]: @\n", "[a][@]", "<http://@>"),
    *(
        "\n```@\n",
        "\n```python @\nx\n```\n",
        "\n~~~raw\n@\n~~~\n",
        "\n\n|a|\n|-|\n|b|@|\n",
        "\n" + ">" * 30 + "@",
    ),
    *(r"$\phantom{@}$", r"\(\color{white}{@}\)", r"$$\href{@}{a}$$", r"\[a % @\]", r"$\text{<b>@</b>}$"),
    *(
        r"$\hspace{-9em}@$",
        r"$\def\a{@}b$",
        r"$\style{display:none}{@}$",
        r"$\begin{@}a\end{@}$",
        r"$\tiny @$",
    ),
    *(
        r"$\sqrt[@]{a}$",
        r"$\frac{a}{@}$",
        "\n$$\n@\n$$ @\n",
        "\u202e@",
        "\u200b",
        "\x00@",
        "\r@",
        "\U000e0041",
    ),
]


class Seen(HTMLParser):
    """What a browser would show of some HTML, and the markup that it would act on."""

    def __init__(self, html):
        super().__init__()
        self.text, self.tags, self.attributes = "", set(), []
        self.feed(html)
        self.close()

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes
        self.text += "".join(value for name, value in attributes if name == "value")

    def handle_data(self, data):
        self.text += data


def faults(source, html):
    seen = Seen(html)
    found = [*seen.tags - set(TAGS.split()), *{name for name, _ in seen.attributes} - set(ATTRIBUTES.split())]
    found += [value for _, value in seen.attributes if not re.fullmatch(r"\w[\w .-]*", value or "")]
    found += [word for word in re.findall(r"word[a-z]z", source) if word not in seen.text]
    unseen = [c for c in seen.text if unicodedata.category(c) in ("Cc", "Cf") and c not in "\n\t"]
    return found + [c for c in unseen if c not in "\u200c\u200d\u200e\u200f\u061c"]


def numbered(pieces):
    first, *rest = "".join(pieces).split("@")
    return first + "".join(f"word{chr(97 + number % 26)}z{after}" for number, after in enumerate(rest))


@pytest.mark.parametrize("piece", PIECES)
def test_each_known_way_to_hide_a_word_fails(piece):
    for source in (numbered([piece]), numbered(["First.\n\n", piece]), piece.replace("@", "wordaz")):
        assert faults(source, render(source)) == []


def test_plain_markdown_would_not_pass():
    sources = [numbered([piece]) for piece in PIECES]
    assert sum(bool(faults(source, MarkdownIt().enable("table").render(source))) for source in sources) > 15


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=8).map(numbered))
def test_no_text_runs_loads_or_hides_anything(source):
    assert faults(source, render(source)) == []
    turns = (Turn(source, source, (ToolCall(source, source),), (source,)), Turn("tool", source))
    assert faults(source, answer_html(Response(source, turns, ((source, source),)))) == []


@settings(max_examples=200)
@given(st.text("ab12 \n*_`#>|-+.)~[]<&!:", max_size=30))
def test_every_letter_and_digit_is_shown(source):
    assert not Counter(re.findall(r"[ab12]", source)) - Counter(Seen(render(source)).text)


@pytest.mark.parametrize(
    "source",
    [
        "It costs $5 and $6, or $5-$6.",
        "Pay $5 or 6$.",
        "Go to $HOME/$USER now.",
        "2*3*4 and (a+b)*(c+d)*e",
        "Call __init__ on a_b_c.",
        r"Match \d+\.\d in \\server\*",
        "> 5",
        "- 5",
        "42.",
        "See [the docs](https://localhost/a) &amp; <b>this</b>",
        "می\u200cخواهم 👩\u200d🔬 ❤\ufe0f\u200d🔥",
        "Two lines,\n  the second indented.",
    ],
)
def test_what_only_looks_like_markup_is_left_alone(source):
    seen = Seen(render(source))
    assert (seen.text.strip(), seen.tags) == (source, {"p"})


@pytest.mark.parametrize(
    ("source", "tags"),
    [
        ("# Title\n**Bold** and `code`", "h1 strong code"),
        ("|a|b|\n|-|-:|\n|1|2|", "table th td"),
        ("Run:\n```python\nif x: pass\n```", "pre span figcaption"),
        ("def f(x):\n    # a comment\n    return x", "pre"),
        (r"So $x^2$ is 设$y$为", "math msup"),
        (r"\(\frac{1}{2} \times 50\% - |y'| \cdot 2 * 3!\)", "mfrac"),
        ("Then\n\\[\n\\sqrt{a}\n+ b\n\\]\nholds.", "msqrt"),
        (r"$$\begin{aligned} a &= \boxed{1} \\[2pt] b &\ne \mathbf{v}\end{aligned}$$", "mtable menclose"),
        (r"\[\begin{array}{c|c} 1 & 2 \end{array} \left\{ \binom{n}{k}, 1{,}000 \right.\]", "mtable"),
    ],
)
def test_markup_is_rendered(source, tags):
    assert set(tags.split()) <= Seen(render(source)).tags


def test_a_list_keeps_its_own_numbers_and_signs():
    assert re.findall(r'value="(\d+)"', render("3. a\n3. b\n9. c")) == ["3", "3", "9"]
    assert re.findall(r'class="(\w+)"', render("- removed\n+ added")) == ["dash", "plus"]


def test_right_to_left_text_keeps_its_direction():
    html = render("1. Python היא שפת תכנות נפוצה\n2. English\n\nפסקה:\n\n    שורה מוזחת.")
    assert re.findall(r'<li [^>]*dir="(\w+)"', html) == ["rtl", "ltr"]
    assert '<p class="indented" dir="rtl">' in html


def test_the_raw_text_is_exact_and_spells_out_every_unseen_character():
    raw = text_html("**a**  <b>\nمی\u200cخ").split('<div class="raw">')[1]
    assert Seen(raw).text == "**a**  <b>\nمی⟨U+200C⟩خ"


@pytest.mark.parametrize("unit", ["\\(", "$a ", "\\[\n", "*a ", "{", "$" + "{" * 900 + "a$"])
def test_a_degenerate_text_is_still_shown(unit):
    assert "w1z" in render(unit * (20_000 // len(unit)) + " w1z")
    assert "w1z" in render(unit * (MOST_RENDERED // len(unit)) + " " * 1000 + "w1z")


def test_long_results_fold_but_what_the_model_did_never_does():
    long = "line\n" * 40
    call = ToolCall("write", json.dumps({"id": "7", "body": long}))
    assert "fold" not in answer_html(Response(long, (Turn("assistant", long, (call,)), Turn("tool", "ok"))))
    assert "fold" in answer_html(Response("Done.", (Turn("tool", long),)))


def test_a_call_shows_every_argument():
    for arguments, shown in [
        ('{"id": "7", "n": 7}', 'id: "7"\nn: 7'),
        ('{"a": 1, "a": 2}', '{"a": 1, "a": 2}'),
    ]:
        html = answer_html(Response("", (Turn("assistant", calls=(ToolCall("f", arguments),)),)))
        assert Seen(re.search("<pre>.*</pre>", html, re.DOTALL)[0]).text == shown


def test_only_embedded_images_are_shown():
    images = ("data:image/png;base64,AAAA", "http://localhost/a.png", 'data:image/png;base64,A" onload="x')
    html = answer_html(Response("", (Turn("user", images=images),)))
    assert [value for name, value in Seen(html).attributes if name == "src"] == [images[0]]
    assert html.count("cannot be shown") == 2
