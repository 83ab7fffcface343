"""The AEC environment. Any warning fails a test, but those that a test expects.

PettingZoo's `bombardment_test` is left out: it can't take an observation that is a dict.
"""

import warnings
from functools import partial

import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test, render_test, seed_test
from pettingzoo.test.state_test import test_state as check_state
from pettingzoo.test.state_test import test_state_space as check_state_space

import card_envs
from card_envs import IllegalMove, Table
from card_envs.adapters import shared
from tests.cases import (
    GAMES,
    SIZES,
    assert_same,
    every_case,
    every_game,
    every_size,
    pick,
    script,
)
from tests.engine.test_tables import COPIERS

pytestmark = [pytest.mark.filterwarnings("error"), pytest.mark.usefixtures("fifth_game")]


def started(game, **settings):
    env = card_envs.env(game, **settings)
    env.reset(seed=0)
    return env


def play_out(env, seed=0):
    rng, seen = np.random.default_rng(seed), []
    for agent in env.agent_iter():
        observation, _, terminated, truncated, _ = last = env.last()
        seen.append((agent, last))
        env.step(None if terminated or truncated else pick(rng, observation["action_mask"]))
    return seen


def refused_action(env):
    """Some games take an action that no mask shows, but none takes the last one unasked."""
    return np.flatnonzero(env.last()[0]["action_mask"] == 0)[-1]


def drawn_later(case):
    """Drawing is slow, so all but the largest tables wait for the integration tests."""
    largest = case.players == GAMES[case.game].player_counts[-1]
    return pytest.param(case, marks=() if largest else pytest.mark.integration)


@every_case
def test_api_and_seed_tests(case):
    make = partial(card_envs.env, case.game, **case.within(30))
    env = make()
    env.reset(seed=0)
    for agent in env.agents:
        env.action_space(agent).seed(0)
    api_test(env, num_cycles=40)
    seed_test(make, num_cycles=40)


@every_size
def test_state_tests(case):
    env = started(case.game, **case.rules)
    check_state_space(env)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Illegal move")  # it plays unmasked actions
        check_state(env, num_cycles=10)


@pytest.mark.parametrize("case", [drawn_later(case) for case in SIZES], ids=str)
def test_render_test(case, monkeypatch):
    monkeypatch.setattr(shared, "RENDER_FPS", 1000)  # the window would wait between frames
    render_test(partial(card_envs.env, case.game, **case.rules))


@every_case
def test_the_rewards_that_each_seat_collects_are_its_return(case):
    env, actions = started(case.game, **case.rules), iter(script(case))
    collected, stepwise = dict.fromkeys(env.agents, 0), dict.fromkeys(env.agents, 0)
    endings = []
    for agent in env.agent_iter():
        _, reward, terminated, truncated, _ = env.last(observe=False)
        collected[agent] += reward
        if terminated or truncated:
            endings.append((terminated, truncated))
        env.step(None if terminated or truncated else next(actions))
        for other, paid in env.rewards.items():
            stepwise[other] += paid
    table = env.unwrapped.table
    assert list(collected.values()) == list(stepwise.values()) == table.returns
    assert endings == [(not table.truncated, table.truncated)] * case.players


@every_size
def test_the_state_is_every_observation_in_seat_order(case):
    env = started(case.game, **case.rules)
    for action in script(case)[:12]:
        env.step(action)
        seen = [env.observe(agent)["observation"] for agent in env.possible_agents]
        assert_same(env.state(), np.concatenate(seen))
        assert env.state() in env.state_space


@every_case
def test_a_seed_deals_as_for_a_table_and_options_outlive_every_reset(case):
    env, twin = started(case.game, **case.rules), started(case.game, **case.rules)
    first = env.unwrapped.table.position()
    assert first == Table(case.game, 0, **case.rules).position()
    for arguments in ({}, {"options": {}}, {"seed": np.int64(3)}, {}):
        env.reset(**arguments)
        twin.reset(**arguments)
        assert env.unwrapped.table.rules == case.settled
        assert env.unwrapped.table.position() == twin.unwrapped.table.position() != first


@every_game
def test_the_registry_makes_it_with_options(game):
    env = pettingzoo.make("aec", f"card_envs/{game}-v0", max_steps=5)
    env.reset(seed=0)
    assert_same(play_out(env), play_out(started(game, max_steps=5)))


@every_game
@pytest.mark.parametrize("copier", COPIERS)
def test_a_copy_keeps_the_game_in_progress_and_the_deals_to_come(game, copier):
    env = started(game, max_steps=30, render_mode="ansi")
    env.step(env.unwrapped.table.legal_actions()[0])
    twin = copier(env)
    for _ in range(2):
        assert_same(play_out(twin), play_out(env))
        env.reset()
        twin.reset()


@every_game
def test_observations_are_fresh_arrays(game):
    env = started(game)
    for key, array in env.last()[0].items():
        assert not np.shares_memory(array, env.last()[0][key])


@every_size
def test_an_illegal_move_forfeits(case):
    env = started(case.game, **case.rules)
    with pytest.warns(UserWarning, match="Illegal move"):
        env.step(refused_action(env))
    seen = dict(play_out(env))
    assert seen.pop("player_0")[1:] == (-1, True, False, {"illegal_move": True})
    assert [last[1:] for last in seen.values()] == [(1 / len(seen), True, False, {})] * len(seen)
    assert len(seen) == case.players - 1
    assert not any(last[0]["action_mask"].any() for last in seen.values())


@every_game
def test_an_illegal_move_can_raise_instead_and_change_nothing(game):
    env = started(game, on_illegal="raise", max_steps=20)
    with pytest.raises(IllegalMove, match=r"Seat 0 may not choose .* Legal: "):
        env.step(refused_action(env))
    assert_same(play_out(env), play_out(started(game, max_steps=20)))


@every_game
def test_calls_out_of_order_are_refused(game):
    env = card_envs.env(game, render_mode="ansi", max_steps=1)
    calls = (
        env.last,
        env.render,
        env.state,
        partial(env.step, 0),
        partial(env.observe, "player_0"),
    )
    for call in (*calls, lambda: next(env.agent_iter())):
        with pytest.raises(RuntimeError, match=r"Call reset\(\) first"):
            call()
    env.reset(seed=0)
    with pytest.raises(RuntimeError, match="in each round"):
        list(env.agent_iter())
    env.step(env.unwrapped.table.legal_actions()[0])
    with pytest.raises(IllegalMove, match="the only action is None"):
        env.step(0)
    assert len(play_out(env)) == 4
    for call in (env.last, partial(env.step, None)):
        with pytest.raises(RuntimeError, match=r"Call reset\(\) first"):
            call()
