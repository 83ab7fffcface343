"""The manual's site, as `make docs` has built it."""

import re
from collections import abc

import pytest
from bs4 import BeautifulSoup

from card_envs import GAMES
from docs.generate_reference import PUBLIC
from tests.processes import ROOT
from tests.showing.browsing import chromium, expect, serving, tab_for
from tests.showing.test_notebooks import NOTEBOOKS

pytestmark = pytest.mark.integration

SITE = ROOT / "build" / "site"
LAPTOP, PHONE = (1366, 657), (390, 844)
BLOCK_MARKUP = re.compile(r"\| *:?-{3,}:? *\||```")
INLINE_MARKUP = re.compile(r"`|\*\*\w|\]\(|(?<!\S)\*\w[^*]*\*(?!\w)|^#{1,6} |^\|", re.MULTILINE)


@pytest.fixture(scope="module")
def articles():
    """The text column of each page, by the page's path."""
    assert (SITE / "index.html").exists(), "Run: make docs"
    files = [file for file in SITE.rglob("*.html") if not file.stem.endswith("-replay")]
    found = {
        file.relative_to(SITE).as_posix(): BeautifulSoup(file.read_text("utf-8"), "html.parser")
        for file in files
    }
    return {path: page.article for path, page in found.items() if page.article}


@pytest.fixture(scope="module")
def reference(articles):
    """The signature of each entry of the reference, by the entry's full name."""
    pages = [articles[f"docs/reference/{module}.html"] for module in PUBLIC]
    return {entry["id"]: entry for page in pages for entry in page.select("dt.sig[id]")}


@pytest.fixture(scope="module")
def browsing():
    with chromium() as browser, serving(SITE) as server:
        yield browser, server


def prose(element):
    """An element's text, less its code."""
    texts = element.find_all(string=True)
    return "".join(text for text in texts if not text.find_parent(["pre", "code", "dt", "style"]))


def test_no_page_shows_raw_markdown(articles):
    raw = {
        path: BLOCK_MARKUP.findall(article.text) + INLINE_MARKUP.findall(prose(article))
        for path, article in articles.items()
    }
    assert {path: found for path, found in raw.items() if found} == {}
    assert "partial score" in articles["notebooks/3_benchmark.html"].table.text


def test_the_reference_has_every_public_name_and_no_other_member(reference):
    listed = {
        ".".join(filter(None, [module, name, member]))
        for module, about in PUBLIC.items()
        for name, members in about["names"].items()
        for member in ("", *members)
    }
    assert listed ^ set(reference) == {"card_envs.training.settings.Settings"}  # listed twice


def test_no_entry_of_the_reference_is_blank(reference):
    def is_described(entry):
        first = entry.find_next_sibling("dd").find("p", recursive=False)
        return first and not first.text.startswith("Alias for field number")  # by `namedtuple`

    assert [name for name, entry in reference.items() if not is_described(entry)] == []
    batch = reference["card_envs.training.train.Settings.batch"].find_next_sibling("dd")
    assert re.search(r"minibatch.*Default: \d+, .* or \d+ for dmc", batch.text)


def test_the_types_in_signatures_link_to_their_entries(reference):
    classes = {
        name.rpartition(".")[2]
        for name, entry in reference.items()
        if {"class", "exception"} & set(entry.parent["class"])
    } - set(abc.__all__)  # ours is not the only `Collection`
    unlinked = [
        (name, word.text)
        for name, entry in reference.items()
        for word in entry.select(".pre")
        if word.text in classes and not word.find_parent(class_=["sig-name", "reference"])
    ]
    assert unlinked == []
    links = reference["card_envs.records.Record.table"].select("a.reference")
    assert [link["href"] for link in links] == ["card_envs.html#card_envs.Table"]
    links = reference["card_envs.agents.choose"].select("a.reference")
    assert [link.text for link in links] == ["AgentLike", "Table"]


@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_can_be_downloaded_and_its_widgets_are_replays(articles, notebook):
    article = articles[f"notebooks/{notebook.stem}.html"]
    file = SITE / "notebooks" / article.select_one("a[download]")["href"]
    assert (file.name, file.read_bytes()) == (notebook.name, notebook.read_bytes())
    assert not re.search(r"<\w+Widget", article.text)
    assert len(article.select("iframe")) == len(re.findall(r"<\w+Widget", file.read_text("utf-8")))


def test_search_notebooks_and_replays_work_with_no_other_server(browsing):
    browser, server = browsing
    page, asked = tab_for(browser, server)
    page.goto(server + "/")
    page.get_by_role("search").get_by_role("textbox").fill("Kullback")
    page.keyboard.press("Enter")
    expect(page.locator("#search-results").get_by_role("link", name="Glossary")).to_be_visible()
    page.get_by_role("link", name="A tour of card-envs").first.click()
    expect(page.locator(".cell_output img")).to_have_count(len(GAMES))
    for path in ["notebooks/1_tour", *(f"docs/games/{game}" for game in GAMES)]:
        page.goto(f"{server}/{path}.html")
        replay = page.frame_locator("iframe.replay")
        expect(replay.locator(".seats li").first).to_contain_text("expert")
        replay.get_by_role("button", name="Next").click()
        expect(replay.locator(".count")).to_contain_text("1 / ")
    page.goto(f"{server}/notebooks/5_worst_moves.html")
    step = page.locator("iframe.replay").get_attribute("src").partition("#")[2]
    expect(page.frame_locator("iframe.replay").locator(".count")).to_contain_text(f"{int(step)} / ")
    assert [url for url in asked if not url.startswith(server)] == []


def test_code_has_a_copy_button(browsing):
    page, _ = tab_for(*browsing)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    for path in ("docs/games/README", "notebooks/1_tour"):
        page.goto(f"{browsing[1]}/{path}.html")
        block = page.locator("div.highlight").first
        block.hover()
        block.get_by_role("button").click()
        copied = page.evaluate("navigator.clipboard.readText()")
        assert copied.strip() == block.locator("pre").text_content().strip()
    expect(page.locator(".cell_output .copybtn")).to_have_count(0)


@pytest.mark.parametrize("screen", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_a_replay_fits_its_frame_and_the_frame_its_screen(browsing, screen):
    page, _ = tab_for(*browsing, *screen)
    for game in GAMES:
        page.goto(f"{browsing[1]}/docs/games/{game}.html")
        frame = page.locator("iframe.replay")
        replay = frame.content_frame
        replay.get_by_role("button", name="Next").click()
        inside = replay.locator("html").evaluate("page => [page.scrollWidth, page.scrollHeight]")
        box = frame.bounding_box()
        assert inside[0] - 1 <= box["width"] <= screen[0]
        assert inside[1] - 1 <= box["height"] <= screen[1]
        assert replay.locator(".earlier").bounding_box()["height"] >= 50


def test_on_a_phone_no_page_is_too_wide_and_no_column_too_narrow(browsing, articles):
    squeezed = """() => [...document.querySelectorAll("article td")]
        .filter(cell => cell.offsetWidth < 200 && cell.offsetHeight > 60)
        .map(cell => cell.innerText).filter(Boolean)"""
    page, _ = tab_for(*browsing, *PHONE)
    for path in [path for path, article in articles.items() if article.table]:
        page.goto(f"{browsing[1]}/{path}")
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE[0], path
        assert page.evaluate(squeezed) == [], path
