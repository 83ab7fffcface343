"""What the terminal and the widget share, through the widget's messages and the session itself."""

import json

import numpy as np
import pytest

from card_envs import GAMES, IllegalMove, Table
from card_envs.agents import choose, load_agent
from card_envs.drawing import svg
from card_envs.showing import PlayWidget
from card_envs.showing.hints import hint
from card_envs.showing.panel import panel
from card_envs.showing.replay import Replay
from card_envs.showing.session import PlaySession
from tests.showing.helpers import look_alike, moments, words_in
from tests.text.test_guidance import FLOW, JACK, OFFER, POKER, TRUCK, reached


def among_people(table):
    return PlaySession(table, {}, "random", seed=0)


def play(session, moves):
    for move in filter(None, moves.split(", ")):
        session.play(session.table.definition.action_number(move))


def new_cards(session, seat):
    return session.new_cards(seat, session.table.view(seat)["hand"])


def click(widget, **message):
    widget._clicked(widget, {"step": widget._shown["step"]} | message, [])
    return widget._shown


@pytest.mark.parametrize(
    ("position", "made", "begun"),
    [
        (JACK | {"hands": ["JH 5H", "3C"]}, "", "play JH"),
        (TRUCK, "", "discard R1, discard R2"),
        (POKER, "", "pile, give 2H, give KS"),
        (POKER, "", "ask +2, want S, offer H"),
        (POKER, OFFER, "counter, want H"),
        (POKER, "ask +1, offer H, offer H, want S, propose, accept", "give 2H"),
        (
            POKER,
            "ask +1, offer H, offer C, want S, want S, propose, accept, give 2H, give 5C",
            "give 2S",
        ),
    ],
)
def test_cancelling_leaves_no_trace(position, made, begun):
    session = among_people(reached(position, ""))
    play(session, made)

    def traces():
        table = session.table
        logs = [session.log(seat) for seat in session.people]
        return table.states.tobytes(), table.history_key(), session.record(), logs

    before = traces()
    play(session, begun)
    assert traces() != before
    session.cancel()
    assert traces() == before


@pytest.mark.parametrize(
    ("position", "moves"),
    [
        (FLOW, "flip"),
        (TRUCK, "discard R1, discard R2, discard R3"),
        (POKER, "pile, give 2H, give KS, done"),
        (POKER, OFFER),
        (POKER, f"{OFFER}, counter, offer S, want H, propose, accept"),
        (POKER, f"{OFFER}, accept, give 2H"),
    ],
)
def test_a_move_that_showed_something_or_was_answered_stands(position, moves):
    with pytest.raises(IllegalMove, match="nothing to cancel"):
        among_people(reached(position, moves)).cancel()


def test_the_last_card_of_a_move_that_can_be_cancelled_needs_confirming():
    widget = PlayWidget(reached(TRUCK, ""), "random")
    confirming = [
        [move["name"] for move in click(widget, move=name)["moves"] if move["confirms"]]
        for name in ("discard R1", "discard R2")
    ]
    assert confirming == [[], ["discard R3"]]
    assert click(widget, cancel=True)["step"] == 0


def test_a_card_is_put_back_and_the_rest_of_the_move_stands():
    widget = PlayWidget(reached(POKER, ""), "random")
    for name in ("pile", "give 2H", "give KS", "give 5C"):
        shown = click(widget, move=name)
    assert (len(shown["frame"]["hand"]), shown["aside"][1]["card"]) == (6, "the king of spades")
    click(widget, put_back=shown["aside"][1]["step"])
    assert (
        widget.record().actions
        == among_people(reached(POKER, "pile, give 2H, give 5C")).record().actions
    )


def test_the_log_sets_apart_my_last_move_and_all_since():
    session = among_people(reached(TRUCK, ""))
    play(session, "discard R1, discard R2, discard R3, pass, pass")
    assert session.log(0)[0] == "Night Owl swapped R1, R2 and R3 at the Truck Stop."
    assert session.recent(0) == ["Night Owl made no meld.", "Big Sky drove past the Truck Stop."]


ONE_AWAY = POKER | {"hands": ["AH 2H 3H 4H 9C KS", "5H 7S 9S JD KD", *POKER["hands"][2:]]}
TRADE = "ask +1, offer C, want H, propose, accept, give 9C, give 5H"
FLUSH = ", ".join(f"the {rank} of hearts" for rank in ("ace", 2, 3, 4, 5))


@pytest.mark.parametrize(
    ("position", "moves", "winner", "cards"),
    [
        (ONE_AWAY, TRADE, "Seat 0", FLUSH),
        (ONE_AWAY | {"rules": {"target_points": 3}}, TRADE, "Seat 0", FLUSH),
        (
            {"game": "truckin", "hands": ["R1a C2a H3b", "S5"], "routes": [4, 0]},
            "pass, meld R1 C2 H3, pass",
            "Night Owl",
            "Tanker (R1), Shakey City (C2), 10-4 Good Buddy (H3)",
        ),
    ],
)
def test_everyone_is_shown_the_winning_cards(position, moves, winner, cards):
    session = among_people(reached(position, ""))
    play(session, moves)
    assert f"{winner} won with {cards}." in session.recent(1)
    assert f">{winner} won with<" in panel(session, 1)["svg"]
    scenes = Replay(session.record(), 1, False, 100).scenes()
    *earlier, last = (f"{winner} won with" in words_in(svg.paint(scene)) for scene in scenes)
    assert (any(earlier), last) == (False, True)


def test_a_hint_gives_a_whole_move_and_leaves_the_table_alone():
    class First:
        def act(self, decisions):
            return decisions.masks.argmax(axis=1)

    table = reached(TRUCK, "")
    assert hint(First(), table, 0).splitlines()[1] == "After discard R1: discard R2, discard R3"
    assert table.steps == 0


def test_a_trade_names_the_new_cards_to_each_side_alone():
    session = among_people(reached(POKER, ""))
    play(session, f"{OFFER}, accept, give 9H, give 7S")
    assert [new_cards(session, seat) for seat in range(4)] == [["7S"], ["9H"], [], []]
    assert session.log(0)[-1] == "New in your hand: the 7 of spades."
    assert not any("7" in line or "9" in line for line in session.log(2))
    play(session, "pile")
    assert new_cards(session, 1) == ["9H"]
    session.cancel()
    play(session, "pass")
    assert [new_cards(session, seat) for seat in range(2)] == [["7S"], []]


@pytest.mark.parametrize("game", GAMES)
def test_the_browser_gets_nothing_that_is_hidden_from_the_seat(game):
    for table in moments(game, 20):
        seat = table.seat if table.steps % 3 else 0
        one, other = (panel(among_people(each), seat) for each in look_alike(table, seat, seed=1))
        assert json.dumps(one) == json.dumps(other)


@pytest.mark.parametrize("game", GAMES)
def test_a_game_is_clicked_to_its_end_and_another_is_dealt(game):
    table = Table(game, seed=3, **({"routes": 1} if game == "truckin" else {}))
    widget = PlayWidget(table, "heuristic", seed=0)
    assert click(widget, new=True)["step"] == 0
    while not table.done:
        move = table.action_names[choose("heuristic", table, seed=0)]
        assert move in [each["name"] for each in widget._shown["moves"]]
        click(widget, move=move)
    assert ("You" in widget._shown["prompt"]) == (0 in table.winners)
    assert "win" in widget._shown["prompt"]
    assert not click(widget, new=True)["done"]
    assert (widget.table.rules, widget.table.steps, table.done) == (table.rules, 0, True)


def test_a_hint_gives_the_advisers_move_and_values():
    class Valuing:
        def act(self, decisions):
            return [decisions.action_names.index("play 7")]

        def action_values(self, decisions):
            return np.where(decisions.masks, np.arange(23) / 20 - 0.5, np.nan)

    first, _, *values = hint(Valuing(), reached(FLOW, ""), 0).splitlines()
    assert first.startswith("Valuing suggests: play 7 (7D or 7H")
    assert values == ["  +0.15  flip", "  -0.20  play 7"]


def test_forced_moves_are_made_unless_there_is_a_way_back():
    agents = {1: load_agent("random", "truckin")}
    session = PlaySession(reached(TRUCK, ""), agents, "random", 0, skip_forced=True)
    play(session, "discard R1, discard R2")
    session.let_agents_play()
    assert session.table.steps == 2
