"""The GIF, the web page, and what the widgets hold."""

import json
import re
import sys

import numpy as np
import pytest
from PIL import Image

import card_envs.showing
from card_envs import Table
from card_envs.records import Record
from card_envs.showing import PlayWidget, ReplayWidget, save_gif, save_html
from card_envs.system.extras import MissingExtra
from tests.games.playing import table_at
from tests.showing.helpers import HOSTILE, played


class Even:
    """Finds all legal actions equally likely."""

    def act(self, decisions):
        return decisions.masks.argmax(axis=1)

    def assess(self, decisions):
        return decisions.masks / decisions.masks.sum(), np.full(len(decisions), 0.25)


def twins():
    """Two games that seat 0 can't tell apart."""
    for other in ("9H 9D 3C", "9H 4H KS"):
        yield table_at("jack_change_it", hands=["5H 6S 6D", other], discards="7H")


def test_a_gif_has_the_picture_of_each_step(tmp_path):
    record = Record.of(played("jack_change_it", 6))
    save_gif(record, tmp_path / "game.gif", seat=1)
    with Image.open(tmp_path / "game.gif") as gif:
        assert gif.n_frames == 7
        for step, table in enumerate(record.tables()):
            gif.seek(step)
            error = np.abs(np.asarray(gif.convert("RGB"), int) - table.pixels(1))
            assert error.mean() < 1.5
            assert np.mean(error > 60) < 1e-4


def test_a_page_loads_nothing_and_keeps_names_as_text(tmp_path):
    record = Record.of(played("truckin", 5, handles=HOSTILE), agents=HOSTILE)
    save_html(record, tmp_path / "game.html")
    page = (tmp_path / "game.html").read_text(encoding="utf-8")
    assert page.count("</script>") == 2
    assert set(re.findall(r"https?://[\w./]+", page)) == {"http://www.w3.org/2000/svg"}
    replay = json.loads(re.search(r'id="replay">(.*?)</script>', page)[1])
    assert len(replay["frames"]) == 6
    assert not re.search("<img|<b>|\x1b", replay["svg"])


@pytest.mark.parametrize("reveal", [False, True])
def test_pages_and_replays_hold_other_hands_only_when_asked(tmp_path, reveal):
    held = []
    for table in twins():
        table.play("play 5H")
        table.play("play 9H")
        save_html(table, tmp_path / "game.html", 0, reveal)
        replay = ReplayWidget(table, Even(), 0, reveal).get_state()["_replay"]
        held.append(((tmp_path / "game.html").read_bytes(), replay))
    assert [one != other for one, other in zip(*held, strict=True)] == [reveal, reveal]


def test_a_replay_has_the_agents_opinion_of_the_move_that_was_made():
    table = table_at("jack_change_it", hands=["5H 6H 6D", "3C"], discards="7H")
    table.play("play 6H")
    widget = ReplayWidget(table, Even())
    first, second = widget._replay["frames"]
    moves = [(move["name"], move["chance"], move["taken"]) for move in first["opinion"]["moves"]]
    assert moves == [("play 5H", 0.5, False), ("play 6H", 0.5, True)]
    assert (first["opinion"]["value"], "opinion" in second) == (0.25, False)
    with pytest.raises(ValueError, match="step must be a whole number from 0 to 1"):
        widget.step = 2


def test_the_play_widget_holds_no_other_hand_and_ignores_a_stale_click():
    states = []
    for table in twins():
        widget = PlayWidget(table, lambda _: "play 9H", adviser=Even())
        for message in ({"hint": True}, {"move": "play 5H"}, {"move": "draw"}):
            widget._clicked(widget, message | {"step": 0}, [])
            states.append(widget.get_state()["_shown"])
        assert widget.record().actions == ("play 5H", "play 9H")
    assert states[:3] == states[3:]
    assert states[0]["forbidden"]["the 6 of spades"] == "The card must be a heart or any 7."
    assert states[0]["hint"] == "Even suggests: play 5H (100%)"


def test_a_smokey_card_is_clicked_to_bust():
    table = table_at("truckin", hands=["R1 C2 H3", "S2a S5a"], phase="truckin")
    table.play("meld R1 C2 H3")
    moves = PlayWidget(table, "random", seat=1)._shown["moves"]
    cards = {move["name"]: move["cards"] for move in moves}
    assert cards == {"bust city": ["Blue Light Special (S2)"], "pass": []}


def test_a_failing_opponent_is_reported_without_the_position():
    widget = PlayWidget(next(twins()), lambda _: "play KC")
    widget._clicked(widget, {"move": "play 5H", "step": 0}, [])
    assert "chose an illegal action" in widget._shown["notice"]
    assert not re.search("9H|9D|3C", widget._shown["notice"])


def test_bad_arguments_are_refused_and_write_nothing(tmp_path):
    table, path = Table("trading_poker", seed=0), tmp_path / "game"
    for _ in range(1001):
        table.play("pass")
    with pytest.raises(ValueError, match="1,001 decisions, and this form holds 1,000"):
        save_gif(table, path)
    with pytest.raises(ValueError, match="seat must be a whole number from 0 to 3"):
        save_html(table, path, seat=4)
    with pytest.raises(ValueError, match="Give one Record or Table"):
        save_html("games.jsonl", path)
    with pytest.raises(ValueError, match="gives no probabilities"):
        ReplayWidget(table, "random")
    assert not list(tmp_path.iterdir())


def test_the_widgets_name_their_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "anywidget", None)
    with pytest.raises(MissingExtra, match=r'pip install "\.\[notebook\]"'):
        _ = card_envs.showing.PlayWidget
