"""A keyword takes effect, or is refused: `dtype`, and what is set on a running environment."""

import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.wrappers import RescaleObservation
from stable_baselines3.common.vec_env import VecMonitor

import card_envs
from tests import players

GAME, RULES = "jack_change_it", {"players": 2, "max_steps": 12}
ID = f"card_envs/{GAME}-v0"


def seen_by_aec(**more):
    env = card_envs.env(GAME, **RULES, **more)
    env.reset(seed=0)
    space, last = env.observation_space("player_0")["observation"], env.last()[0]
    assert last["action_mask"].dtype == np.int8
    other = env.observe("player_1")["observation"]
    return [(space, last["observation"]), (space, other), (env.state_space, env.state())]


def seen_by_gym(**more):
    env = card_envs.gym_env(GAME, **RULES, **more)
    seen = env.reset(seed=0)[0], env.step(env.action_masks().argmax())[0]
    return [(env.observation_space, each) for each in seen]


def seen_by_vector(**more):
    envs = gymnasium.make_vec(ID, 2, **RULES, **more)
    seen = envs.reset(seed=0)[0], envs.step(envs.action_masks().argmax(axis=1))[0]
    return [(envs.observation_space, each) for each in seen]


def seen_by_sb3(**more):
    envs = card_envs.vec_env(GAME, 1, seed=0, **RULES, **more)
    first, done = envs.reset(), False
    while not done:
        again, _, (done,), (info,) = envs.step(envs.action_masks().argmax(axis=1))
    seen = first[0], again[0], info["terminal_observation"]
    return [(envs.observation_space, each) for each in seen]


@pytest.mark.parametrize("seen", [seen_by_aec, seen_by_gym, seen_by_vector, seen_by_sb3])
def test_observations_are_floats_and_dtype_changes_nothing_but_their_type(seen):
    for (space, small), (wide, floats) in zip(seen(dtype="int8"), seen(), strict=True):
        assert (space.dtype, small.dtype) == (np.int8, np.int8)
        assert (wide.dtype, floats.dtype) == (np.float32, np.float32)
        assert np.array_equal(small, floats)
        assert np.array_equal(space.high, wide.high)


def test_rescaling_keeps_the_counts():
    env = card_envs.gym_env(GAME)
    raw, high = env.reset(seed=0)[0], env.observation_space.high
    scaled = RescaleObservation(env, np.float32(0), np.float32(1)).reset(seed=0)[0]
    assert ((raw > 0) & (raw < high)).any()
    np.testing.assert_allclose(scaled * high, raw, rtol=1e-5)


def play(envs, steps):
    for _ in range(steps):
        envs.step(envs.unwrapped.action_masks().argmax(axis=1))


def test_a_curriculum_changes_the_opponents_of_some_tables_from_their_next_deal():
    old, new = players.Counting(), players.Counting()
    envs = VecMonitor(card_envs.vec_env(GAME, 4, old, seed=0, **RULES))
    envs.reset()
    envs.set_attr("opponents", new, indices=[1, 3])
    assert envs.get_attr("opponents") == [old, new, old, new]
    play(envs, 12)
    old.made.clear()
    envs.reset()
    play(envs, 24)  # an agent that took a seat in mid-game would miss its memory, and raise
    assert [{table for table, _ in agent.made} for agent in (old, new)] == [{0, 2}, {1, 3}]
    for _ in range(20):
        envs.set_attr("opponents", "heuristic")
        envs.reset()
    assert len(envs.unwrapped._learners.batch.agents) == 2


def test_set_opponents_play_as_those_given_at_the_start():
    given = gymnasium.make_vec(ID, 3, opponents=players.lowest, **RULES)
    native, plain = (gymnasium.make_vec(ID, 3, mode, **RULES) for mode in (None, "sync"))
    native.opponents = players.lowest
    plain.set_attr("opponents", players.lowest)
    with pytest.raises(ValueError, match="Unknown agent"):
        native.opponents = "nobody"
    for envs in (given, native, plain):
        envs.reset(seed=0)
    for _ in range(20):
        actions = given.action_masks().argmax(axis=1)
        expected, *others = (envs.step(actions)[0] for envs in (given, native, plain))
        assert all(np.array_equal(expected, each) for each in others)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("players", 3),
        ("wild_jacks", True),
        ("seat", 1),
        ("skip_forced", False),
        ("on_illegal", "raise"),
        ("dtype", "int8"),
        ("render_mode", "ansi"),
    ],
)
def test_any_other_keyword_is_refused(name, value):
    batch, plain = card_envs.vec_env(GAME, 2, **RULES), gymnasium.make_vec(ID, 2, "sync", **RULES)
    with pytest.raises(AttributeError, match=f"{name} is fixed"):
        batch.set_attr(name, value)
    with pytest.raises(AttributeError, match=f"{name} is fixed"):
        setattr(gymnasium.make_vec(ID, 2, **RULES), name, value)
    with pytest.raises(AttributeError):
        plain.set_attr(name, value)
    batch.set_attr("note", value)
    assert batch.get_attr("note") == [value] * 2


def test_the_evaluators_word_for_opponents_is_refused():
    with pytest.raises(AttributeError, match="opponents, not opponent"):
        card_envs.vec_env(GAME, 2).set_attr("opponent", "heuristic")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"positon": {}}, r"Unknown option of reset\(\) 'positon'. Did you mean 'position'"),
        ({"players": 3}, "takes no keywords. Give players when"),
        ("position", "options is a dict"),
    ],
)
def test_an_option_that_reset_would_ignore_is_refused(options, message):
    def reset_batch(options):
        batch.set_options([{}, options])
        batch.reset()

    batch = card_envs.vec_env(GAME, 2)
    envs = card_envs.env(GAME), card_envs.gym_env(GAME), gymnasium.make_vec(ID, 2)
    for reset in (reset_batch, *(env.reset for env in envs)):
        with pytest.raises(ValueError, match=message):
            reset(options=options)
    assert batch.reset().any()


def test_a_trainer_that_ignores_masks_gets_one_warning():
    def forfeit(env):
        for seed in range(9):
            env.reset(seed=seed)
            assert env.step(env.action_masks().argmin())[4]["illegal_move"]

    for action, envs in (("always", 1), ("default", 3)):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter(action)
            for _ in range(envs):
                forfeit(card_envs.gym_env(GAME))
        (warning,) = caught
        assert "MaskablePPO" in str(warning.message)


def test_each_table_has_an_info_of_its_own():
    envs = card_envs.vec_env(GAME, 4, seed=0, **RULES)
    envs.reset()
    infos = [*envs.step(envs.action_masks().argmax(axis=1))[3], *envs.reset_infos]
    assert len(set(map(id, infos))) == 8
