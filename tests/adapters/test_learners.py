"""The Gymnasium environment and the Stable-Baselines3 `VecEnv`."""

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported
from stable_baselines3.common.env_checker import check_env as check_sb3_env

import card_envs
from card_envs import IllegalMove
from card_envs.agents import AgentError
from tests.cases import (
    assert_same,
    best_agent,
    every_case,
    every_game,
    every_size,
    mask_of,
    pick,
)
from tests.engine.test_tables import COPIERS

pytestmark = pytest.mark.usefixtures("fifth_game")


def episode(env, seed=None):
    rng, seen = np.random.default_rng(0), [env.reset(seed=seed)]
    while len(seen) == 1 or not any(seen[-1][2:4]):
        seen.append(env.step(pick(rng, env.action_masks())))
    return seen


def steps(envs, count):
    rng = np.random.default_rng(0)
    return [envs.step(pick(rng, envs.action_masks())) for _ in range(count)]


def last_illegal(masks):
    return masks.shape[-1] - 1 - masks[..., ::-1].argmin(axis=-1)


@every_size
@pytest.mark.filterwarnings("ignore:Illegal move")  # both play unmasked actions
@pytest.mark.filterwarnings("error")
def test_both_libraries_accept_the_environment(case):
    env = gymnasium.make(f"card_envs/{case.game}-v0", **case.rules).unwrapped
    check_env(env, skip_render_check=True)
    check_sb3_env(env)


@every_game
def test_gymnasium_accepts_every_render_mode(game):
    env = gymnasium.make(f"card_envs/{game}-v0", render_mode="ansi").unwrapped
    with pytest.warns(UserWarning, match="Illegal move"):
        check_env(env)
    env.reset(seed=0)
    assert env.render() == env.table.text(env.seat)


@every_case
def test_the_learner_is_paid_its_own_return_whoever_ends_the_game(case):
    env = card_envs.gym_env(case.game, best_agent(case.game), **{"max_steps": 400, **case.rules})
    _, *playing, (observation, reward, terminated, truncated, info) = episode(env, seed=0)
    table = env.table
    assert [step[1] for step in playing] == [0] * len(playing)
    assert reward == pytest.approx(table.returns[env.seat])
    assert (terminated, truncated) == (bool(table.winners), table.truncated)
    assert_same(observation, table.observe(env.seat))
    assert not info["action_mask"].any()


@every_game
@pytest.mark.parametrize("skip_forced", [True, False])
def test_the_learner_decides_for_its_own_seat_and_forced_moves_can_be_skipped(game, skip_forced):
    env, rng = card_envs.gym_env(game, skip_forced=skip_forced), np.random.default_rng(0)
    observation, info = env.reset(seed=0)
    choices = set()
    for _ in range(150):
        assert env.table.seat == env.seat == info["seat"]
        assert_same(observation, env.table.observe())
        assert_same([env.action_masks(), info["action_mask"]], [mask_of(env.table)] * 2)
        choices.add(env.action_masks().sum())
        observation, _, terminated, truncated, info = env.step(pick(rng, env.action_masks()))
        if terminated or truncated:
            observation, info = env.reset()
    assert (1 in choices) != skip_forced


@every_size
def test_the_seat_is_drawn_anew_unless_it_is_fixed(case):
    drawn, fixed = (card_envs.gym_env(case.game, seat=seat, **case.rules) for seat in (None, 1))
    assert {drawn.reset(seed=seed)[1]["seat"] for seed in range(50)} == set(range(case.players))
    assert {fixed.reset(seed=seed)[1]["seat"] for seed in range(5)} == {1}


@every_game
def test_a_seed_decides_this_game_and_the_next(game):
    one, other = (card_envs.gym_env(game, max_steps=60) for _ in range(2))
    first = episode(one, seed=np.uint32(7))
    assert_same(episode(other, seed=7), first)
    assert_same(episode(one), episode(other))
    assert not np.array_equal(one.reset()[0], first[0][0])


@every_game
def test_reset_gives_a_live_game_or_says_why_it_cannot(game):
    env = card_envs.gym_env(game, max_steps=1, skip_forced=False)
    for seed in range(10):
        assert env.reset(seed=seed)[1]["action_mask"].any()
    with pytest.raises(ValueError, match="Raise max_steps"):
        card_envs.gym_env(game, max_steps=1, seat=3).reset()


@every_game
def test_an_illegal_move_forfeits_or_raises(game):
    env, strict = (card_envs.gym_env(game, on_illegal=way) for way in ("forfeit", "raise"))
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    env.reset(seed=0)
    strict.reset(seed=0)
    wrong, before = last_illegal(env.action_masks()), strict.table.position()
    with pytest.raises(IllegalMove, match="may not choose"):
        strict.step(wrong)
    assert strict.table.position() == before
    strict.step(strict.action_masks().argmax())
    with pytest.warns(UserWarning, match="Illegal move"):
        *_, reward, terminated, truncated, info = env.step(wrong)
    assert (reward, terminated, truncated, info["illegal_move"]) == (-1, True, False, True)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)


@every_game
def test_after_an_opponent_fails_the_learner_cannot_move_in_its_place(game):
    env = card_envs.gym_env(game, lambda seen: 1 / 0, seat=0, skip_forced=False)
    with pytest.raises(AgentError, match="ZeroDivisionError"):
        episode(env, seed=0)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(env.table.legal_actions()[0])


@every_game
@pytest.mark.parametrize("copier", COPIERS)
def test_copies_play_on_identically_and_apart(game, copier):
    env = card_envs.gym_env(game, best_agent(game), max_steps=40)
    env.reset(seed=0)
    twin, action = copier(env), env.action_masks().argmax()
    assert_same([twin.step(action), episode(twin)], [env.step(action), episode(env)])
    envs = card_envs.vec_env(game, 4, seed=0, max_steps=40)
    envs.reset()
    assert_same(steps(copier(envs), 15), steps(envs, 15))


@every_case
def test_the_first_table_of_a_vec_env_is_the_gym_env_with_that_seed(case):
    settings = {"opponents": best_agent(case.game), **case.within(150)}
    envs = card_envs.vec_env(case.game, 3, seed=4, **settings)
    env, rng = card_envs.gym_env(case.game, **settings), np.random.default_rng(0)
    observations, expected, length = envs.reset(), env.reset(seed=4)[0], 0
    for _ in range(30):
        masks = get_action_masks(envs)
        assert_same((observations[0], masks[0]), (expected, env.action_masks()))
        actions = pick(rng, masks)
        observations, rewards, dones, infos = envs.step(actions)
        expected, reward, terminated, truncated, _ = env.step(actions[0])
        assert (rewards[0], dones[0]) == (reward, terminated or truncated)
        ending = {"terminal_observation": expected, "TimeLimit.truncated": truncated}
        length += 1
        ending["episode"] = {"r": reward, "l": length}
        assert_same(infos[0], ending if dones[0] else {})
        if dones[0]:
            expected, length = env.reset()[0], 0


@every_game
def test_a_vec_env_answers_what_stable_baselines_asks(game):
    envs = card_envs.vec_env(game, 3, max_steps=30)
    assert is_masking_supported(envs)
    assert (envs.get_attr("render_mode"), envs.has_attr("nothing")) == ([None] * 3, False)
    assert envs.env_is_wrapped(gymnasium.Wrapper, indices=[0, 2]) == [False, False]
    for call in (envs.action_masks, lambda: envs.step(np.zeros(3, int))):
        with pytest.raises(RuntimeError, match=r"Call reset\(\) first"):
            call()
    envs.seed(5)
    first = envs.reset()
    kept, played = first.copy(), steps(envs, 20)
    assert_same(first, kept)
    assert not np.shares_memory(played[0][0], played[1][0])
    assert_same(envs.env_method("action_masks", indices=1), [envs.action_masks()[1]])
    envs.seed(5)
    assert_same((envs.reset(), steps(envs, 20)), (kept, played))


@every_game
def test_in_a_vec_env_only_the_offenders_forfeit(game):
    envs, strict, clean = (
        card_envs.vec_env(game, 5, seed=0, seat=0, skip_forced=False, on_illegal=way)
        for way in ("forfeit", "raise", "raise")
    )
    for each in (envs, strict, clean):
        each.reset()
    masks, offends = envs.action_masks(), np.array([False, True, True, False, True])
    actions = np.where(offends, last_illegal(masks), masks.argmax(axis=1))
    with pytest.raises(IllegalMove, match="Table 4: Action 999 is out of range"):
        envs.step(np.array([*actions[:4], 999]))
    with pytest.warns(UserWarning, match="Illegal move"):
        _, rewards, dones, infos = envs.step(actions)
    assert_same([-rewards, dones, ["illegal_move" in info for info in infos]], [offends] * 3)
    assert envs.action_masks().any(axis=1).all()
    with pytest.raises(IllegalMove, match="Table 1: Seat 0 may not"):
        strict.step(actions)
    assert_same(steps(strict, 3), steps(clean, 3))


@every_game
@pytest.mark.parametrize("skip_forced", [True, False])
def test_the_table_of_a_gym_env_has_the_whole_game_behind_it(game, skip_forced):
    env = card_envs.gym_env(game, skip_forced=skip_forced, max_steps=200)
    for _ in range(2):
        env.reset(seed=0)
        while env.action_masks().any():
            env.step(env.action_masks().argmax())
        assert env.table.position() == env._learners.batch.table(0).position()
        assert len(env.table.history(env.seat)) == env.table.steps + 1


def test_an_opponent_is_not_asked_for_a_forced_first_move():
    class Opponent:
        def act(self, decisions):
            assert decisions.masks.sum(axis=1).min() > 1
            return decisions.masks.argmax(axis=1)

    first = card_envs.Tables("jack_change_it", 64, seed=0)
    assert first.masks.sum(axis=1).min() == 1
    assert card_envs.vec_env("jack_change_it", 64, Opponent(), seed=0, seat=1).reset().any()
