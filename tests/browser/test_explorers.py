"""The explorers, driven by keyboard and by pointer, against what the library computes."""

import re

import numpy as np
import pytest
from support.built_book import DESKTOP, PHONE, page_with

import truegain
from truegain.publishing.explorers import replays
from truegain.publishing.explorers.bias import bias_explorer

pytestmark = pytest.mark.browser

NAMES = ("bias", "records", "audit")
# The colour of the chart's text, and of the card behind it, as sums of red, green and blue.
BRIGHTNESS = r"""form => [getComputedStyle(form.querySelector('svg text')).fill,
  getComputedStyle(form).backgroundColor]
  .map(colour => colour.match(/\d+/g).slice(0, 3).reduce((sum, part) => sum + +part, 0))"""


@pytest.fixture
def open_explorer(open_page):
    def open_explorer(name, **options):
        return open_page(page_with(f"explorer-{name}"), **options).locator(f"#explorer-{name}")

    return open_explorer


def set_by_keyboard(form, *settings):
    """Tab from the reset button through the sliders, and step each one up to its share or its text."""
    keyboard = form.page.keyboard
    form.get_by_role("button", name="Reset").focus()
    for slider, setting in zip(form.get_by_role("slider").all(), settings, strict=True):
        text = setting if isinstance(setting, str) else f"{100 * setting:g}%"
        keyboard.press("Tab")
        keyboard.press("Home")
        for _ in range(int(slider.get_attribute("max"))):
            if slider.get_attribute("aria-valuetext") == text:
                break
            keyboard.press("ArrowRight")
        assert slider.get_attribute("aria-valuetext") == text


def readouts(form):
    text = " ".join(form.locator("[aria-live] strong").all_inner_texts())
    return [float(number) for number in re.findall(r"-?[\d.]+", text.replace("−", "-").replace(",", ""))]


def expected_gains(bias, signal, win_rate):
    says_spam = [signal * spam + (1 - signal) * bias for spam in (0.05, win_rate, 0.95)]
    report_law = [[1 - share, share] for share in says_spam]
    interval = truegain.identified_interval([0.4, 0.2, 0.4], report_law, [0, 0, 1], [0, 1, 1])
    gains = [0.2 * (2 * win_rate - 1), 0.2 * (2 * says_spam[1] - 1), interval.low, interval.high]
    return pytest.approx([100 * gain for gain in gains], abs=0.06)


def test_the_bias_explorer_reads_what_the_library_computes(open_explorer):
    form = open_explorer("bias")
    assert readouts(form) == expected_gains(0.5, 0.8, 0.8)
    for settings, words in [
        ((0.9, 0.4, 0.3), "approves it, wrongly"),
        ((0.1, 0.5, 0.8), "better all the same"),
        ((0.0, 1.0, 0.1), "the candidate is worse"),
        ((1.0, 0.1, 0.9), "enough records can certify"),
    ]:
        set_by_keyboard(form, *settings)
        assert readouts(form) == expected_gains(*settings)
        assert words in form.locator(".explorer-message[aria-live]").inner_text()
    form.get_by_role("button", name="Reset").press("Enter")
    assert readouts(form) == expected_gains(0.5, 0.8, 0.8)


def test_the_marks_are_drawn_where_the_readouts_say(open_explorer):
    form = open_explorer("bias")
    set_by_keyboard(form, 0.9, 0.4, 0.3)

    def height(selector, attribute):
        return float(form.locator(f"svg {selector}").last.get_attribute(attribute))

    zero, top = height(".explorer-zero", "y1"), height(".explorer-grid", "y1")
    marks = [height(f".explorer-{mark} circle", "cy") for mark in ("line", "dashed")]
    marks += [height(".explorer-band line", end) for end in ("y1", "y2")]
    assert [20 * (mark - zero) / (top - zero) for mark in marks] == expected_gains(0.9, 0.4, 0.3)


def test_the_records_explorer_agrees_with_the_planner(open_explorer):
    form = open_explorer("records")
    for disagreement, noise in [(0.05, 0.3), (0.015, 0.75), (0.4, 0.0)]:
        set_by_keyboard(form, disagreement, noise)
        planned = [
            truegain.plan(disagreement=disagreement, noise=noise, method=method).records
            for method in ("hoeffding", "betting")
        ]
        # Both sides are simulated, and rounded to two figures.
        assert readouts(form) == pytest.approx(planned, rel=0.15)


@pytest.mark.parametrize(("labels", "quality", "gain", "pool"), [(30, 0.5, -12, 2), (200, 0.9, 12, 1)])
def test_the_audit_explorer_replays_a_real_audit(open_explorer, labels, quality, gain, pool):
    law = replays.votes(quality, gain)
    rows = law.draw(replays.ITEMS, np.random.default_rng(pool - 1))
    old, new = law.incumbent[rows], law.candidate[rows]
    real = truegain.Audit(old, new, budget=replays.BUDGET, rng=pool - 1)
    for item in real.next_items(labels):
        if not real.finished:
            lead = law.difference[rows[item]]
            real.record(item, incumbent=max(-lead, 0), candidate=max(lead, 0))
    result = real.result()

    form = open_explorer("audit", width=PHONE)
    set_by_keyboard(form, str(labels), quality, f"{gain:+d}".replace("-", "−"), str(pool))
    expected = [gain, 100 * (new - old).mean(), *(100 * end for end in result.interval)]
    assert readouts(form) == pytest.approx(expected, abs=0.06)
    words = f"after {result.labels} labels" if result.finished else "wants more labels"
    assert words in form.locator(".explorer-message").inner_text()
    drawn = form.locator("svg .explorer-line polyline").get_attribute("points").split()
    assert len(drawn) == np.ceil(result.labels / replays.STEP) + 1


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(("width", "color_scheme"), [(PHONE, "dark"), (DESKTOP, "light")])
def test_each_fits_is_legible_and_answers_a_click(open_explorer, name, width, color_scheme):
    form = open_explorer(name, width=width, color_scheme=color_scheme)
    assert form.evaluate("form => form.scrollWidth <= form.clientWidth")
    ink, paper = form.evaluate(BRIGHTNESS)
    assert (ink - paper if color_scheme == "dark" else paper - ink) > 400
    before = readouts(form)
    form.get_by_role("slider").first.click(position={"x": 5, "y": 12})
    assert readouts(form) != before


@pytest.mark.parametrize("name", NAMES)
def test_a_still_takes_its_place_in_print(open_explorer, name):
    form = open_explorer(name)
    still = form.page.locator("figure.print-only")
    assert (form.is_visible(), still.is_visible()) == (True, False)
    form.page.emulate_media(media="print")
    assert (form.is_visible(), still.is_visible()) == (False, True)


def test_an_explorer_needs_nothing_from_the_book(browser):
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.set_content(bias_explorer().html())
        form = page.locator("form")
        set_by_keyboard(form, 0.25, 0.7, 0.6)
        assert readouts(form) == expected_gains(0.25, 0.7, 0.6)
