"""What a researcher's own method asks of the collector."""

import copy
import dataclasses
import itertools

import numpy as np
import pytest

from card_envs import Tables
from card_envs.agents import AgentError
from card_envs.selfplay import Collector
from tests.cases import assert_same, pick

RULES = {"players": 3, "routes": 1}


def collector(count=8, **options):
    return Collector(Tables("truckin", count, seed=0, **RULES), gae_lambda=1.0, **options)


def plain(observations, masks, context=None):
    rng = np.random.default_rng(observations.sum())
    return pick(rng, masks), np.zeros(len(masks)), np.zeros(len(masks))


class Counting:
    """Its memory is the number of decisions that a seat has made, and of its game."""

    def __init__(self):
        self.made, self.games = np.zeros((8, 3), int), np.zeros((8, 3), int)

    def __call__(self, observations, masks, context):
        key = context.tables, context.seats
        self.made[key] = np.where(context.starts, 0, self.made[key] + 1)
        self.games[key] += context.starts
        return *plain(observations, masks), {"made": self.made[key], "game": self.games[key]}


def test_the_options_add_arrays_and_leave_play_as_it_is():
    bare = collector().collect(plain, 30)
    full = collector(context=True, events=5, hands=True, state=True).collect(Counting(), 30)
    added = dict.fromkeys(["starts", "events", "hands", "state"]) | {"extras": {}}
    assert_same(vars(dataclasses.replace(full, **added)), vars(bare))
    own = full.state.reshape(len(full), 3, -1)[np.arange(len(full)), full.seats]
    assert_same(own, full.observations)
    twin, rows = Tables("truckin", 8, seed=0, **RULES), np.flatnonzero(full.tables == 0)[:10]
    for row in rows:
        assert_same((full.events[row], full.hands[row]), (twin.events(5)[0], twin.hands()[0]))
        twin.step(np.full(8, full.actions[row]), where=np.arange(8) == 0)


def test_replace_keeps_the_added_arrays():
    def policy(observations, masks, context):
        moved = dataclasses.replace(context, seats=0)
        assert_same((moved.events.shape, moved.hands), ((8, 5, 2), context.hands))
        return *plain(observations, masks), {"memory": context.seats}

    rollout = collector(context=True, events=5, hands=True, state=True).collect(policy, 9)
    changed = dataclasses.replace(rollout, returns=0)
    assert_same(vars(changed), vars(rollout) | {"returns": 0})
    assert len(changed.events) == len(changed.extras["memory"]) == len(rollout)


@pytest.mark.parametrize("length", [None, 3])
@pytest.mark.parametrize("options", [{}, {"skip_forced": True, "opponents": ["self", "random"]}])
def test_sequences_hold_each_row_once_and_one_seats_game_in_order(length, options):
    source, policy = collector(context=True, **options), Counting()
    for _ in range(2):
        rollout = source.collect(policy, 40)
        rows, made = rollout.sequences(length), rollout.extras["made"]
        assert sorted(rows[rows >= 0]) == list(range(len(rollout)))
        assert_same(rollout.starts, made == 0)
        runs = np.stack([rollout.tables, rollout.seats, rollout.extras["game"]], 1)
        for sequence in (each[each >= 0] for each in rows):
            assert (runs[sequence] == runs[sequence[0]]).all()
            assert (np.diff(made[sequence]) == 1).all()
        sizes = np.unique(runs, axis=0, return_counts=True)[1]
        assert len(rows) == (-(-sizes // (length or sizes.max()))).sum()
    assert policy.games.max() > 1


def test_forced_moves_are_skipped_and_returns_still_add_up():
    source = collector(skip_forced=True, context=True)
    rollout = source.collect(Counting(), 200)
    assert rollout.masks.sum(axis=1).min() > 1
    assert collector().collect(plain, 20).masks.sum(axis=1).min() == 1
    assert set(rollout.returns.tolist()) == {1.0, -0.5, 0.0}  # 0 where a game goes on


def test_against_opponents_the_policy_has_one_seat_and_is_paid_its_result():
    tables, results, seats = Tables("truckin", 1, seed=0, **RULES), [], []

    def decide(table, seed):
        table.play(action := np.random.default_rng(seed).choice(table.legal_actions()))
        if table.done:
            results.append(table.returns[seats[-1]])
        return [action]

    class Opponent:
        def act(self, decisions):
            return decide(tables.table(0), decisions.seeds[0])

    def policy(observations, masks, context):
        if context.starts[0]:
            seats.append(context.seats[0])
        assert context.seats[0] == seats[-1]
        return decide(tables.table(0), observations.sum()), [0.0], [0.0]

    source = Collector(tables, gae_lambda=1.0, opponents=Opponent(), context=True)
    rollout = source.collect(policy, 300)
    assert set(seats) == {0, 1, 2}
    assert set(results) == {1.0, -0.5}
    assert rollout.returns[rollout.starts][: len(results)].tolist() == results


def test_a_collector_goes_on_after_an_opponents_error():
    class Opponent:
        def __init__(self, *failures):
            self.calls, self.failures = itertools.count(), failures

        def act(self, decisions):
            if next(self.calls) in self.failures:
                raise KeyError
            return decisions.masks.argmax(axis=1)

    def policy(*seen):
        asked.append(None)
        return plain(*seen)

    asked, source = [], collector(opponents=Opponent(0, 7, 30))
    for _ in range(3):
        with pytest.raises(AgentError):
            source.collect(policy, 40 - len(asked))
    expected = collector(opponents=Opponent()).collect(plain, 40)
    assert_same(vars(source.collect(policy, 40 - len(asked))), vars(expected))


@pytest.mark.parametrize(
    ("extras", "message"),
    [
        ({"memory": np.zeros((7, 2))}, r"'memory' must be numbers .* 8 tables, .* \(7, 2\)"),
        ({"memory": np.zeros((8, 3))}, "must keep their names and shapes"),
        ({}, "must keep their names and shapes"),
        ({"memory": [[1], [1, 2]]}, "'memory' is no array"),
        (np.zeros(8), "are a dict of arrays"),
    ],
)
def test_bad_extra_outputs_change_nothing(extras, message):
    def good(observations, masks):
        return *plain(observations, masks), {"memory": observations[:, :2]}

    source = collector(opponents="heuristic")
    source.collect(good, 3)
    twin = copy.deepcopy(source)
    with pytest.raises(ValueError, match=message):
        source.collect(lambda *seen: (*plain(*seen), extras), 1)
    assert_same(vars(source.collect(good, 9)), vars(twin.collect(good, 9)))


def test_bad_options_are_refused():
    with pytest.raises(ValueError, match="2 at a table of 3, not 1"):
        collector(opponents=["random"])
    with pytest.raises(ValueError, match="events must be a whole number from 0 to 4,096"):
        collector(events=5000)
    with pytest.raises(ValueError, match="context=True"):
        collector().collect(plain, 9).sequences()
