"""Narration and the text prompt."""

import re

import pytest

from card_envs import GAMES, Table
from card_envs.agents.text import prompt
from card_envs.text.narration import cards_used, meaning
from tests.games.playing import table_at
from tests.showing.helpers import look_alike, moments

RULES = {"traffic": {"joker": True, "peek": True}, "trading_poker": {"target_points": 2}}


def listed(text):
    return re.findall(r"^- ([^(\n]+?)(?: \(.*)?$", text.partition("Legal moves:")[2], re.MULTILINE)


@pytest.mark.parametrize("game", GAMES)
def test_every_move_of_a_game_has_words(game):
    for table in moments(game, 600, **RULES.get(game, {})):
        if table.steps:
            assert re.fullmatch(r"[A-Z]\w+ \w+ [a-z].*\.", table.last_move(table.steps % 4))
        for action in table.legal_actions():
            assert "None" not in meaning(table.definition, table.action_names[action], table.view())


@pytest.mark.parametrize(
    ("action", "keys", "words"),
    [
        ("play 8H", {}, "played the 8 of hearts, which skips seat 1"),
        ("play QH", {}, "played the queen of hearts, which reverses the direction"),
        ("play AH+2H", {}, "played the ace and the 2 of hearts: seat 1 faces a penalty of 7"),
        ("draw", {"discards": "2S", "penalty": 4}, "drew 4 cards as a penalty"),
    ],
)
def test_trick_cards_are_told_with_their_effect(action, keys, words):
    keys = {"hands": ["8H QH AH 2H", "3C", "4C"], "discards": "7H"} | keys
    table = table_at("jack_change_it", **keys)
    table.play(action)
    assert table.last_move(2) == f"Seat 0 {words}."


def test_a_bust_is_told_with_the_cards_names():
    table = table_at("truckin", hands=["R1a C2a H3a", "S2a"], phase="truckin")
    table.play("meld R1 C2 H3")
    table.play("bust city")
    assert table.last_move(0) == "Big Sky busted Night Owl's Shakey City (C2) with S2."


@pytest.mark.parametrize(
    ("action", "used"),
    [
        ("play AH+2H", ["AH", "2H"]),
        ("play 2", ["2H", "2S"]),
        ("play 1", []),
        ("ask +2", []),
        ("call C", []),
        ("meld R1 C2 H3", ["C2a"]),
    ],
)
def test_the_cards_that_an_action_uses(action, used):
    assert cards_used(action, ["AH", "2H", "2S", "10D", "C2a"]) == used


@pytest.mark.parametrize("game", GAMES)
def test_a_prompt_has_the_rules_the_legal_moves_and_nothing_hidden(game):
    for table in moments(game, 25):
        if not table.done:
            text = prompt(table)
            assert listed(text) == [table.action_names[each] for each in table.legal_actions()]
            assert prompt(look_alike(table, table.seat, seed=1)[0]) == text
    assert text.startswith(table.definition.rulebook.read_text(encoding="utf-8").strip())


def test_a_prompt_names_changed_options_and_can_leave_the_rules_out():
    table = Table("traffic", seed=0, joker=True)
    assert "`joker=true` (a fourth flex card, Skip)" in prompt(table)
    assert prompt(table, rules=False).startswith("You are seat 0.")
