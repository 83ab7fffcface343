"""A Stable-Baselines3 model plays as its `predict` does, or is refused."""

import copy
import importlib
import pickle
import sys

import numpy as np
import pytest
import torch
from gymnasium.wrappers import NormalizeObservation, RescaleObservation
from sb3_contrib import QRDQN, MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize

import card_envs
from card_envs.agents import load_agent
from card_envs.agents.loading import load_network
from card_envs.engine.kernels import OUTSIDE
from card_envs.training.evaluate import evaluate
from card_envs.training.parallel.jobs import packed
from card_envs.training.ppo import SelfPlayEnv, SelfPlayPPO
from card_envs.training.tournament import tournament

pytestmark = pytest.mark.usefixtures("one_torch_thread")

GAME = "jack_change_it"


class Noisy(BaseFeaturesExtractor):
    def __init__(self, space):
        super().__init__(space, 32)
        layers = torch.nn.Linear(space.shape[0], 32), torch.nn.BatchNorm1d(32), torch.nn.Dropout()
        self.layers = torch.nn.Sequential(*layers)

    def forward(self, observations):
        return self.layers(observations)


def tables(**more):
    return card_envs.vec_env(GAME, 8, seed=0, players=2, **more)


def trained(env, kind=MaskablePPO, seed=0):
    noisy = {"features_extractor_class": Noisy}
    model = kind(
        "MlpPolicy", env, n_steps=8, batch_size=64, n_epochs=1, seed=seed, policy_kwargs=noisy
    )
    model.learn(64).policy.action_net.weight.data *= 1e6  # so that sampling has one outcome
    return model


@pytest.fixture(scope="module")
def decisions():
    env = card_envs.vec_env(GAME, 200, seed=1, players=2)
    env.reset()
    return env._learners.batch.decisions(env._learners.batch.waiting(OUTSIDE))


def predicted(model, observations, decisions):
    return model.predict(observations, action_masks=decisions.masks != 0, deterministic=True)[0]


@pytest.mark.parametrize(
    "make",
    [
        lambda: trained(tables(dtype="int8")),
        lambda: trained(tables(dtype="float32")),
        lambda: trained(SelfPlayEnv(GAME, 32, 0, players=2), SelfPlayPPO),
    ],
    ids=["MaskablePPO on int8", "MaskablePPO on float32", "SelfPlayPPO"],
)
def test_live_saved_or_sent_to_a_worker_it_plays_as_predict_does(make, decisions, tmp_path):
    model = make()
    model.save(tmp_path / "model.zip")
    expected = predicted(model, decisions.observations, decisions)
    model.policy.set_training_mode(True)
    before = copy.deepcopy(model.policy.state_dict())
    agents = [load_agent(each, GAME) for each in (model, model.policy, tmp_path / "model.zip")]
    for agent in (*agents, pickle.loads(packed(agents[0], "It"))):
        assert np.mean(agent.act(decisions) == expected) > 0.99
    assert model.policy.training
    torch.testing.assert_close(model.policy.state_dict(), before)
    first, second = (evaluate(GAME, model, games=40, players=2) for _ in range(2))
    assert (first, first.agent) == (second, type(model).__name__)


@pytest.mark.filterwarnings("ignore::UserWarning")  # of illegal actions, while it learns
@pytest.mark.parametrize("dtype", ["int8", "float32"])
@pytest.mark.parametrize(
    ("kind", "settings"),
    [(PPO, {"n_steps": 64}), (A2C, {}), (DQN, {"buffer_size": 99, "learning_starts": 9})],
    ids=["PPO", "A2C", "DQN"],
)
def test_a_model_without_masks_takes_its_best_legal_action(
    kind, settings, dtype, decisions, tmp_path
):
    env = card_envs.gym_env(GAME, players=2, dtype=dtype)
    model = kind("MlpPolicy", env, seed=0, **settings).learn(64)
    model.save(file := tmp_path / "model.zip")
    seen = torch.tensor(decisions.observations)
    with torch.no_grad():
        policy = model.policy
        scores = (
            model.q_net(seen) if kind is DQN else policy.get_distribution(seen).distribution.probs
        )
    best = np.where(decisions.masks, scores, -np.inf).argmax(axis=1)
    assert (best != scores.numpy().argmax(axis=1)).any()
    np.testing.assert_equal(load_agent(f"{file}:greedy", GAME).act(decisions), best)
    for source in model, file, kind.load(file, env=env):
        actions = load_agent(source, GAME).act(decisions)
        assert decisions.masks[np.arange(len(actions)), actions].all()
        assert (actions == best).all() == (kind is DQN)


def test_a_self_play_model_serves_as_a_network(decisions, tmp_path, monkeypatch):
    model = SelfPlayPPO("MlpPolicy", SelfPlayEnv(GAME, 32, 0, players=2), seed=0)
    model.save(file := tmp_path / "model.zip")
    monkeypatch.setattr(sys.modules[__name__], "LIVE", model, raising=False)
    with torch.no_grad():
        values = model.policy.predict_values(torch.tensor(decisions.observations))[:, 0]
    for source in model, file:
        found = load_network(source, GAME).values(decisions.observations)
        np.testing.assert_allclose(found, values, atol=1e-5)
    live, saved = (load_agent(f"expert:9@{name}", GAME) for name in (f"{__name__}:LIVE", file))
    assert (saved.name, saved.fingerprint) == (f"expert-v2:9@{file}", live.fingerprint)
    with pytest.raises(ValueError, match="Leave out :greedy"):
        load_agent(f"expert@{file}:greedy", GAME)
    with pytest.raises(ValueError, match="'MaskablePPO' has no weights to take"):
        load_network(MaskablePPO("MlpPolicy", tables()), GAME)


def test_a_saved_model_finds_its_extractor_in_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "own_layers.py").write_text(
        "from stable_baselines3.common.torch_layers import FlattenExtractor\n"
        "class Own(FlattenExtractor): pass"
    )
    with monkeypatch.context() as training:
        training.syspath_prepend(tmp_path)
        own = {"features_extractor_class": importlib.import_module("own_layers").Own}
        env = SelfPlayEnv(GAME, 32, 0, players=2)
        SelfPlayPPO("MlpPolicy", env, policy_kwargs=own).save("model.zip")
    monkeypatch.delitem(sys.modules, "own_layers")
    monkeypatch.setattr(sys, "path", [each for each in sys.path if each])  # as a console script's
    assert load_network("model.zip", GAME).extractor.source == "own_layers:Own"


def test_a_live_model_brings_its_normalizer_and_a_saved_one_is_refused(decisions, tmp_path):
    env = VecNormalize(tables(dtype="float32"))
    model = trained(env)
    expected = predicted(model, env.normalize_obs(decisions.observations), decisions)
    assert np.mean(load_agent(model, GAME).act(decisions) == expected) > 0.99
    assert np.mean(predicted(model, decisions.observations, decisions) == expected) < 0.9
    model.save(tmp_path / "model.zip")
    with pytest.raises(ValueError, match="behind a wrapper that changed its observations"):
        load_agent(tmp_path / "model.zip", GAME)
    for other in None, tables(dtype="float32"), VecNormalize(tables(dtype="float32")):
        with pytest.raises(ValueError, match=r"env=VecNormalize\.load"):
            load_agent(MaskablePPO.load(tmp_path / "model.zip", env=other), GAME)
    env.save(tmp_path / "statistics.pkl")
    restored = VecNormalize.load(tmp_path / "statistics.pkl", tables(dtype="float32"))
    agent = load_agent(MaskablePPO.load(tmp_path / "model.zip", env=restored), GAME)
    assert np.mean(agent.act(decisions) == expected) > 0.99
    trained(VecNormalize(tables(), norm_obs=False)).save(tmp_path / "model.zip")
    assert evaluate(GAME, tmp_path / "model.zip", games=2, players=2).games == 2


def test_other_wrappers_and_other_kinds_of_model_are_refused(tmp_path):
    (size,) = tables().observation_space.shape
    rescaled = RescaleObservation(
        card_envs.gym_env(GAME, dtype="float32"), np.float32(0), np.float32(1)
    )
    for model, cause in (
        (MaskablePPO("MlpPolicy", VecFrameStack(tables(), 2)), rf"\({2 * size},\).*\({size},\)"),
        (MaskablePPO("MlpPolicy", rescaled), "changed its observations"),
        (PPO("MlpPolicy", NormalizeObservation(card_envs.gym_env(GAME))), "changed its observ"),
        (RecurrentPPO("MlpLstmPolicy", tables()), "has a RecurrentActorCriticPolicy"),
        (QRDQN("MlpPolicy", tables(), buffer_size=8), "has a QRDQNPolicy"),
    ):
        model.save(tmp_path / "model.zip")
        for agent in (model, tmp_path / "model.zip"):
            with pytest.raises(ValueError, match=cause):
                load_agent(agent, GAME)


def test_a_tournament_does_not_resume_after_its_model_changed(tmp_path):
    def play(**more):
        return tournament(GAME, ["random", file], 2, players=2, out=tmp_path, **more)

    trained(tables()).save(file := tmp_path / "model.zip")
    assert play() == play(resume=True)
    trained(tables(), seed=1).save(file)
    with pytest.raises(ValueError, match=r"model\.zip' has changed"):
        play(resume=True)
