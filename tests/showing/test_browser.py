"""The web page and the widgets in headless Chromium, which reaches only the test's own server."""

import json
import os
import secrets
import subprocess
import sys
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from card_envs.records import Record
from card_envs.showing import save_html
from tests.showing.helpers import HOSTILE, played, program

pytestmark = pytest.mark.integration

PATIENCE = 120  # seconds; a kernel may have to compile a game
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
PLAY = """
from card_envs import Table
from card_envs.showing import PlayWidget, ReplayWidget
hands = [["AH", "2H", "9H", "9C"], ["3D", "4D"]]
stock = ["KS", "QS", "10S", "7S", "6S", "4S", "3S", "KD", "QD", "10D"]
table = Table.from_position(
    {"game": "jack_change_it", "hands": hands, "discards": ["7H"], "stock": stock}
)
def rival(seen): return "draw"
rival.__name__ = "<img src=x>"
class Even:
    def act(self, decisions): return decisions.masks.argmax(axis=1)
    def assess(self, decisions): return decisions.masks / decisions.masks.sum(), [0.25]
PlayWidget(table, rival, adviser=Even())
"""
REPLAY = "replay = ReplayWidget(table, Even()); replay"
REPORT = 'print("winners", table.winners, "at step", replay.step)'


@pytest.fixture
def browser():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=1000 * PATIENCE)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program("chromium"), args=FLAGS)
        yield chromium
        chromium.close()


def tab_for(browser, server):
    """A tab that can reach one server, and the addresses that it asks for."""
    page, asked = browser.new_page(viewport={"width": 1500, "height": 1900}), []
    mine = f"{server}/", f"blob:{server}/"
    page.set_default_timeout(1000 * PATIENCE)
    page.on("request", lambda request: asked.append(request.url))
    page.route(lambda url: not url.startswith(mine), lambda route: route.abort())
    return page, asked


@pytest.fixture
def files(tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def lab(tmp_path):
    """The address and the token of a JupyterLab that serves `tmp_path`, and calls nobody."""
    token, home = secrets.token_hex(16), tmp_path / "home"
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    options = [
        "--no-browser",
        "--allow-root",
        "--ServerApp.ip=127.0.0.1",
        "--ServerApp.port=0",
        f"--ServerApp.root_dir={tmp_path}",
        f"--IdentityProvider.token={token}",
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    environment = os.environ | dict.fromkeys(folders, str(home))
    with subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options], env=environment
    ) as server:
        try:
            deadline = time.monotonic() + PATIENCE
            while not list(home.glob("jpserver-*-open.html")):  # written after the JSON
                assert server.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.2)
            (about,) = home.glob("jpserver-*.json")
            yield f"http://127.0.0.1:{json.loads(about.read_text())['port']}", token
        finally:
            server.terminate()


def test_the_page_steps_through_a_game(browser, files, tmp_path):
    from playwright.sync_api import expect

    record = Record.of(played("truckin", 30, handles=HOSTILE), agents=HOSTILE)
    save_html(record, tmp_path / "game.html", seat=1)
    page, asked = tab_for(browser, files)
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(f"{files}/game.html")

    def shows(step):
        expect(page.locator(".count")).to_have_text(f"{step} / 30")
        cards = page.locator("[data-card]").evaluate_all("all => all.map(c => c.dataset.card)")
        assert cards == list(record.tables())[step].view(1)["hand"]

    shows(0)
    page.keyboard.press("ArrowRight")
    shows(1)
    page.get_by_role("button", name="Last").click()
    shows(30)
    page.get_by_role("button", name="Back").click()
    shows(29)
    page.get_by_role("slider").fill("27")
    shows(27)
    page.get_by_role("button", name="Play").click()
    shows(30)
    page.screenshot(path=tmp_path / "page.png")
    assert page.locator("img, b").count() == 0
    assert (errors, asked) == ([], [f"{files}/game.html"])


def test_the_widgets_in_jupyterlab(browser, lab, tmp_path):
    import nbformat
    from playwright.sync_api import expect

    notebook = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell(code.strip()) for code in (PLAY, REPLAY, REPORT)],
        metadata={"kernelspec": {"name": "python3", "display_name": "Python 3"}},
    )
    nbformat.write(notebook, tmp_path / "play.ipynb")
    server, token = lab
    page, asked = tab_for(browser, server)
    page.goto(f"{server}/doc/tree/play.ipynb?token={token}")
    expect(page.get_by_text("(ipykernel) | Idle")).to_be_visible()

    def run_cell(number):
        page.locator(".jp-CodeCell .cm-content").nth(number).click()
        page.keyboard.press("Control+Enter")

    run_cell(0)
    game = page.locator(".card-envs.live")
    game.get_by_role("button", name="Hint").click()
    expect(game.locator(".notice")).to_contain_text("suggests: play")
    game.locator("[data-card='9C']").click()
    expect(game.locator(".notice")).to_have_text("That card can't be played now.")
    game.locator("[data-card='AH']").click()
    expect(game.locator("[data-move]")).to_have_count(2)
    page.screenshot(path=tmp_path / "play.png")
    game.locator("[data-card='2H']").click()
    expect(game.locator(".log")).to_contain_text("Seat 1 drew 7 cards as a penalty.")
    game.locator("[data-move='play 9H']").click()
    expect(game).to_have_attribute("data-step", "4")
    game.locator("[data-card='9C']").click()
    expect(game.locator(".notice")).to_have_text("Seat 0 wins.")
    assert game.locator("img").count() == 0

    run_cell(1)
    replay = page.locator(".card-envs:not(.live)")
    expect(replay.locator(".move.taken")).to_contain_text("play AH+2H (played)")
    expect(replay.locator(".value")).to_have_text("Seat 0 decides. Value +0.25")
    page.screenshot(path=tmp_path / "replay.png")
    replay.get_by_role("slider").fill("1")
    expect(replay.locator(".move")).to_have_count(0)
    replay.get_by_role("button", name="Next").click()
    expect(replay.locator(".move.taken")).to_contain_text("play 9H")
    run_cell(2)
    expect(page.locator(".jp-OutputArea").last).to_contain_text("winners [0] at step 2")
    assert all(url.removeprefix("blob:").startswith((server, "data:")) for url in asked)
