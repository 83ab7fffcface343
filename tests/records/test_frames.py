"""Records as data frames."""

import importlib.util

import numpy as np
import pytest

from card_envs import Table
from card_envs.agents import Decisions, load_agent
from card_envs.records import Record, read_records, to_arrays, to_frame
from card_envs.training.collect import collect


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    file = tmp_path_factory.mktemp("frames") / "games.jsonl"
    collect("truckin", "heuristic", file, 3, opponent="random", players=3, routes=1)
    cut = Table.from_position(Table("truckin", 1, players=2, max_steps=5).position())
    while not cut.done:
        cut.play(cut.legal_actions()[0])
    return [*read_records(file), Record.of(Table("truckin", 0)), Record.of(cut)]


def decisions_in(records):
    for number, record in enumerate(records):
        for step, (action, table) in enumerate(zip(record.actions, record.tables(), strict=False)):
            yield number, record, step, action, table


def test_a_row_tells_who_did_what_and_how_it_ended(records):
    expected = [
        [
            *(number, step, table.seat, record.agents[table.seat] if record.agents else "nobody"),
            *(action, len(table.legal_actions()), table.seat in record.result["winners"]),
            *(record.result["returns"][table.seat], record.result["truncated"]),
        ]
        for number, record, step, action, table in decisions_in(records)
    ]
    frame = to_frame(records)
    assert frame.fillna({"agent": "nobody"}).to_numpy().tolist() == expected
    assert list(to_frame([]).columns) == list(frame.columns)


def test_a_network_gives_the_probability_of_each_action_and_its_value(records):
    frame, agent = to_frame(records, "ppo"), load_agent("ppo", "truckin")
    for row, (*_, action, table) in zip(frame.itertuples(), decisions_in(records), strict=True):
        if row.choices > 1:
            (chances,), (value,) = agent.assess(Decisions.at(table))
            chance = chances[table.action_names.index(action)]
            assert (row.probability, row.value) == pytest.approx((chance, value), abs=1e-4)


class Remembering:
    """Its value is how many decisions the seat has made, and each action is worth its number."""

    def __init__(self):
        self.made, self.keys = {}, set()

    def act(self, decisions):
        return decisions.masks.argmax(axis=1)

    def assess(self, decisions):
        keys = list(zip(decisions.tables, decisions.seats, strict=True))
        for row, key in enumerate(keys):
            self.made[key] = 0 if decisions.starts[row] else self.made[key] + 1
            assert self.made[key] == (decisions.events(500)[row, :, 0] == 0).sum()
            self.keys.add(decisions.history_key(row))
        return decisions.masks, [self.made[key] for key in keys]

    def action_values(self, decisions):
        return np.where(decisions.masks, np.arange(decisions.masks.shape[1]), np.nan)


def test_an_agent_with_memory_is_asked_in_order_and_regret_is_against_its_best(records):
    agent = Remembering()
    frame, tables = to_frame(records, agent), [each[-1] for each in decisions_in(records)]
    assert frame.value.tolist() == frame.groupby(["record", "seat"]).cumcount().tolist()
    assert agent.keys == {table.history_key() for table in tables}
    names, best = tables[0].action_names, [table.legal_actions()[-1] for table in tables]
    assert frame.best.tolist() == [names[each] for each in best]
    assert frame.regret.tolist() == (best - frame.action.map(names.index)).tolist()


def test_the_expert_sees_that_a_win_was_thrown_away():
    hands = [["9H"], ["2C", "2D", "5C"]]
    position = {"game": "jack_change_it", "hands": hands, "discards": ["7H"]}
    games = []
    for action in ("play 9H", "draw"):
        table = Table.from_position(position | {"rules": {"voluntary_draw": True}})
        table.play(action)
        games.append(Record.of(table))
    frame = to_frame(games, "expert:100")
    assert frame.best.tolist() == ["play 9H"] * 2
    assert frame.regret[0] == 0
    assert frame.regret[1] > 0.1


def test_what_a_frame_or_arrays_cannot_hold_is_refused(records, monkeypatch):
    with pytest.raises(ValueError, match="'random' gives no probabilities"):
        to_frame(records, "random")
    agent = Remembering()
    agent.action_values = lambda decisions: np.zeros(3)
    with pytest.raises(ValueError, match="action_values must have shape"):
        to_frame(records, agent)
    with pytest.raises(ValueError, match="need one table size, but record 3 has 4"):
        list(to_arrays(records, hands=True))
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(ImportError, match="pandas, which comes with the extra 'data'"):
        to_frame(records)
