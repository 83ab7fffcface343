"""The last stage of a run, which calibrates the value of its best weights."""

from dataclasses import replace

from stable_baselines3.common.logger import Logger

from card_envs.agents.networks.numpy_network import Network
from card_envs.training.runs.model import build_model
from card_envs.training.settings import SELF, Settings

_TABLES, _ROLLOUT = 256, 64  # few tables, so that a short stage reaches the ends of games


def calibrated(network: Network, settings: Settings, seed: int) -> Network:
    """The same policy, with a value that has gone on learning from its self-play.

    Training skips forced decisions, so the value has never seen a seat that is out of options, and
    takes it for much better off than it is. A discount lowers all values besides, and weak
    opponents raise them.
    """
    steps = round(settings.steps * settings.calibration)
    if steps < _TABLES * _ROLLOUT:
        return network
    stage = replace(
        settings,
        algorithm="ppo",
        algorithm_kwargs={},
        opponents={SELF: 1},
        lineup=(),
        reward="",
        shaping=0.0,
        steps=steps,
        tables=_TABLES,
        rollout=_ROLLOUT,
        batch=min(max(steps // 1000, 512), 4096),
        epochs=1,
        sample_share=1.0,
        learning_rate=settings.learning_rate / 4,
        final_learning_rate=0.0,
        gamma=1.0,
        gae_lambda=0.9,
        kl_penalty=0.0,
    )
    model = build_model(stage, {}, seed, skip_forced=False)
    policy = model.policy.requires_grad_(False)
    policy.load_network(network)
    policy.mlp_extractor.value_net.requires_grad_(True)
    policy.value_net.requires_grad_(True)
    model.set_logger(Logger(None, []))
    model.learn(steps)
    return replace(network, value=policy.to_network(settings.network).value)
