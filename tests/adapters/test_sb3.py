"""Stable-Baselines3, used as its own documentation uses it. An illegal move would raise."""

import multiprocessing
from functools import partial

import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import SubprocVecEnv, VecMonitor, VecNormalize

import card_envs
from card_envs.agents import choose
from card_envs.training.evaluate import evaluate

pytestmark = pytest.mark.usefixtures("one_torch_thread")

QUICK = {"players": 2, "routes": 1}
STRICT = {**QUICK, "on_illegal": "raise"}
gym_env = partial(card_envs.gym_env, "truckin", **STRICT)
vec_env = partial(card_envs.vec_env, "truckin", **STRICT)


def trained(env, **learning):
    model = MaskablePPO("MlpPolicy", env, n_steps=64, n_epochs=1, seed=0)
    return model.learn(128 * model.n_envs, **learning)


def episodes(model):
    return [(episode["r"], episode["l"]) for episode in model.ep_info_buffer]


@pytest.mark.parametrize(
    "make",
    [
        gym_env,
        lambda: make_vec_env("card_envs/truckin-v0", 2, env_kwargs=STRICT),
        lambda: VecMonitor(vec_env(4)),
        lambda: vec_env(4),
        lambda: VecNormalize(vec_env(4)),
    ],
    ids=["gym_env", "id", "monitored", "vec_env", "normalised"],
)
def test_maskable_ppo_trains_and_its_seed_decides_the_games(make):
    games = episodes(trained(make()))
    assert {result for result, _ in games} == {-1, 1}
    assert games == episodes(trained(make()))


@pytest.mark.parametrize(
    "start", sorted({"fork", "spawn"} & {*multiprocessing.get_all_start_methods()})
)
@pytest.mark.integration
def test_subprocesses_train_as_one_process_does(start):
    expected = episodes(trained(make_vec_env(gym_env, 2)))
    envs = make_vec_env(
        gym_env, 2, vec_env_cls=SubprocVecEnv, vec_env_kwargs={"start_method": start}
    )
    try:
        assert episodes(trained(envs)) == expected
    finally:
        envs.close()


@pytest.mark.parametrize(
    "make", [lambda: make_vec_env(gym_env), lambda: VecMonitor(vec_env(3))], ids=["one", "batch"]
)
def test_the_maskable_callback_evaluates_and_saves(make, tmp_path):
    callback = MaskableEvalCallback(
        make(), eval_freq=64, n_eval_episodes=6, log_path=tmp_path, best_model_save_path=tmp_path
    )
    trained(make(), callback=callback)
    results = np.load(tmp_path / "evaluations.npz")["results"]
    assert results.shape == (2, 6)
    assert set(results.flat) == {-1, 1}
    assert MaskablePPO.load(tmp_path / "best_model.zip").num_timesteps > 0


def test_a_saved_model_is_an_agent_that_chooses_as_the_model_does(tmp_path):
    model, path, env = trained(vec_env(4)), tmp_path / "model.zip", gym_env()
    model.save(path)
    for seed in range(3):
        observation, _ = env.reset(seed=seed)
        action, _ = model.predict(
            observation, action_masks=get_action_masks(env), deterministic=True
        )
        assert choose(f"{path}:greedy", env.table) == action
    assert evaluate("truckin", path, games=20, **QUICK).games == 20
    with pytest.raises(ValueError, match="not trained on traffic"):
        evaluate("traffic", path, games=20)


def test_these_tests_would_notice_an_ignored_mask():
    model = trained(vec_env(2))
    with pytest.raises(card_envs.IllegalMove):
        evaluate_policy(model, VecMonitor(vec_env(2, seed=0)), use_masking=False)


def test_a_bare_batch_reports_episodes_as_a_monitor_does():
    assert episodes(trained(vec_env(4))) == episodes(trained(VecMonitor(vec_env(4))))


@pytest.mark.integration
def test_it_learns_under_vec_normalize():
    """With `int8`, the rollout buffer truncates what the wrapper makes, and it stays near 50%."""
    envs = VecNormalize(vec_env(64), norm_reward=False)
    model = MaskablePPO(
        "MlpPolicy", envs, learning_rate=1e-3, n_steps=32, batch_size=512, n_epochs=4, seed=0
    ).learn(64 * 384)
    assert evaluate("truckin", model, games=2000, **QUICK).interval[0] > 0.65


def test_a_batch_renders_each_learners_view():
    words, pictures = (vec_env(4, seed=0, render_mode=mode) for mode in ("ansi", "rgb_array"))
    single = gym_env(render_mode="rgb_array")
    words.reset(), pictures.reset(), single.reset(seed=0)
    assert words.env_method("render", indices=0) == [single.table.text(single.seat)]
    assert np.array_equal(pictures.get_images()[0], single.render())
    assert pictures.render().size == 4 * single.render().size
    with pytest.raises(ValueError, match="rgb_array"):
        words.get_images()
