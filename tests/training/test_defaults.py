"""What lets one set of defaults learn every game."""

import numpy as np
import pytest
import torch

import card_envs
from card_envs.agents import load_agent
from card_envs.diagnostics.stalls import variations
from card_envs.engine.registry import find_game
from card_envs.training.ppo import SelfPlayEnv, SelfPlayPPO
from card_envs.training.ppo.minibatches import split
from card_envs.training.runs.model import build_model, follow_schedules
from card_envs.training.settings import Settings

POKER = "trading_poker"


def test_random_play_decides_which_games_are_shaped():
    assert [Settings(game).shaping for game in card_envs.GAMES] == [0, 0.25, 0, 1]
    assert {(Settings(g).kl_penalty, Settings(g).temperature) for g in card_envs.GAMES} == {
        (0, 0.25)
    }
    assert Settings("trading_poker", shaping=0.5, temperature=2).as_dict()["shaping"] == 0.5


def test_an_option_that_makes_games_long_brings_shaping_which_stays_until_a_win():
    settings = Settings("truckin", rules={"routes": 20}, tables=4)
    assert settings.shaping == 0.25
    model, seen = build_model(settings, {}, 0), []
    for results in [0, 0], [0, 0.25]:
        model.ep_info_buffer = [{"r": each} for each in results]
        follow_schedules(model, settings, 0.9)
        seen.append(model.env._learners.rewarder.shaping)
    assert seen == [0.125, 0]


def test_a_short_game_is_damped_and_not_sharpened(register_game):
    register_game("liars_dice-v0", "tests.solved.liars_dice:GAME")
    settings = Settings("liars_dice")
    assert (settings.kl_penalty, settings.temperature, settings.shaping) == (0.8, 1, 0)


def test_a_warm_start_is_not_treated_as_a_beginner():
    for start in {"init": "ppo"}, {"imitation": 0.1}:
        settings = Settings("trading_poker", **start)
        assert (settings.shaping, settings.exploration) == (0, 0)
        assert settings.gamma == settings.final_gamma


def test_the_help_for_beginners_is_gone_halfway_through():
    settings = Settings("trading_poker", tables=4, gamma=0.9, final_gamma=1, exploration=0.8)
    model, seen = build_model(settings, {}, 0), []
    for done in 0, 0.25, 0.5, 1:
        follow_schedules(model, settings, done)
        seen.append((model.env._learners.rewarder.shaping, model.exploration, model.gamma))
    assert np.allclose(seen, [(1, 0.8, 0.9), (0.5, 0.4, 0.95), (0, 0, 1), (0, 0, 1)])


def test_a_loser_is_paid_more_than_a_stall_even_after_shaping_has_faded():
    env, player = SelfPlayEnv(POKER, 16, seed=0, shaping=1), load_agent("ppo-v2", POKER)
    env.fade_shaping(0)
    env.reset()
    paid = set()
    for _ in range(400):
        over = env.step(env.ask(player))[2]
        assert not env.shares[~over].any()
        paid |= {tuple(np.sort(each).astype(float).round(3)) for each in env.shares[over]}
    assert {(0, 0, 0, 0), (0.4, 0.4, 0.4, 1.4)} <= paid


def test_a_long_run_grows_patient_and_drops_kinds_of_action():
    settings = Settings(POKER, steps=100_000_000, tables=4)
    model, seen = build_model(settings, {}, 0), []
    for done in 0, 0.1, 0.2, 0.3, 1:
        follow_schedules(model, settings, done)
        seen.append((model.env._learners.rewarder.urgency, model.env._dropout))
    assert np.allclose(seen, [(1, 0), (1, 0), (0.625, 0.05), (0.25, 0.1), (0.25, 0.1)])
    assert Settings(POKER, action_dropout=0.2).unused() == {
        "action_dropout": "steps above 10,000,000"
    }


def test_a_seat_drops_a_kind_for_one_game_and_always_keeps_an_action():
    env, actions = SelfPlayEnv(POKER, 2000, seed=0, step_limit=8), find_game(POKER).actions
    env.mature(1, 0.3)
    env.reset()
    passing, seen = actions.index("pass"), []
    for _ in range(9):
        seen.append(env.action_masks())
        env.step(np.full(2000, passing))
    washes = np.array(seen)[:, :, actions.index("wash")]
    assert washes.mean() == pytest.approx(0.7, abs=0.02)
    assert np.array_equal(washes[:4], washes[4:8])
    for other in washes[1], washes[8]:  # another seat, and another game
        assert (washes[0] != other).mean() == pytest.approx(2 * 0.3 * 0.7, abs=0.04)
    asks = np.array(seen)[:, :, actions.index("ask +1") : actions.index("ask +4")]
    assert np.array_equal(asks.any(axis=2), asks.all(axis=2))
    assert np.any(seen, axis=2).all()


def test_inputs_that_random_play_shows_late_or_never_are_not_far_above_1():
    policy = SelfPlayPPO("MlpPolicy", SelfPlayEnv(POKER, 4), seed=0).policy
    tallies = card_envs.Tables(POKER, 8, seed=0).observations.copy()
    for name in "wanted", "offered", "points":
        tallies[:, find_game(POKER).layout.slices[name]] = 19
    assert policy.relabel(torch.as_tensor(tallies))[0].max() < 3


@pytest.mark.parametrize(("exploration", "low", "high"), [(0, 0, 0.01), (0.75, 0.1, 1)])
def test_exploration_frees_a_policy_that_only_passes(exploration, low, high):
    env = SelfPlayEnv("trading_poker", 32, seed=0)
    model = SelfPlayPPO(
        "MlpPolicy", env, batch_size=32, ent_coef=0.1, kl_coef=0, exploration=exploration, seed=0
    )
    passing = model.policy.game.actions.index("pass")
    with torch.no_grad():
        model.policy.action_net.bias[passing] = 20
    assert low <= np.mean(model.learn(6000).rollout_buffer.actions != passing) <= high


def test_large_minibatches_come_in_few_shapes_and_small_ones_lose_nothing():
    for count in range(9000, 9400, 7):
        parts = split(np.arange(count), 2560, 4)
        assert {len(each) % 64 for each in parts} == {0}
        assert count - 64 < len(np.unique(np.concatenate(parts))) == sum(map(len, parts))
    assert sum(map(len, split(np.arange(333), 100, 3))) == 333


def test_the_benchmark_of_stalls_covers_every_size_and_option():
    found = list(variations(find_game("truckin")))
    assert found == [{"players": n} for n in range(2, 7)] + [
        *({"routes": 1}, {"routes": 20}, {"random_start": True})
    ]


@pytest.mark.parametrize("algorithm", ["ppo", "dmc"])
def test_a_game_that_random_play_seldom_ends_is_evaluated_on_fewer_games(algorithm):
    long, usual = (Settings(game, algorithm=algorithm) for game in ("trading_poker", "truckin"))
    assert (long.evaluation_games, long.test_games) == (400, 4000)
    assert (usual.evaluation_games, usual.test_games) == (4000, 20_000)
