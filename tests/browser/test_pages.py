"""Every page, as a reader's browser shows it."""

import pytest
from support.built_book import DESKTOP, PAGES, PHONE
from support.page_checks import CHECKS, faults_of

pytestmark = pytest.mark.browser


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
@pytest.mark.parametrize("name", PAGES)
def test_page_is_typeset_complete_and_fits(open_page, name, width):
    assert faults_of(open_page(name, width=width)) == {}


@pytest.mark.parametrize(
    ("check", "fault"),
    [
        ("formula", r'<span class="math">\(\undefinedmacro x\)</span>'),
        ("formula", r'<span class="math">\(\frac{1}\)</span>'),
        ("markup", r"<p>The level $\alpha$ was not parsed.</p>"),
        ("figure", '<img alt="">'),
        ("overflow", '<p style="width: 900px">Too wide</p>'),
        ("scrolling", '<ul style="overflow: auto"><li style="width: 900px">Too wide</li></ul>'),
        ("output", f'<div class="cell_output"><p class="output stream">{"column " * 30}</p></div>'),
        ("output", f'<div class="cell_output"><p class="output">{"word" * 30}</p></div>'),
        (
            "number",
            '<div class="math" style="flex-wrap: nowrap"><span class="eqno">(9.9)</span>'
            + rf"\[{'x + ' * 30} x\]</div>",
        ),
    ],
    ids=["macro", "syntax", "markup", "figure", "overflow", "scrolling", "line", "word", "number"],
)
def test_each_check_notices_a_planted_fault(open_page, check, fault):
    page = open_page("certification", width=PHONE)
    before = len(page.evaluate(CHECKS[check]))
    page.locator("article.bd-article").evaluate("(a, html) => a.insertAdjacentHTML('beforeend', html)", fault)
    page.evaluate("() => MathJax.typesetPromise()")
    assert len(page.evaluate(CHECKS[check])) == before + 1
