"""The labelling page in a real browser, served on loopback. These tests need no built book."""

import json
import re
import signal
from contextlib import ExitStack
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.commands import truegain
from support.labelling import SECRETS, audit_of, serving, start, write_logs

from truegain.core.transcript import Response, ToolCall, Turn
from truegain.labelling.desk import Desk
from truegain.workflows.audit_label import open_page

pytestmark = pytest.mark.browser

DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
BOTH_WIDTHS = pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["desktop", "phone"])
LONG = "A long answer.\n\n" * 40
AWKWARD = (
    "<img src=x onerror=\"document.title='ran'\"><b>good</b> ![a](http://localhost:1/a.png)\n\n"
    "1. هذه جملة عربية طويلة.\n\nAnd $\\frac{1}{2}$ of $5.\n\n"
    f"```python the opening line\nif x < 1:\n    print('{'wide ' * 60}')\n```\n{'unbroken' * 80}\n\n"
    f"{'|head' * 30}|\n{'|-' * 30}|\n\n$${'x + ' * 60}1$$"
)
PIXEL = "data:image/gif;base64,R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    expect.set_options(timeout=15_000)


@pytest.fixture
def join(browser):
    """Opens an address, or an audit file, as a new labeller. An outside request or a script error fails."""
    problems = []

    def join(where, name="Ana", **device):
        if isinstance(where, Path):
            where = stack.enter_context(open_page(where, port=0)).address
        origin = where.split("/?")[0]
        page = stack.enter_context(browser.new_context(**device)).new_page()
        page.on("request", lambda request: request.url.startswith(origin) or problems.append(request.url))
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.clock.install()
        page.goto(where)
        page.get_by_label("Your name").fill(name)
        # Time passes only in `look`, so a busy machine cannot turn a double tap into two.
        page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)
        page.keyboard.press("Enter")
        expect(page.locator("#item")).to_be_visible()
        return page

    with ExitStack() as stack:
        yield join
    assert problems == []


def look(page, ms=500):
    page.clock.run_for(ms)


def press(page, *keys):
    for key in keys:
        look(page)
        page.keyboard.press(key)


def button(page, name):
    return page.get_by_role("button", name=name)


def question(page):
    return page.locator("#question .rendered").inner_text()


def badges(page):
    return page.locator(".answer > h2 span").all_inner_texts()


def moves_on(page, action):
    before = page.locator("#count").inner_text()
    action()
    expect(page.locator("#count")).not_to_have_text(before)


def grade(page):
    press(page, *("y" if "good" in text else "n" for text in page.locator(".answer").all_inner_texts()))


def answer(page):
    moves_on(page, lambda: grade(page))


def read_on(page):
    look(page)
    while button(page, "Read on").is_visible():
        button(page, "Read on").click()
        look(page)


def recorded(audit):
    with Desk(audit) as desk:
        return [*desk.state.final.values(), *desk.state.pending.values()]


def status(audit):
    return truegain("audit", "status", audit, "--json")


def test_two_labellers_reach_a_verdict_through_an_undo_a_reload_and_a_kill(join):
    audit = start(write_logs((0.2, 0.95)), "--instructions", "Be strict.")
    with serving("label", audit, "--port", 0) as (server, address):
        assert address.startswith("http://127.0.0.1:")
        ana, bo = join(address), join(address, "Bo")
        first = question(ana)
        assert first != question(bo)
        moves_on(ana, lambda: press(ana, "c", "c"))
        moves_on(ana, lambda: press(ana, "u"))
        assert question(ana) == first
        for page in (ana, bo, ana):
            answer(page)
        shown = question(ana)
        ana.reload()
        expect(ana.locator("#question .rendered")).to_have_text(shown)
        expect(ana.locator("#progress")).to_contain_text("3 of at most 60· 2 by you")
        server.kill()
        server.wait()
    assert (status(audit).status, status(audit).fields["answered"]) == (3, 3)
    grade(ana)
    expect(ana.locator("#notice")).to_contain_text("not saved yet")

    with serving("label", audit) as (server, same_address):
        assert same_address == address
        moves_on(ana, lambda: look(ana, 1000))
        received = []
        ana.on("response", lambda response: received.append(response))
        while working := [page for page in (ana, bo) if page.locator("#item").is_visible()]:
            for page in working:
                answer(page)
        for page in (ana, bo):
            expect(page.locator("#message h1")).to_have_text("The audit is decided")
        seen = "".join([ana.content(), *(response.text() for response in list(received))]).lower()
        assert [word for word in SECRETS if word in seen] == []
        server.send_signal(signal.SIGTERM)
        assert server.wait() == 0
    run = status(audit)
    assert (run.status, run.fields["cannot_tell"], set(run.fields["labellers"])) == (0, 0, {"Ana", "Bo"})


@BOTH_WIDTHS
def test_awkward_text_stays_text_and_fits_in_the_dark(join, device):
    page = join(audit_of(AWKWARD, "poor"), color_scheme="dark", **device)
    assert page.locator(".answer img, .answer b, .answer a").count() == 0
    for text in ("<b>good</b>", "the opening line", "of $5."):
        assert text in page.locator("#answers").inner_text()
    assert page.locator("mfrac").bounding_box()["height"] > 15
    assert page.locator(".answer li").evaluate("item => getComputedStyle(item).direction") == "rtl"
    fits = "part => part.scrollWidth <= part.clientWidth"
    assert all(part.evaluate(fits) for part in page.locator("html, main, .text").all())
    for wide in page.locator(".answer :is(pre, table, .displayed)").all():
        assert wide.evaluate("part => { part.scrollLeft = 50; return part.scrollLeft }") == 50
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(19, 23, 28)"
    expect(button(page, "Right")).to_be_in_viewport(ratio=1)


@BOTH_WIDTHS
def test_an_agents_run_is_shown_turn_by_turn(join, device):
    def run(tool):
        opening = (Turn("system", "Be brief."), Turn("user", "Close it.", images=(PIXEL,)))
        call = Turn("assistant", calls=(ToolCall(tool, json.dumps({"id": 7})),))
        turns = (*opening, call, Turn("tool", "row\n" * 60 + "the last row"), Turn("assistant", "**Done.**"))
        return Response("**Done.**", turns, (("passages", "Policy 4."),))

    page = join(audit_of(run("merge"), run("delete_account"), question="Close it."), **device)
    shown = page.locator("#item").inner_text()
    counts = {
        text: shown.count(text)
        for text in ("Close it.", "Be brief.", "delete_account", "Policy 4.", "Done.", "**")
    }
    assert list(counts.values()) == [1, 1, 1, 2, 2, 0]
    assert (
        page.locator("#opening img").evaluate("image => image.decode().then(() => image.naturalWidth)") == 1
    )
    result = page.locator(".tool").first
    folded = result.bounding_box()["height"]
    result.get_by_role("button").click()
    assert folded < 200 < 1000 < result.bounding_box()["height"]
    press(page, "d", "t")
    look(page)
    assert sorted(page.evaluate("[...CSS.highlights.get('differs')].map(String)")) == [
        "delete_account",
        "merge",
    ]
    assert "**Done.**" in page.locator("#item").inner_text()


def test_answers_that_would_look_alike_are_shown_raw(join):
    page = join(audit_of("# Title\nText", "# Title #\n\nText"))
    assert "# Title #" in page.locator("#answers").inner_text()


@BOTH_WIDTHS
def test_a_double_tap_or_a_held_key_grades_one_answer(join, device):
    audit = audit_of("poor", "good")
    page = join(audit, **device)
    page.keyboard.press("y")
    assert badges(page) == ["", ""]
    look(page)
    for _ in range(4):
        button(page, "Right").click()
        look(page, 200)
    assert badges(page) == ["Right", ""]
    press(page, "u")
    for _ in range(3):
        look(page)
        page.keyboard.down("n")
    page.keyboard.up("n")
    assert badges(page) == ["Wrong", ""]
    moves_on(page, lambda: press(page, "c"))
    page.keyboard.press("y")
    assert (badges(page), [each.picks for each in recorded(audit)]) == (["", ""], [[0, None]])


@BOTH_WIDTHS
def test_an_answer_below_the_fold_cannot_be_graded(join, device):
    audit = audit_of(f"{LONG}poor", f"{LONG}good", question=LONG)
    page = join(audit, **device)
    press(page, "y", "n", "c")
    assert badges(page) == ["", ""]
    read_on(page)
    expect(page.locator(".current .rendered p").last).to_be_in_viewport()
    press(page, "y")
    assert badges(page) == ["Right", ""]
    if device is PHONE:
        press(page, "n")
        assert (badges(page), recorded(audit)) == (["Right", ""], [])
        read_on(page)
    moves_on(page, lambda: press(page, "n"))
    assert [each.picks for each in recorded(audit)] == [[1, 0]]


def test_a_grade_never_goes_to_an_answer_that_has_scrolled_away(join):
    page = join(audit_of(f"{LONG}poor", f"{LONG}good"), **PHONE)
    read_on(page)
    page.locator(".answer .rendered p").last.scroll_into_view_if_needed()
    press(page, "y")
    assert badges(page) == ["", ""]
    expect(page.locator(".current")).to_be_in_viewport()


def test_the_better_answer_is_picked_only_after_both_were_read(join):
    audit = audit_of(f"{LONG}poor", f"{LONG}good", ask="better", budget=1)
    page = join(audit, **PHONE)
    side = 1 + ("good" in page.locator(".answer").last.inner_text())
    page.locator(".answer .rendered p").nth(40).scroll_into_view_if_needed()
    look(page)
    button(page, f"Answer {side}").tap()
    expect(page.locator("#notice")).to_contain_text("read to the end")
    read_on(page)
    moves_on(page, button(page, f"Answer {side}").tap)
    button(page, "Confirm").tap()
    expect(page.locator("#message h1")).to_have_text("Labelling is finished")
    assert [each.grades for each in recorded(audit)] == [[0, 1]]


@pytest.mark.parametrize(
    ("choices", "typed"),
    [
        (
            "0 0.5 1",
            {"1": "1", "0": "0", "0.5": "0.5", "0,5": "0.5", "h": "0.5", "2": "", "3": "", "0.7": ""},
        ),
        ("1 2 3 4 5 6 7 8 9 10", {"1": "1", "10": "10", "x": "10", "0": "", "7": "7", "12": ""}),
        ("-1 0 1", {"-1": "-1", "0": "0", "1": "1", "2": ""}),
        ("0 50 100", {"100": "100", "50": "50", "0": "0", "1": "", "5": ""}),
        ("Wrong Partly Right", {"1": "", "w": "Wrong", "p": "Partly", "r": "Right"}),
        ("Wrong Right", {"1": "Right", "0": "Wrong", "2": ""}),
    ],
)
def test_a_digit_never_means_another_number(join, choices, typed):
    choices = choices.split()
    page = join(audit_of("poor", "good", choices=choices, grades=list(range(len(choices)))))
    given = {}
    for keys in typed:
        look(page)
        page.keyboard.type(keys)
        look(page, 1000)
        given[keys] = badges(page)[0]
        press(page, "u")
    assert given == typed


def test_an_undo_whose_reply_is_lost_is_reported_as_done(join):
    audit = audit_of("poor", "good")
    page = join(audit)
    first = question(page)
    answer(page)
    page.route("**/api/undo", lambda route: (route.fetch(), route.abort()), times=1)
    press(page, "u")
    expect(page.locator("#notice")).to_contain_text("not confirmed")
    look(page, 1000)
    expect(page.locator("#notice")).to_contain_text("Undone")
    assert (question(page), recorded(audit)) == (first, [])


@BOTH_WIDTHS
def test_many_classes_are_listed_and_picked_by_key_search_or_tap(join, device):
    classes = [f"kind{number}" for number in range(60)]
    audit = audit_of("kind1", "kind2", ask="class", choices=classes)
    page = join(audit, **device)
    assert page.locator("#classes button").all_inner_texts() == classes
    proposed = page.locator("#choices bdi").first.inner_text()
    moves_on(page, lambda: press(page, "1", "2", "k"))
    page.keyboard.type("/kind5")
    expect(page.locator("#classes button:visible")).to_have_count(11)
    moves_on(page, lambda: press(page, "Enter"))
    look(page)
    moves_on(page, button(page, "kind59").click)
    assert [classes[each.picks[0]] for each in recorded(audit)] == [proposed, "kind5", "kind59"]


def test_a_class_that_is_a_number_is_typed_in_full(join):
    audit = audit_of("1", "7", ask="class", choices=[str(number) for number in range(20)])
    page = join(audit)
    look(page)
    moves_on(page, lambda: page.keyboard.type("15"))
    assert [each.picks for each in recorded(audit)] == [[15]]


def test_a_ranking_keeps_its_grades_through_a_reload(join):
    audit = audit_of(*(f"Slogan {number}" for number in range(12)), best=True, scope="set")
    page = join(audit, **PHONE)
    expect(page.locator("#count")).to_have_text("0 answered")
    press(page, *"yyyyy")
    page.reload()
    expect(page.locator("#prompt")).to_have_text("Answer 6 of 12 is")
    moves_on(page, lambda: press(page, *"nnnnnnn"))
    assert [each.picks for each in recorded(audit)] == [[1] * 5 + [0] * 7]


def test_two_people_can_check_each_other_at_one_browser(join):
    audit = audit_of("good", bar=0.5, overlap=1.0, budget=1)
    page = join(audit)
    answer(page)
    press(page, "Enter")
    expect(page.locator("#message h1")).to_have_text("Waiting for a second labeller")
    press(page, "i")
    expect(page.locator("#twice")).to_be_visible()
    page.get_by_label("Your name").fill("Bo")
    page.keyboard.press("Enter")
    expect(page.locator("#prompt")).to_have_text("The answer is")
    press(page, "n")
    expect(button(page, "Confirm")).to_be_visible()
    assert [(each.who, each.grades) for each in recorded(audit)] == [("Ana", [1]), ("Bo", [0])]


def test_the_demo_ends_with_its_verdict_and_starts_afresh(join):
    def is_right(answer, reference):
        reference = reference.removeprefix("Refund the price, $").removesuffix(", and no more.").strip("$")
        return re.search(rf"(?<!\w){re.escape(reference)}(?!\w)", answer)

    with serving("demo", "--port", 0) as (server, address):
        page = join(address)
        while page.locator("#item").is_visible():
            reference = page.locator("#reference .raw").text_content()
            answers = page.locator(".answer > .body").all_text_contents()
            keys = ["y" if is_right(text, reference) else "n" for text in answers]
            moves_on(page, lambda keys=keys: press(page, *keys))
        expect(page.locator("#message h1")).to_have_text("Ship the candidate")
        assert server.wait(60) == 0
        assert "ship the candidate" in server.stdout.read().lower()
    assert status("demo.audit").fields["answered"] < 40
    assert "--fresh" in truegain("audit", "demo").out
    with serving("demo", "--fresh") as (_, address):
        expect(join(address).locator("#count")).to_have_text("0 answered")
