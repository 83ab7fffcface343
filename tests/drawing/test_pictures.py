import copy
import importlib.util
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import card_envs
from card_envs import GAMES, Table
from card_envs.core.cards import CARDS
from card_envs.drawing import french, lettering, pixels
from card_envs.drawing.layout import HEIGHT, WIDTH
from card_envs.drawing.shapes import Polygon, Text
from card_envs.games.truckin import faces
from card_envs.games.truckin.card_names import CARD_NAMES
from card_envs.system.extras import MissingExtra
from tests.games.playing import table_at
from tests.showing.helpers import (
    HOSTILE,
    SVG,
    look_alike,
    moments,
    played,
    smallest_and_largest,
    words_in,
)

PICTURES = Path(__file__).parents[2] / "docs" / "pictures"


def python(code):
    names = set(os.environ) - {"DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"}
    environment = {name: os.environ[name] for name in names}
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode().strip()


@pytest.mark.parametrize("game", GAMES)
def test_every_frame_has_one_size_and_holds_all_of_its_scene(game):
    for players in smallest_and_largest(game):
        for table in moments(game, 150, players=players):
            for sprite, x, y, _ in table.scene(table.seat, table.steps % 2 == 0).placed:
                assert 0 <= x <= WIDTH - sprite.width
                assert 0 <= y <= HEIGHT - sprite.height
        frame = table.pixels()
        assert (frame.shape, frame.dtype) == ((HEIGHT, WIDTH, 3), np.uint8)


@pytest.mark.parametrize("game", GAMES)
def test_a_picture_does_not_depend_on_hidden_cards(game):
    revealed = 0
    for table in moments(game, 80, players=smallest_and_largest(game)[1]):
        seat = table.steps % table.players
        other, same = look_alike(table, seat, seed=table.steps)
        assert other.svg(seat) == same.svg(seat)
        revealed += other.svg(seat, reveal=True) != same.svg(seat, reveal=True)
    assert np.array_equal(other.pixels(seat), same.pixels(seat))
    assert revealed > 20


def test_a_card_set_aside_shows_only_to_its_owner():
    tables = [Table("trading_poker", seed=1) for _ in range(2)]
    for table, card in zip(tables, ("AC", "7H"), strict=True):
        table.play("pile")
        table.play(f"give {card}")
    assert tables[0].svg(1) == tables[1].svg(1)
    assert "Seat 0 set a card aside." in words_in(tables[1].svg(1))
    assert "Seat 0 set the 7 of hearts aside." in words_in(tables[1].svg(0))
    assert "Seat 0 set the 7 of hearts aside." in words_in(tables[1].svg(1, reveal=True))


def test_jack_change_it_shows_the_called_suit_and_the_penalty():
    table = table_at("jack_change_it", hands=["JC 4D", "2H 9S"], discards="5C")
    for action in ("play JC", "call H"):
        table.play(action)
    assert {"Hearts called", "Seat 0 called hearts.", "last card"} <= {*words_in(table.svg())}
    table.play("play 2H")
    assert "Penalty: seat 0 answers, or draws 2" in words_in(table.svg())


def test_traffic_shows_the_direction_and_the_flex_cards():
    table = table_at("traffic", hands=["4D", "9S"], flow="5H", direction_pile="3", flex="queen")
    words = words_in(table.svg())
    assert {"DOWN", "Sets", "Sequences", "runs", "face down"} <= {*words}
    assert not {"UP", "Skip", "same rank"} & {*words}
    table.play("play 4")
    assert "Seat 0 played the 4 of diamonds. Seat 0 wins." in words_in(table.svg())


def test_truckin_shows_names_routes_and_handles():
    table = table_at("truckin", hands=["R1 C1b", "S2a"], routes=[3, 0])
    words = {*words_in(table.svg())}
    assert {"Windy City", "Chicago", "Night Owl", "2 cards · 3 of 5 routes"} <= words
    assert "police lights" not in words
    table = table_at("truckin", hands=["R1 C2 H3", "S2a"], phase="truckin")
    table.play("meld R1 C2 H3")
    assert "Night Owl's meld" in words_in(table.svg())


def test_trading_poker_shows_a_talk_and_who_is_one_away():
    hands = ["2H 3H 4H 5H 9C", "2S 7S 9S JD KD AS", "2C 7C JC 3D 8D", "3S 8S QS 4D 9D"]
    table = table_at("trading_poker", hands=hands)
    for action in ("ask +1", "offer C", "want S", "want S", "propose"):
        table.play(action)
    offer = "Seat 0 offered 1 club to seat 1 for 2 spades."
    assert {"Terms proposed", "Seat 1 gives", "one away", offer} <= {*words_in(table.svg(3))}


def test_every_card_has_a_face_of_its_own_with_nothing_cut_off():
    for card in CARDS:
        shapes = french.face(card).shapes
        assert [shape.words for shape in shapes if isinstance(shape, Text)] == [card[:-1]] * 2
        if card[:-1].isdigit():
            assert sum(isinstance(shape, Polygon) for shape in shapes) == int(card[:-1]) + 2
    assert len({french.face(card).shapes for card in CARDS}) == 52
    for card, (name, meaning) in CARD_NAMES.items():
        words = [shape.words for shape in faces.face(card).shapes if isinstance(shape, Text)]
        assert " ".join(words[2:]) == f"{name} {meaning}"


def test_the_largest_hand_leaves_every_index_uncovered():
    table = table_at("jack_change_it", hands=[" ".join(CARDS[2:]), CARDS[1]], discards=CARDS[0])
    hand = [placed for placed in table.scene(0, False).placed if placed.card]
    assert [placed.card for placed in hand] == list(CARDS[2:])
    for at, under in enumerate(hand):
        zoom = under.sprite.zoom
        for over in hand[at + 1 :]:
            assert over.x - under.x >= 23 * zoom or over.y - under.y >= 43 * zoom


def test_the_widths_of_letters_are_those_of_the_font():
    font = pixels._font(1000)
    for letter in map(chr, range(32, 127)):
        assert lettering.measure(letter, 1000) == pytest.approx(font.getlength(letter), abs=6)


def test_handles_stay_text():
    table = played("truckin", 3, handles=HOSTILE)
    tags = {element.tag.removeprefix(SVG) for element in ElementTree.fromstring(table.svg()).iter()}
    assert tags == {"svg", "title", "defs", "g", "use", "rect", "polygon", "text"}
    assert {HOSTILE[0], "\\x1b[31m[red]\\n", HOSTILE[2]} <= {*words_in(table.svg())}
    assert table.pixels().shape == (HEIGHT, WIDTH, 3)


def test_a_game_with_no_furniture_gets_a_plain_picture(fifth_game):
    table = Table(fifth_game, seed=0)
    action = table.action_names[table.legal_actions()[0]]
    table.play(action)
    assert any(words.startswith(f'Seat 0 chose "{action}".') for words in words_in(table.svg(0)))
    assert not np.array_equal(table.pixels(0), table.pixels(0, reveal=True))


def test_a_picture_is_the_same_however_often_the_table_was_looked_at():
    watched = [table.svg(0) for table in moments("jack_change_it", 12)]
    assert watched[-1] == played("jack_change_it", 12).svg(0)


def test_the_window_shows_the_frame_and_can_be_copied_and_closed():
    import pygame

    env = card_envs.env("traffic", render_mode="human")
    env.reset(seed=0)
    window = env.unwrapped._screen._window
    shown = pygame.surfarray.array3d(window._window.get_surface()).swapaxes(0, 1)
    assert np.array_equal(shown, env.unwrapped.table.pixels())
    assert copy.deepcopy(env).unwrapped._screen._window._window is None
    pygame.event.post(pygame.event.Event(pygame.WINDOWCLOSE, window=window._window))
    env.render()
    assert window._window is None
    env.close()


@pytest.mark.parametrize(("mode", "module"), [("rgb_array", "PIL"), ("human", "pygame")])
def test_a_missing_extra_is_named(monkeypatch, mode, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(MissingExtra, match=r'pip install "\.\[render\]"'):
        card_envs.env("traffic", render_mode=mode)


def test_drawing_libraries_load_only_for_pixels_which_need_no_display():
    code = """
import sys, card_envs, card_envs.showing
loaded = lambda: sorted({"PIL", "pygame", "matplotlib", "anywidget", "rich"} & set(sys.modules))
env = card_envs.env("traffic", render_mode="rgb_array")
env.reset(seed=0)
env.unwrapped.table.svg()
print(loaded(), env.render().shape, loaded())
"""
    assert python(code) == "[] (640, 1024, 3) ['PIL']"


def test_the_pictures_in_the_docs_are_up_to_date():
    spec = importlib.util.spec_from_file_location("draw", PICTURES / "draw.py")
    draw = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(draw)
    for game in GAMES:
        stored = (PICTURES / f"{game}.svg").read_text(encoding="utf-8")
        assert stored == draw.picture(game), "Run: python docs/pictures/draw.py"
