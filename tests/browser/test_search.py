"""Search, from the typed words to the marked passage."""

import re

import pytest
from playwright.sync_api import expect
from support.built_book import DESKTOP, PHONE, wait_until_typeset

pytestmark = pytest.mark.browser


def search(page, words):
    page.locator(".search-button__button:visible").first.click()
    page.locator("dialog input[type=search]").fill(words)
    page.keyboard.press("Enter")
    expect(page.locator("#search-results [role=status]")).to_contain_text("passage")
    return page.locator("#search-results li")


def follow(result):
    result.get_by_role("link").click()
    page = result.page
    page.wait_for_url(re.compile(r"\?mark="))
    wait_until_typeset(page)
    return page.locator(".found")


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
@pytest.mark.parametrize("words", ["Hoeffding", "epsilon_max", "4 of 9"])
def test_a_result_shows_its_excerpt_and_lands_in_view(open_page, words, width):
    first = search(open_page("introduction", width=width), words).first
    expect(first.locator("p mark").first).to_have_text(re.compile(f"{words}|ε_max"))
    expect(follow(first)).to_be_in_viewport(ratio=0.5)


def test_a_symbol_and_its_names_find_the_same_passages(open_page):
    found = [
        search(open_page("introduction"), words).all_inner_texts()
        for words in ("ε_max", "epsilon_max", r"\varepsilon_{\max}")
    ]
    assert found[0] and found[0] == found[1] == found[2]


@pytest.mark.parametrize(
    ("american", "british"),
    [("labeled", "labelled"), ("favor", "favour"), ("minimize", "minimise"), ("center", "centre")],
)
def test_american_spelling_finds_the_same_passages(open_page, american, british):
    page = open_page("introduction")
    found = search(page, american).all_inner_texts()
    assert british in " ".join(found).lower()
    assert search(open_page("introduction"), british).all_inner_texts() == found


def test_a_theorem_is_found_by_its_name(open_page):
    page = open_page("certification")
    title = page.locator("div.theorem > .admonition-title").first.inner_text().strip()
    passage = follow(search(page, re.search(r"\((.*)\)", title)[1]).filter(has_text=title).first)
    expect(passage).to_be_in_viewport()
    expect(passage).to_have_text(title)
    expect(passage.locator("mark")).to_be_visible()


def test_a_passage_in_a_folded_solution_is_unfolded(open_page):
    page = open_page("certification")
    answer = page.locator("div.solution > section > p, div.solution > p:not(.admonition-title)")
    words = re.search(r"([A-Za-z]+ ){6}", " ".join(answer.all_text_contents()))[0]
    passage = follow(search(page, words).first)
    expect(page.locator("div.solution .found")).to_be_visible()
    expect(passage).to_be_in_viewport()


@pytest.mark.parametrize("words", ["<img src=x onerror=alert(1)>", "zzz(((*"])
def test_words_that_are_nowhere_are_shown_as_typed(open_page, words):
    page = open_page("introduction")
    expect(search(page, words)).to_have_count(0)
    expect(page.locator("#search-results")).to_contain_text(f"No passage holds “{words}”")
