"""The collector, against a slow calculation over whole games played one at a time."""

import numpy as np
import pytest

import card_envs
from card_envs.selfplay import Collector

QUICK = {"players": 3, "routes": 1, "max_steps": 30}


class Scribe:
    """A random policy that numbers its decisions, and plays each game alongside on a `Table`."""

    def __init__(self, tables):
        self.tables, self.random = tables, np.random.default_rng(0)
        self.decisions, self.games, self.playing = [], [], [None] * len(tables)

    def __call__(self, observations, masks):
        actions = (masks * self.random.uniform(0.1, 1, masks.shape)).argmax(axis=1)
        values, first = self.random.uniform(-1, 1, len(masks)), len(self.decisions)
        for row, (action, value) in enumerate(zip(actions, values, strict=True)):
            if self.playing[row] is None or self.playing[row][0].done:
                self.playing[row] = self.tables.table(row), []
                self.games.append(self.playing[row])
            table, made = self.playing[row]
            made.append((len(self.decisions), table.seat, value))
            self.decisions.append((row, table.seat, action, table.observe(), table.legal_actions()))
            table.play(action)
        observations[:] = masks[:] = 0  # they are the policy's own
        return actions, first + np.arange(len(masks)), values  # the number rides as a log_prob

    def advantages(self, gamma, gae_lambda):
        """By its definition, the GAE of every decision that need not wait, by number."""
        found = {}
        for table, made in self.games:
            for seat in range(table.players):
                numbers = [number for number, mover, _ in made if mover == seat]
                values = [value for _, mover, value in made if mover == seat]
                errors = [gamma * values[i + 1] - values[i] for i in range(len(values) - 1)]
                if values and table.done:
                    errors.append(0 if table.truncated else table.returns[seat] - values[-1])
                for i in range(len(errors)):
                    later = enumerate(errors[i:])
                    found[numbers[i]] = sum((gamma * gae_lambda) ** k * error for k, error in later)
        return found


@pytest.mark.parametrize(("gamma", "gae_lambda"), [(1, 1), (0.9, 0.8), (1, 0)])
@pytest.mark.parametrize(
    ("game", "rules"),
    [*((game, {"max_steps": 70}) for game in card_envs.GAMES), ("truckin", QUICK)],
)
def test_each_decision_comes_once_with_its_own_seats_advantage(game, rules, gamma, gae_lambda):
    tables = card_envs.Tables(game, 6, seed=0, **rules)
    collector, scribe = Collector(tables, gamma=gamma, gae_lambda=gae_lambda), Scribe(tables)
    seen = set()
    for steps in (1, 2, 40, 1, 7, 90):
        rollout = collector.collect(scribe, steps)
        expected, numbers = scribe.advantages(gamma, gae_lambda), rollout.log_probs.astype(int)
        assert numbers.tolist() == sorted(expected.keys() - seen)
        seen.update(numbers)
        np.testing.assert_allclose(rollout.advantages, [expected[n] for n in numbers], atol=1e-5)
        np.testing.assert_allclose(rollout.returns - rollout.values, rollout.advantages)
        for index, number in enumerate(numbers):
            *labels, observation, legal = scribe.decisions[number]
            assert [rollout.tables[index], rollout.seats[index], rollout.actions[index]] == labels
            assert np.array_equal(rollout.observations[index], observation)
            assert np.flatnonzero(rollout.masks[index]).tolist() == legal
    assert len(scribe.decisions) - len(seen) <= len(tables) * tables.players
    if rules is QUICK:
        assert {table.truncated for table, _ in scribe.games if table.done} == {True, False}


def first_legal(observations, masks):
    return masks.argmax(axis=1), np.zeros(len(masks)), observations.mean(axis=1)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda actions, chances, values: actions, "returns"),
        (lambda actions, chances, values: (actions * 0 - 1, chances, values), "out of range"),
        (lambda actions, chances, values: (actions / 2, chances, values), "whole numbers"),
        (lambda actions, chances, values: (actions, chances, values[:, None]), "values must have"),
        (lambda actions, chances, values: (actions, chances + np.nan, values), "log_probs.*finite"),
    ],
)
def test_a_bad_answer_is_refused_and_loses_nothing(spoil, message):
    collector, twin = (Collector(card_envs.Tables("truckin", 4, seed=0, **QUICK)) for _ in range(2))
    calls = iter(range(100))

    def fails_later(*shown):
        return first_legal(*shown) if next(calls) < 35 else spoil(*first_legal(*shown))

    with pytest.raises(ValueError, match=message):
        collector.collect(fails_later, 50)
    rollout, expected = collector.collect(first_legal, 15), twin.collect(first_legal, 50)
    np.testing.assert_equal(vars(rollout), vars(expected))


def test_bad_arguments_are_refused():
    tables = card_envs.Tables("truckin", 4)
    for wrong in ("truckin", card_envs.Tables("truckin", 4, autoreset=False)):
        with pytest.raises(ValueError, match="Tables with autoreset=True"):
            Collector(wrong)
    for gamma in (-0.1, 1.5, float("nan"), "1", None, 10**400):
        with pytest.raises(ValueError, match="gamma must be a number from 0 to 1"):
            Collector(tables, gamma=gamma)
    for steps in (0, 1.5, 10**12):
        with pytest.raises(ValueError, match="steps must be"):
            Collector(tables).collect(first_legal, steps)
