"""The saved page and the widgets in a browser, the widgets against a live kernel."""

import random
import re

import pytest

from card_envs import GAMES
from card_envs.records import Record
from card_envs.showing import save_html
from tests.showing.browsing import Notebook, chromium, expect, jupyterlab, serving, tab_for
from tests.showing.helpers import HOSTILE, played, smallest_and_largest

pytestmark = pytest.mark.integration

START = """
from card_envs import Table
from card_envs.showing import PlayWidget, ReplayWidget

class Even:
    name = "<img src=x>"
    def act(self, decisions): return decisions.masks.cumsum(axis=1).argmax(axis=1)
    def assess(self, decisions): return decisions.masks / decisions.masks.sum(), [0.25]

def dealt(game, seed, **rules):
    return PlayWidget(Table(game, seed, **rules), "heuristic", adviser="heuristic", seed=0)

def at(game, hands, **keys):
    position = {"game": game, "hands": [hand.split() for hand in hands], **keys}
    return PlayWidget(Table.from_position(position), Even(), adviser=Even(), seed=0)
"""
"""`Even` takes the last legal action, so it draws or passes if it may."""
CELLS = {
    "start": START,
    "jack": """
stock = "KS QS 10S 7S 6S 4S 3S KD QD 10D".split()
game = at("jack_change_it", ["AH 2H 9H 9C", "3D 4D"], discards=["7H"], stock=stock)
table = game.table
game
""",
    "replay": "replay = ReplayWidget(table, Even()); replay",
    "report": 'print("winners", table.winners, "at step", replay.step)',
    "run": """
rules = {"voluntary_draw": True}
at("jack_change_it", ["3H 4H 5H 6H 7H 9H 10H", "3D"], discards=["KH"], rules=rules)
""",
    "twins": 'at("traffic", ["7D 7H KS", "4S"], flow=["6H"], direction_pile=["2"])',
    "truck": 'at("truckin", ["R1 R2 R3 C1 C5 H2 H6 S1", "S2"], stock=["S4", "S5", "S6"])',
    "meld": 'dealt("truckin", 7)',
    "call": 'at("jack_change_it", ["JH 5H 9C", "3D"], discards=["7H"])',
    "misplay": """
rules = {"misplay_penalty": True}
at("traffic", ["7D KS", "4S"], flow=["6H"], direction_pile=["2"], rules=rules)
""",
    "crowd": """
seated = PlayWidget(Table("truckin", 0, players=6), Even(), seat=5)
ReplayWidget(seated.table, Even())
""",
    **{game: f'dealt("{game}", 0)' for game in GAMES},
    "crash": "import os; os._exit(1)",
}
SMALLEST_TEXT = """root => Math.min(...[...root.querySelectorAll("aside *, .bar *")]
    .map(each => parseFloat(getComputedStyle(each).fontSize)))"""
PLACES = """(all) => Object.fromEntries(all.map((each) => {
    const [box, root] = [each, each.closest(".card-envs")].map((at) => at.getBoundingClientRect());
    const name = each.dataset.move ?? each.dataset.do ?? each.dataset.go ?? each.dataset.card;
    return [name, [box.x - root.x, box.y - root.y, box.width, box.height].map(Math.round)];
}))"""
CUT_OFF = """(all) => all.filter((each) => {
    const box = each.getBoundingClientRect();
    for (let around = each.parentElement; around; around = around.parentElement) {
        const { top, bottom } = around.getBoundingClientRect();
        if (box.top < top - 1 || box.bottom > bottom + 1) return true;
        if (around.matches(".card-envs")) return false;
    }
}).map((each) => each.textContent)"""
"""The texts of the elements that stick out of something around them, and so need scrolling to."""


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def files(tmp_path):
    with serving(tmp_path) as address:
        yield address


@pytest.fixture(scope="module")
def notebook(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    with jupyterlab(folder) as lab:
        opened = Notebook(browser, lab, folder / "play.ipynb", CELLS.values())
        opened.run(0)
        yield opened
        opened.page.close()
    own = opened.server, "data:"
    assert [url for url in opened.asked if not url.removeprefix("blob:").startswith(own)] == []


def run(notebook, name):
    """Run a cell, and give its new widget."""
    output = notebook.page.locator(".jp-CodeCell").nth(list(CELLS).index(name))
    output.locator(".card-envs").evaluate_all("all => all.forEach(old => old.className = '')")
    widget = notebook.run(list(CELLS).index(name)).locator(".card-envs")
    widget.scroll_into_view_if_needed()
    return widget


def card(widget, name):
    return widget.locator(f"[data-card^='{name}']")


def button(widget, name):
    return widget.get_by_role("button", name=name)


def click(target):
    """Click, and wait for the kernel's answer. It is never taken for half of a double click."""
    target.page.keyboard.press("Shift")
    target.click(position={"x": 8, "y": 20})
    expect(target.page.locator(".card-envs[aria-busy]")).to_have_count(0)


def lifted(widget):
    cards = widget.locator("[aria-pressed=true]")
    return cards.evaluate_all("all => all.map(each => each.dataset.card.slice(0, 2))")


def places(widget, selector):
    return widget.locator(selector).evaluate_all(PLACES)


def test_the_page_steps_through_a_game(browser, files, tmp_path):
    record = Record.of(played("truckin", 30, handles=HOSTILE), agents=HOSTILE)
    save_html(record, tmp_path / "game.html", seat=1)
    page, asked = tab_for(browser, files)
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(f"{files}/game.html")

    def shows(step):
        table = list(record.tables())[step]
        expect(page.locator(".count")).to_have_text(f"{step} / 30")
        cards = page.locator("[data-card]").evaluate_all("all => all.map(c => c.dataset.card)")
        assert cards == table.view(1)["hand"]
        expect(page.locator(".told")).to_have_text(table.last_move(1) or "Nobody has moved yet.")

    shows(0)
    page.keyboard.press("ArrowRight")
    shows(1)
    page.mouse.click(1360, 500)
    page.evaluate("document.activeElement.blur()")
    page.keyboard.press("ArrowRight")
    shows(2)
    button(page, "Last").click()
    shows(30)
    button(page, "Back").click()
    shows(29)
    page.get_by_role("slider").fill("28")
    shows(28)
    button(page, "Play").click()
    shows(30)
    button(page, "Back").click()
    page.keyboard.press("Space")
    shows(30)
    expect(page.locator(".seats li").first).to_contain_text(HOSTILE[0])
    assert page.locator("img, b").count() == 0
    assert (errors, asked) == ([], [f"{files}/game.html"])


@pytest.mark.parametrize("game", GAMES)
def test_the_page_fits_a_phone_a_laptop_and_a_frame(browser, files, tmp_path, game):
    players = smallest_and_largest(game)[1]
    save_html(played(game, 12, players=players), tmp_path / "game.html")
    page, _ = tab_for(browser, files)
    page.goto(f"{files}/game.html#11")
    expect(page.locator(".count")).to_have_text("11 / 12")
    root = page.locator(".card-envs")
    for width, height in ((390, 844), (1366, 657), (358, 591), (736, 591), (736, 480)):
        page.set_viewport_size({"width": width, "height": height})
        compact = width < 600 or height < 500
        expect(root).to_have_class(re.compile("compact$" if compact else "replay$"))
        for part in (".bar", ".told", ".earlier", ".card:last-child"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
        assert page.locator(".earlier").bounding_box()["height"] >= 44
        assert root.locator(".stage, .log, .seats:visible").evaluate_all(CUT_OFF) == []
        assert page.locator(".seats li:visible").count() == players or not compact
        size = "[document.documentElement.scrollWidth, document.documentElement.scrollHeight]"
        assert page.evaluate(size) == [width, height]
        assert root.evaluate(SMALLEST_TEXT) >= 13
        scale = page.locator(".picture svg").bounding_box()["width"] / 1024
        assert 14 * scale >= 8, "the captions on the table"
    page.close()


def test_a_game_is_played_won_and_replayed(notebook):
    game = run(notebook, "jack")
    output = game.locator("xpath=ancestor::*[contains(@class, 'jp-OutputArea-output')]")
    assert game.bounding_box()["width"] > 0.98 * output.bounding_box()["width"]
    button(game, "Hint").click()
    expect(game.locator(".hint")).to_contain_text("<img src=x> suggests: play")
    card(game, "9C").click()
    expect(game.locator(".notice")).to_have_text("The card must be a heart or any 7.")
    button(game, "Rules").click()
    expect(game.get_by_text("Some cards are trick cards")).to_be_visible()
    notebook.page.keyboard.press("Escape")
    card(game, "AH").click()
    expect(game.locator("[data-move][aria-disabled=false]")).to_have_count(2)
    card(game, "2H").click()
    button(game, "play AH+2H").click()
    expect(game.locator(".log")).to_contain_text("Seat 1 drew 7 cards as a penalty.")
    button(game, "play 9H").click()
    expect(game).to_have_attribute("data-step", "4")
    card(game, "9C").click()
    expect(game.locator(".prompt")).to_have_text("You win!")
    assert game.locator("img").count() == 0
    button(game, "New game").click()
    expect(game.locator(".card")).to_have_count(7)

    replay = run(notebook, "replay")
    expect(replay.locator(".move.taken")).to_contain_text("play AH+2H (played)")
    expect(replay.locator(".value")).to_have_text("Seat 0 decides. Value +0.25")
    replay.get_by_role("slider").fill("1")
    expect(replay.locator(".move")).to_have_count(0)
    button(replay, "Next").click()
    expect(replay.locator(".move.taken")).to_contain_text("play 9H")
    expect(notebook.run(list(CELLS).index("report"))).to_contain_text("winners [0] at step 2")


@pytest.mark.parametrize(("gap", "counted_as"), [(60, 1), (200, 1), (600, 2)])
def test_a_double_click_makes_one_move(notebook, gap, counted_as):
    """The clicks carry their own times, so the second always finds the next decision drawn."""
    game = run(notebook, "run")
    box = card(game, "6H").bounding_box()
    devtools = notebook.page.context.new_cdp_session(notebook.page)
    now = notebook.page.evaluate("Date.now()")

    def click(after, clicks):
        place = {"x": box["x"] + 12, "y": box["y"] + 40, "button": "left"}
        for kind in ("mousePressed", "mouseReleased"):
            when = {"timestamp": (now + after) / 1000, "clickCount": clicks}
            devtools.send("Input.dispatchMouseEvent", {"type": kind, **place, **when})

    click(0, 1)
    expect(game).to_have_attribute("data-step", "2")
    click(gap, counted_as)
    expect(game).not_to_have_attribute("aria-busy", "true")
    assert game.get_attribute("data-step") == "2"
    click(1000, 1)
    expect(game).to_have_attribute("data-step", "4")


def test_a_card_with_a_twin_is_not_played_without_a_warning(notebook):
    game = run(notebook, "twins")
    card(game, "7D").click()
    expect(game.locator(".notice")).to_contain_text("7D or 7H, by lot: they play alike")
    assert game.get_attribute("data-step") == "0"
    button(game, "play 7").click()
    expect(card(game, "7")).to_have_count(1)


def test_a_turn_is_cancelled_and_then_made_by_keyboard_alone(notebook):
    game, keyboard = run(notebook, "truck"), notebook.page.keyboard
    game.focus()

    def press(target, step):
        """Fails if the focus has left the widget, since the arrows then reach nothing."""
        for _ in range(20):
            keyboard.press("ArrowRight")
            if target.evaluate("each => each.matches(':focus')"):
                break
        keyboard.press("Enter")
        expect(game).to_have_attribute("data-step", str(step))

    press(card(game, "R1"), 1)
    keyboard.press("Escape")
    expect(game).to_have_attribute("data-step", "0")
    for name, step in (("R3", 1), ("R1", 2), ("R2", 2)):
        press(card(game, name), step)
    press(button(game, "Confirm: discard R2"), 3)
    expect(game.locator(".card.new")).to_have_count(3)
    expect(game.locator(".recent")).to_contain_text(re.compile("New in your hand: .*S4.*"))
    press(button(game, "pass"), 4)
    expect(game.locator(".prompt")).to_contain_text("Truck Scales: discard 1 card")
    press(card(game, "H6"), 7)
    expect(game.locator(":focus")).to_have_count(1)


def test_keys_stay_in_both_widgets(notebook):
    page = notebook.page

    def type_at(widget, target):
        target.click(position={"x": 8, "y": 20})
        for key in ("a", "b", "x", "m", "d", "d", "ArrowDown", "Shift+Enter"):
            page.keyboard.press(key)
        assert widget.evaluate("root => root.matches(':focus-within')")
        assert (
            page.locator(".jp-Cell").count() == page.locator(".jp-CodeCell").count() == len(CELLS)
        )

    game = run(notebook, "twins")
    for target in (card(game, "KS"), game.locator(".earlier"), button(game, "Rules")):
        type_at(game, target)
    type_at(game, game.locator(".rules"))
    assert game.get_attribute("data-step") == "0"
    replay = run(notebook, "crowd")
    for target in (
        replay.locator(".card").first,
        button(replay, "Next"),
        replay.locator(".earlier"),
    ):
        type_at(replay, target)


def test_the_focus_shows_and_stays_off_the_cards_under_the_rules(notebook):
    game, keyboard = run(notebook, "call"), notebook.page.keyboard
    game.locator(".card").first.focus()
    keyboard.press("Shift+Tab")
    expect(game).to_be_focused()
    assert game.evaluate("root => getComputedStyle(root, '::after').borderTopStyle") == "solid"
    keyboard.press("Tab")
    expect(game.locator(".card:focus svg")).to_have_css("outline-style", "solid")
    button(game, "Rules").click()
    for key in ("Shift+Tab", "Shift+Tab", "Tab", "ArrowLeft", "Tab"):
        keyboard.press(key)
        expect(game.locator(":is(.rules, [data-do=rules]):focus")).to_have_css(
            "outline-width", "3px"
        )
    keyboard.press("Enter")
    assert game.get_attribute("data-step") == "0"


def test_a_meld_waits_for_its_button_under_a_lasting_hint(notebook):
    game = run(notebook, "meld")
    click(button(game, "pass"))
    click(button(game, "Hint"))
    for name, up in (("R6", "R6"), ("C2", "R6 C2"), ("H4", "R6 C2 H4"), ("H4", "R6 C2")):
        click(card(game, name))
        assert (lifted(game), game.get_attribute("data-step")) == (up.split(), "1")
    assert "suggests: meld" in game.locator(".hint").inner_text()
    caption = game.locator(".frame use[y='417']").bounding_box()
    assert card(game, "R6").locator("svg").bounding_box()["y"] > caption["y"] + caption["height"]
    click(button(game, "meld R6 C2 H4"))
    lines = game.locator(".recent div")
    assert lines.first.inner_text().startswith("Night Owl melded")
    assert lines.count() > 6
    assert lines.evaluate_all(CUT_OFF) == []
    assert game.locator(".hint").inner_text() == ""


@pytest.mark.parametrize(
    ("cell", "opening", "names"),
    [("truck", "", "R1 R2 R3"), ("trading_poker", "pile", ""), ("call", "", "JH")],
)
def test_cards_that_are_set_aside_hold_still_and_are_clicked_back(notebook, cell, opening, names):
    game = run(notebook, cell)
    before = places(game, ".card")
    names = names.split() or list(before)[:3]
    if opening:
        click(game.locator(f"[data-move={opening}]"))
    for name in names:
        click(card(game, name))
    for at, name in enumerate(names):
        assert lifted(game) == [each[:2] for each in names[at:]]
        assert places(game, ".card") == before
        click(card(game, name))
    assert (lifted(game), game.get_attribute("data-step")) == ([], "1" if opening else "0")


def test_two_clicks_on_one_spot_want_two_hearts(notebook):
    game = run(notebook, "trading_poker")
    click(button(game, "ask +1"))
    button(game, "want H").dblclick()
    expect(game).to_have_attribute("data-step", "3")
    click(game.locator("[data-move^=offer]").first)
    expect(button(game, "Confirm: propose")).to_contain_text("for 2 hearts")


@pytest.mark.parametrize("cell", GAMES)
def test_no_button_moves_while_it_is_on_offer(notebook, cell):
    game, rng = run(notebook, cell), random.Random(0)
    offered = ".tools button:visible, .moves [aria-disabled=false]"
    for _ in range(10):
        before = places(game, offered)
        click(rng.choice(game.locator(".moves [aria-disabled=false], .card.lit").all()))
        after = places(game, offered)
        assert all(before[name] == after[name] for name in before.keys() & after.keys())


def test_a_misplay_is_announced_and_waits_for_its_button(notebook):
    game = run(notebook, "misplay")
    for up in (["KS"], [], ["KS"]):
        click(card(game, "KS"))
        assert (lifted(game), game.get_attribute("data-step")) == (up, "0")
    expect(game.locator(".notice")).to_contain_text("only a 7. A mis-play ends your turn")
    click(button(game, "Confirm: play K"))
    expect(game.locator(".recent")).to_contain_text("tried to play K")


def test_a_compact_replay_shows_every_seat_and_its_buttons_hold_still(notebook):
    notebook.page.set_viewport_size({"width": 1040, "height": 657})
    replay = run(notebook, "crowd")
    expect(replay).to_have_class(re.compile("compact"))
    expect(replay.locator(".seats li:visible")).to_have_count(6)
    assert replay.locator(".seats li").evaluate_all(CUT_OFF) == []
    expect(replay.locator(".legend")).to_contain_text("Value for Night Owl")
    before = places(replay, ".bar button")
    for name in ("Last", "Play"):
        button(replay, name).click()
        assert places(replay, ".bar button") == before
    button(replay, "First").click()
    notebook.page.set_viewport_size({"width": 1366, "height": 657})


@pytest.mark.parametrize("how", ["Restart Kernel…", "a crash", "Shut Down Kernel"])
def test_a_widget_says_that_its_kernel_is_gone(notebook, how):
    """The last test of the notebook, which it leaves without a kernel."""
    notebook.page.get_by_text("(ipykernel) | Idle").wait_for()
    notebook.run(0)
    game = run(notebook, "twins")
    if how == "a crash":
        notebook.run(list(CELLS).index("crash"))
    else:
        notebook.menu("Kernel", how)
    if how != "Shut Down Kernel":
        notebook.page.locator(".jp-Dialog .jp-mod-accept").click()
    expect(game.locator(".prompt")).to_contain_text("The kernel is gone")
    expect(card(game, "7D")).to_be_disabled()
