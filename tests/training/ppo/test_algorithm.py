"""`SelfPlayPPO`, used as people use Stable-Baselines3."""

import copy
import csv
import json
from pathlib import Path

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.callbacks import BaseCallback, CheckpointCallback
from stable_baselines3.common.logger import configure
from stable_baselines3.common.vec_env import VecMonitor, VecNormalize
from torch import nn

import card_envs
from card_envs.agents import Decisions, load_agent
from card_envs.agents.loading import load_network
from card_envs.training.evaluate import evaluate
from card_envs.training.ppo import SelfPlayEnv, SelfPlayPPO, runtime
from card_envs.training.ppo.conversion import to_policy
from card_envs.training.ppo.damping import Damping
from card_envs.training.ppo.legal import LegalActions
from card_envs.training.ppo.minibatches import minibatches
from tests.training.networks import WithDropout

SAMPLES = Path(__file__).parents[2] / "samples"
RULES = {"players": 2, "routes": 1}


def model_of(count=32, **changes):
    env = SelfPlayEnv("truckin", count, **RULES)
    return SelfPlayPPO("MlpPolicy", env, **{"n_steps": 8, "batch_size": 64, "seed": 0} | changes)


def weights(policy):
    return nn.utils.parameters_to_vector(policy.parameters()).detach()


def some_decisions(game):
    tables = card_envs.Tables(game, 64, seed=0)
    for _ in range(12):
        tables.step(tables.random_actions())
    return tables


@pytest.mark.parametrize("changes", [{}, {"precision": "bfloat16"}], ids=str)
def test_it_learns_from_both_seats_and_predicts_on_the_games_own_observations(changes, tmp_path):
    model = model_of(256, batch_size=256, **changes).learn(60_000)
    assert set(model.rollout_buffer.seats) == {0, 1}
    env = VecMonitor(card_envs.vec_env("truckin", 50, seed=0, **RULES))
    assert evaluate_policy(model, env, 400)[0] > 0.3
    model.save(tmp_path / "model.zip")
    assert evaluate("truckin", tmp_path / "model.zip", games=400, **RULES).interval[0] > 0.6


@pytest.mark.parametrize(
    ("capable", "precision", "expected"),
    [
        (False, "auto", torch.float32),
        (True, "auto", torch.bfloat16),
        (True, "float32", torch.float32),
        (False, "bfloat16", torch.bfloat16),
    ],
)
def test_bfloat16_is_used_where_the_processor_has_it(capable, precision, expected, monkeypatch):
    monkeypatch.setattr(
        torch.cpu, "get_capabilities", lambda: {"avx512_bf16": capable}, raising=False
    )
    monkeypatch.setattr(runtime, "has_bfloat16", runtime.has_bfloat16.__wrapped__)
    model, seen = model_of(precision=precision), set()
    model.policy.mlp_extractor.policy_net.register_forward_hook(
        lambda *call: seen.add(call[2].dtype)
    )
    model.learn(256)
    assert seen == {expected}


def test_a_pytorch_that_cannot_tell_the_processors_features_uses_float32(monkeypatch):
    monkeypatch.delattr(torch.cpu, "get_capabilities", raising=False)
    assert not runtime.has_bfloat16.__wrapped__(torch.device("cpu"))


@pytest.mark.parametrize(
    "policy_kwargs",
    [
        {},
        {"net_arch": [], "symmetric": False},
        {"net_arch": [8], "activation_fn": nn.Tanh, "optimizer_class": torch.optim.RMSprop},
        {"features_extractor_class": WithDropout, "share_features_extractor": False},
    ],
    ids=["default", "linear", "tanh", "extractor"],
)
def test_a_saved_model_predicts_the_same_and_learns_on(policy_kwargs, tmp_path):
    model = model_of(policy_kwargs=policy_kwargs, ent_coef=lambda left: 0.1 * left, n_epochs=2)
    model.learn(512).save(tmp_path / "model")
    tables, loaded = some_decisions("truckin"), SelfPlayPPO.load(tmp_path / "model")
    actions = [
        each.predict(tables.observations, action_masks=tables.masks, deterministic=True)[0]
        for each in (model, loaded)
    ]
    np.testing.assert_equal(*actions)
    tables.step(actions[0])
    for name in ("policy", "average_policy"):
        torch.testing.assert_close(*(getattr(each, name).state_dict() for each in (model, loaded)))
    np.testing.assert_equal(*(each.policy.relabel.canonicalizer.scale for each in (model, loaded)))
    with pytest.raises(ValueError, match="needs tables"):
        loaded.learn(1)
    loaded = SelfPlayPPO.load(tmp_path / "model", SelfPlayEnv("truckin", 16))
    assert loaded.learn(256, reset_num_timesteps=False).num_timesteps == 768


@pytest.mark.parametrize(
    "policy_kwargs",
    [{}, {"net_arch": [], "activation_fn": nn.Tanh}, {"features_extractor_class": WithDropout}],
    ids=["default", "linear", "extractor"],
)
def test_a_policy_gives_a_network_that_plays_as_it_does(policy_kwargs):
    policy = model_of(policy_kwargs=policy_kwargs).learn(256).policy.eval()
    observations, network = some_decisions("truckin").observations, policy.to_network()
    logits, values = policy.outputs(policy.encode(observations)[0])
    np.testing.assert_allclose(network.logits(observations)[0], logits.detach(), atol=1e-5)
    np.testing.assert_allclose(network.values(observations), values.detach(), atol=1e-5)


def test_what_a_network_cannot_hold_is_named():
    class Local(WithDropout):
        def __init__(self, space, unused=None):
            super().__init__(space)

    own = {"features_extractor_class": Local}
    for policy_kwargs, cause in (
        ({"activation_fn": nn.Tanh}, "Tanh among its hidden layers"),
        (own, "Local, which can't be imported"),
        (own | {"share_features_extractor": False}, "share_features_extractor=False"),
        (own | {"features_extractor_kwargs": {"unused": 1}}, "features_extractor_kwargs"),
    ):
        with pytest.raises(ValueError, match=cause):
            model_of(policy_kwargs=policy_kwargs).policy.to_network()


def test_callbacks_and_the_logger_work(tmp_path):
    class Stops(BaseCallback):
        ended = 0

        def _on_step(self):
            self.ended += self.locals["dones"].sum()
            return self.n_calls < 30

    model, stops = model_of(), Stops()
    model.set_logger(configure(str(tmp_path), ["csv"]))
    held_out = VecMonitor(card_envs.vec_env("truckin", 4, **RULES))
    best = MaskableEvalCallback(held_out, eval_freq=10, best_model_save_path=tmp_path, verbose=0)
    with pytest.warns(UserWarning, match="not of the same type"):
        model.learn(10**6, [stops, CheckpointCallback(12, str(tmp_path)), best])
    assert (model.num_timesteps, stops.ended > 0) == (30 * 32, True)
    saved = {"best_model", "rl_model_384_steps", "rl_model_768_steps"}
    assert {file.stem for file in tmp_path.glob("*.zip")} == saved
    with (tmp_path / "progress.csv").open() as file:
        logged = {name for row in csv.DictReader(file) for name in row if row[name]}
    assert {"rollout/ep_len_mean", "train/approx_kl", "train/kl_to_average", "time/fps"} < logged


def test_the_kl_penalty_holds_the_policy_near_its_average():
    def drift(kl_coef, seed):
        model = model_of(kl_coef=kl_coef, kl_target=0, seed=seed).learn(12_288)
        tables = some_decisions("truckin")
        inputs = torch.tensor(tables.observations), tables.masks
        now, then = (
            policy.get_distribution(*inputs).distribution.probs
            for policy in (model.policy, model.average_policy)
        )
        return (now - then).abs().sum()

    # One run's drift varies fourfold with its seed, and so with the processor's rounding.
    held, free = (sum(drift(kl_coef, seed) for seed in range(4)) for kl_coef in (20, 0))
    assert held < free / 2


def test_the_penalty_falls_until_the_divergence_first_reaches_its_target():
    damping, shares = Damping(), []
    for divergence in (0.001, 0.01, 0.03, 0.001):
        damping.follow(divergence, target=0.02, spans=0.5)
        shares.append(damping.share)
    assert shares == pytest.approx(np.exp([-1, -2, -2, -2]))
    assert model_of(kl_target=100).learn(1024).damping.share < 0.1


@pytest.mark.parametrize("reset", [True, False])
def test_learning_in_chunks_finds_the_penalty_anew_with_a_longer_average(reset):
    model = model_of(kl_target=100)
    assert model.learn(1024).damping.share == 0.02
    assert model.learn(256, reset_num_timesteps=reset).damping.share == pytest.approx(np.exp(-0.5))
    assert model.learn(256, reset_num_timesteps=reset).damping.share == pytest.approx(np.exp(-0.9))


def test_a_penalty_that_a_short_run_needed_is_kept_in_a_long_one():
    damping = Damping()
    damping.plan(0, 1000, 10**6)
    damping.follow(0, target=1, spans=0.5)
    damping.follow(1, target=1, spans=0.5)
    assert not damping.plan(500, 1000, 10**6)
    assert damping.plan(1000, 10**5, 10**6)
    damping.follow(0, target=1, spans=100)
    assert damping.share == pytest.approx(np.exp(-1))


@pytest.mark.parametrize("way", ["state_dict", "set_parameters", "saved", "loaded"])
def test_the_average_starts_from_weights_that_were_put_into_the_policy(way, tmp_path):
    model, given = model_of(learning_rate=0), model_of(seed=1).policy
    model.learn(256)
    if way == "loaded":
        model.learn(512).save(tmp_path / "model")
        model = SelfPlayPPO.load(tmp_path / "model", model.env)
    if way == "set_parameters":
        model.set_parameters({"policy": given.state_dict()}, exact_match=False)
    else:
        model.policy.load_state_dict(given.state_dict())
    if way == "saved":
        model.save(tmp_path / "model")
        model = SelfPlayPPO.load(tmp_path / "model", model.env)
    torch.testing.assert_close(weights(model.learn(256).average_policy), weights(given))


def test_a_loaded_model_goes_on_to_new_deals(tmp_path):
    def first_deals(model):
        return model.learn(256).rollout_buffer.observations[:8].tobytes()

    for seed in (0, None):
        env = SelfPlayEnv("truckin", 32, 5, **RULES)
        model = SelfPlayPPO("MlpPolicy", env, n_steps=8, seed=seed)
        before = first_deals(model)
        model.save(tmp_path / "model")
        envs = [SelfPlayEnv("truckin", 32, 5, **RULES) for _ in range(2)]
        one, other = (first_deals(SelfPlayPPO.load(tmp_path / "model", env)) for env in envs)
        assert one != before
        assert seed is None or one == other


def test_copies_learn_alike_and_set_random_seed_decides_how():
    model = model_of().learn(256)
    copies = [copy.deepcopy(model) for _ in range(4)]
    for each in (model, copies[0]):
        each.learn(256, reset_num_timesteps=False)
    assert weights(model.policy).equal(weights(copies[0].policy))
    copies[1]._sampling.random()
    for each, seed in zip(copies[1:], (7, 7, 8), strict=True):
        each.set_random_seed(seed)
        each.learn(256)
    assert [weights(copies[1].policy).equal(weights(x.policy)) for x in copies[2:]] == [True, False]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # PyTorch's, as it imports its compiler
def test_a_compiled_policy_learns_and_is_saved(tmp_path):
    model, plain = model_of(), model_of().learn(512)
    model.policy = torch.compile(model.policy, backend="eager")
    model.learn(512).save(tmp_path / "model")
    assert weights(SelfPlayPPO.load(tmp_path / "model").policy).equal(weights(plain.policy))


def test_custom_objects_may_replace_the_spaces_and_the_schedules(tmp_path):
    model, env = model_of(), card_envs.vec_env("truckin", 4, seed=0, **RULES)
    model.save(tmp_path / "model")
    spaces = {"observation_space": env.observation_space, "action_space": env.action_space}
    loaded = SelfPlayPPO.load(tmp_path / "model", custom_objects=spaces)
    seen = {"observation": env.reset(), "action_masks": env.action_masks(), "deterministic": True}
    np.testing.assert_equal(loaded.predict(**seen), model.predict(**seen))
    still = {"learning_rate": 0.0, "clip_range": lambda _: 0.1, "batch_size": None}
    loaded = SelfPlayPPO.load(tmp_path / "model", model.env, custom_objects=still)
    assert weights(loaded.learn(256).policy).equal(weights(model.policy))


def test_a_callback_gets_maskable_ppos_locals():
    def described(model):
        seen = {}
        model.learn(10**6, lambda variables, _: seen.update(variables))
        return {name: (type(x), getattr(x, "shape", None)) for name, x in seen.items()}

    theirs = described(MaskablePPO("MlpPolicy", card_envs.vec_env("truckin", 32, **RULES)))
    ours = described(model_of())
    assert {name for name in theirs if ours[name] != theirs[name]} == {
        "self",
        "env",
        "rollout_buffer",
    }


def test_self_play_is_not_scored_and_masks_are_not_optional():
    model = model_of()
    with pytest.raises(ValueError, match=r"Evaluate it on card_envs\.vec_env"):
        evaluate_policy(model, model.get_env())
    with pytest.raises(ValueError, match="use_masking"):
        model.learn(256, use_masking=False)


def test_tables_that_another_has_moved_are_dealt_anew():
    model = model_of().learn(256)
    model.env.step(model.env.action_masks().argmax(axis=1))
    model.learn(256, reset_num_timesteps=False)
    assert len(model.rollout_buffer) < 256 - 32  # nothing waited from the games before


def test_the_stored_sample_plays_the_same_and_learns_on():
    stored = json.loads((SAMPLES / "model-1.json").read_text())
    model = SelfPlayPPO.load(SAMPLES / "model-1.zip", SelfPlayEnv("jack_change_it", 16, players=2))
    table = card_envs.Table("jack_change_it", 0, players=2)
    for action, value in zip(stored["actions"], stored["values"], strict=True):
        seen, mask = table.observe(), np.isin(range(model.action_space.n), table.legal_actions())
        assert model.predict(seen, action_masks=mask, deterministic=True)[0] == action
        ours = model.policy.predict_values(torch.tensor(seen[None])).item()
        assert ours == pytest.approx(value, abs=1e-4)
        table.play(action)
    before = weights(model.policy)
    assert model.learn(128, reset_num_timesteps=False).num_timesteps == stored["timesteps"] + 128
    assert not weights(model.policy).equal(before)
    assert model.policy.optimizer.state[model.policy.value_net.bias]["step"] > stored["updates"]


def test_target_kl_stops_an_update_early():
    steps = []
    for target_kl in (None, 1e-9):
        model = model_of(target_kl=target_kl, n_epochs=5, clip_range_vf=0.1).learn(256)
        steps.append(model.policy.optimizer.state[model.policy.value_net.bias]["step"])
    assert steps == [5, 1]


def test_drawing_by_advantage_is_unbiased():
    model = model_of(128).learn(4096)
    rollout, random = model.rollout_buffer, np.random.default_rng(0)
    batches = list(minibatches(rollout, 200, 10**6, 0.25, random, False, model.device, model.ranks))
    sizes = [batch.advantages.abs() for batch in batches]
    weighted = np.mean([batch.weights @ size for batch, size in zip(batches, sizes, strict=True)])
    assert weighted == pytest.approx(np.abs(rollout.advantages).mean(), rel=0.02)
    assert torch.cat(sizes).mean() > 1.2 * weighted
    assert np.mean([len(size) for size in sizes]) == pytest.approx(len(rollout) / 4, rel=0.15)


@pytest.mark.parametrize("game", card_envs.GAMES)
def test_numpy_and_both_of_pytorchs_paths_agree_on_the_shipped_agent(game):
    tables, policy = some_decisions(game), to_policy(load_network("ppo", game)).requires_grad_()
    masks, actions = tables.masks, tables.random_actions()
    values, logs, entropy = policy.evaluate_actions(
        torch.tensor(tables.observations), torch.tensor(actions), masks
    )
    dense = torch.autograd.grad((values[:, 0] + logs + entropy).mean(), list(policy.parameters()))

    inputs, order = policy.encode(tables.observations)
    legal, (logits, sparse_values) = LegalActions(order, masks, "cpu"), policy.outputs(inputs)
    flat = legal.log_softmax(logits)
    total = sparse_values + legal.pick(flat, actions) - legal.sum(flat.exp() * flat)
    torch.testing.assert_close(total, values[:, 0] + logs + entropy, atol=1e-4, rtol=1e-4)
    sparse = torch.autograd.grad(total.mean(), list(policy.parameters()))
    torch.testing.assert_close(sparse, dense, atol=1e-4, rtol=1e-3)

    agent = load_agent("ppo", game)
    chances = [
        agent.assess(Decisions.at(tables.table(row)))[0][0, actions[row]] for row in range(64)
    ]
    np.testing.assert_allclose(chances, logs.exp().detach(), atol=1e-4)
    np.testing.assert_allclose(
        agent.network.values(tables.observations), sparse_values.detach(), atol=1e-4
    )


def test_an_extractor_finds_the_segments_among_its_inputs():
    kwargs = {"features_extractor_class": WithDropout, "ignore": ["discards"], "symmetric": False}
    policy, tables = model_of(policy_kwargs=kwargs).policy, some_decisions("truckin")
    space, inputs = (
        policy.features_extractor._observation_space,
        policy.encode(tables.observations)[0],
    )
    assert space.shapes["meld"] == (4, 6)
    assert list(space.segments) == [name for name in tables.layout if name != "discards"]
    for name, where in space.segments.items():
        assert (
            (inputs[:, where] > 0).numpy() == (tables.observations[:, tables.layout[name]] > 0)
        ).all()


def test_other_environments_are_refused():
    assert SelfPlayPPO("MlpPolicy", "traffic").env.variants[0]["players"] == 4
    for env in (card_envs.vec_env("traffic", 2), VecNormalize(SelfPlayEnv("traffic", 2))):
        with pytest.raises(ValueError, match="needs a SelfPlayEnv with no wrapper"):
            SelfPlayPPO("MlpPolicy", env)


def test_before_the_first_reward_no_action_seems_better_than_another():
    env = SelfPlayEnv("truckin", 32, players=4, routes=20)
    model = SelfPlayPPO("MlpPolicy", env, n_steps=8, batch_size=64, seed=0).learn(1000)
    assert len(model.rollout_buffer) > 100
    assert not model.rollout_buffer.advantages.any()
