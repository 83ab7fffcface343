"""Histories, events and hands are the same wherever they are read."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

import card_envs
from card_envs import Table, Tables
from card_envs.agents import Decisions, load_agent
from card_envs.records import Record, read_records, to_arrays
from card_envs.training.evaluate import evaluate
from tests.cases import Case, assert_same, every_game, moments, pick

pytestmark = pytest.mark.usefixtures("fifth_game")


def events_of(table, seat, length):
    """A second opinion, from the history."""
    rows = [
        [(each["seat"] - seat) % table.players, table.event_names.index(each["action"])]
        for each in table.history(seat)[1:]
    ]
    return ([[-1, -1]] * length + rows)[-length:]


def hands_of(table):
    return [[hand.count(card) for card in table.card_names] for hand in table.position()["hands"]]


@every_game
def test_events_are_the_end_of_the_history_and_survive_a_resample(game):
    for table in moments(Case(game, {"max_steps": 60}), 3):
        for seat in (0, 3):
            assert table.events(20, seat).tolist() == events_of(table, seat, 20)
            assert_same(table.resample(seat, 1).events(20, seat), table.events(20, seat))
        if table.steps:
            assert (table.resample(0, 1).events(20, 1) == -1).all()


def test_events_hide_the_cards_that_another_seat_gives():
    tables = [Table("trading_poker", 0) for _ in range(2)]
    for table, choice in zip(tables, (0, 1), strict=True):
        table.play("pile")
        table.play(table.legal_actions()[choice])
    assert_same(*(table.events(2, 1) for table in tables))
    assert [tables[0].event_names[each] for each in tables[0].events(2, 1)[:, 1]] == [
        "pile",
        "give",
    ]
    assert tables[0].events(1, 0).tolist() != tables[1].events(1, 0).tolist()


@every_game
def test_tables_remember_through_long_games_new_deals_and_pickles(game):
    tables = Tables(game, 3, seed=0, max_steps=200)
    for step in range(390):
        tables.step(tables.random_actions(), where=[True, True, step % 2 == 0])
        if step == 100:
            tables = pickle.loads(pickle.dumps(tables))
        if step % 65 == 64:
            for row in range(3):
                table = tables.table(row)
                replayed = Record.of(table).table()
                assert len(replayed.actions_played) == table.steps
                assert replayed.position() == table.position()
                assert_same(tables.events(7)[row], replayed.events(7))
                assert tables.hands()[row].tolist() == hands_of(table)


def test_hands_count_both_copies_of_a_card():
    tables = Tables("trading_poker", 8, seed=0, players=8)
    assert tables.hands().max() == 2
    assert tables.hands().tolist() == [hands_of(tables.table(row)) for row in range(8)]


class Witness:
    """Plays at random, and notes what it is told at table 0."""

    def __init__(self):
        self.told = {}

    def act(self, decisions):
        assert not hasattr(decisions, "hands")
        assert not hasattr(decisions, "state")
        for row in np.flatnonzero(decisions.tables == 0):
            guess, key = decisions.resample(row), decisions.history_key(row)
            assert guess.history_key() == key
            step = decisions.view(row)["steps"]
            history = decisions.history(row) if step < 12 else None
            assert history is None or history == guess.history()
            self.told[step] = key, decisions.events(6)[row].tolist(), history
        return load_agent("random", decisions.game).act(decisions)

    def assert_saw(self, record):
        tables = list(record.tables())
        assert self.told
        for step, (key, events, history) in self.told.items():
            assert key == tables[step].history_key() == Decisions.at(tables[step]).history_key(0)
            assert events == Decisions.at(tables[step]).events(6)[0].tolist()
            assert history in (None, tables[step].history() if history else None)


@every_game
def test_an_evaluated_agent_gets_its_history_and_records_agree(game, tmp_path):
    witness = Witness()
    evaluate(game, witness, games=4, max_steps=40, record=tmp_path / "games.jsonl")
    record = next(read_records(tmp_path / "games.jsonl"))
    witness.assert_saw(record)
    (samples,) = to_arrays([record], events=6, hands=True, state=True)
    for step, table in zip(range(len(record.actions)), record.tables(), strict=False):
        assert_same(samples.events[step], table.events(6))
        assert samples.hands[step].tolist() == hands_of(table)
        assert_same(samples.state[step], np.concatenate([table.observe(s) for s in range(4)]))
    assert replace(samples, returns=0).events is samples.events


def test_an_opponent_gets_the_forced_moves_too_in_one_long_game_after_another():
    witness, rng = Witness(), np.random.default_rng(0)
    env = card_envs.gym_env("traffic", witness, max_steps=400)
    lengths = []
    for seed in range(4):
        witness.told.clear()
        env.reset(seed=seed)
        while env.action_masks().any():
            assert env.action_masks().sum() > 1
            env.step(pick(rng, env.action_masks()))
        witness.assert_saw(Record.of(env.table))
        lengths.append(env.table.steps)
    assert max(lengths) > 64  # the log had to grow


@pytest.mark.parametrize("length", [0, 4097, 1.5, None])
def test_a_length_out_of_range_is_refused(length):
    table = Table("traffic", 0)
    for source in (table, Tables("traffic", 1), Decisions.at(table)):
        with pytest.raises(ValueError, match="length must be a whole number from 1 to 4,096"):
            source.events(length)


def test_the_past_of_answered_decisions_is_refused():
    kept = []

    class Keeper:
        def act(self, decisions):
            kept.append(decisions)
            return decisions.masks.argmax(axis=1)

    evaluate("traffic", Keeper(), games=4, max_steps=8)
    for read in (kept[0].history, kept[0].history_key, kept[0].events):
        with pytest.raises(ValueError, match="moved on"):
            read(1 if read == kept[0].events else 0)
