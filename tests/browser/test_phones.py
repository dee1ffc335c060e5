"""What a reader does by touch on a narrow screen."""

import pytest
from playwright.sync_api import expect
from support.built_book import PHONE, pages_with

pytestmark = pytest.mark.browser


def test_the_contents_drawer_closes_after_a_tap(open_page):
    page = open_page("certification", width=PHONE)
    page.locator("button.secondary-toggle:visible").click()
    link = page.locator("dialog[open] a.nav-link:visible").nth(3)
    section = link.get_attribute("href")
    link.click()
    expect(page.locator("dialog[open]")).to_have_count(0)
    expect(page.locator(f"{section} > h2")).to_be_in_viewport()


def test_a_figure_enlarges_and_closes(open_page):
    page = open_page("certification", width=PHONE)
    page.locator("figure img").first.click()
    assert page.locator("dialog[open] img").bounding_box()["width"] > 2 * PHONE
    page.get_by_role("button", name="Close").click()
    expect(page.locator("dialog[open]")).to_have_count(0)
    expect(page.locator("figure img").first).to_be_in_viewport()


@pytest.mark.parametrize("kind", ["stream", "text_html"])
def test_a_result_is_light_on_dark_in_the_dark_theme(open_page, kind):
    page = open_page(pages_with(f'class="output {kind}')[0], width=PHONE, color_scheme="dark")
    for output in page.locator(f".cell_output .{kind}").all():
        expect(output).to_have_css("background-color", "rgba(0, 0, 0, 0)")
        assert int(output.evaluate("output => getComputedStyle(output).color.match(/\\d+/)[0]")) > 200
