import json
import pickle

import pytest

from card_envs import Table
from card_envs.agents import Decisions
from tests.cases import Case, every_game, moments

pytestmark = pytest.mark.usefixtures("fifth_game")


def short(game):
    return Case(game, {"max_steps": 60})


@every_game
def test_a_history_is_the_views_and_actions_in_order(game):
    *_, end = moments(short(game), 0)
    table, history = Table(game, 0, max_steps=60), json.loads(json.dumps(end.history(1)))
    assert history[0] == {"seat": None, "action": None, "view": table.view(1)}
    for event, action in zip(history[1:], end.actions_played, strict=True):
        assert event["seat"] == table.seat
        assert table.action_names[action].startswith(event["action"])
        table.play(action)
        assert event["view"] == table.view(1)


@every_game
def test_keys_differ_by_seat_and_moment_however_they_are_reached(game):
    *_, end = moments(short(game), 0)
    table, keys = Table(game, 0, max_steps=60), []
    for action in end.actions_played:
        table.play(action)
        keys += [table.history_key(0), table.history_key(1)]
    assert len(set(keys)) == len(keys)
    assert keys[-2:] == [end.history_key(0), pickle.loads(pickle.dumps(end)).history_key(1)]


@every_game
def test_a_resample_keeps_its_seats_history_and_nobody_elses(game):
    for table in moments(short(game), 4):
        unasked = table.resample(1, 5).resample(1, 6)
        key = table.history_key(1)
        for twin in (unasked, table.resample(1, 7)):
            assert (twin.history(1), twin.history_key(1)) == (table.history(1), key)
            assert [event["view"] for event in twin.history(0)] == [twin.view(0)]


@every_game
def test_a_seats_history_does_not_depend_on_what_is_hidden(game):
    table = next(moments(short(game), 0))
    seat, other = table.seat, table.resample(table.seat, 3)
    one, two = (Table.from_position(each.position()) for each in (table, other))
    assert one.position() != two.position()
    assert (one.history(seat), one.history_key(seat)) == (two.history(seat), two.history_key(seat))


def test_only_the_giver_learns_which_card_it_gave():
    *_, end = moments(Case("trading_poker", {"max_steps": 200}), 0)
    gifts = [event for event in end.history(2)[1:] if event["action"].startswith("give")]
    assert {(event["seat"] == 2, event["action"] == "give") for event in gifts} == {
        (True, False),
        (False, True),
    }


def test_a_key_recalls_an_order_that_the_observation_has_forgotten():
    position = {
        "game": "jack_change_it",
        "hands": [["3H", "4H", "6H", "9C"], ["7H", "9H", "10H", "9D"]],
        "discards": ["KH"],
    }
    one, two = Table.from_position(position), Table.from_position(position)
    for table, cards in ((one, "3H 7H 4H 9H"), (two, "4H 7H 3H 9H")):
        for card in cards.split():
            table.play(f"play {card}")
    assert (one.observe(0) == two.observe(0)).all()
    assert one.history_key(0) != two.history_key(0)


def test_a_key_ignores_nicknames():
    plain, named = (
        Table("truckin", 3, players=2),
        Table("truckin", 3, players=2, handles=["a", "b"]),
    )
    assert plain.history(0) != named.history(0)
    assert plain.history_key(0) == named.history_key(0)


@every_game
def test_a_game_does_not_begin_again_at_a_resample(game):
    found = set()
    for table in list(moments(short(game), 12))[:-1]:
        (starts,) = Decisions.at(table).starts
        other = table.resample((table.seat + 1) % table.players, 0)
        for twin in (table.resample(table.seat, 0), other, other.resample(table.seat, 0)):
            assert Decisions.at(twin).starts == [starts]
        found.add(starts)
    assert found == {True, False}
