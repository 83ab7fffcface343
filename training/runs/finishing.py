"""The last stage of a run, which sharpens its best weights and calibrates their value."""

from dataclasses import replace

from stable_baselines3.common.logger import Logger

from card_envs.agents.networks.numpy_network import Network
from card_envs.training.parallel.ranks import Ranks
from card_envs.training.runs.judging import Judge
from card_envs.training.runs.model import build_model
from card_envs.training.settings import SELF, Settings

_TABLES, _ROLLOUT = 256, 64  # few tables, so that a short stage reaches the ends of games
_STALLED = 0.25  # the share of unfinished games that counts as a stall


def sharpened(network: Network, wanted: float, judge: Judge) -> tuple[Network, str]:
    """The policy at the wanted temperature, or at a higher one if it would stall, and then why.

    Early in learning, the likeliest action may be one that leads nowhere, such as a pass.
    """
    if wanted >= 1 or judge.judges_a_response:
        return network.at_temperature(wanted), ""
    tried = wanted
    rates = {tried: judge.unfinished(network.at_temperature(tried))}
    while tried < 1 and rates[tried] > _STALLED:
        tried = min(2 * tried, 1)
        rates[tried] = judge.unfinished(network.at_temperature(tried))
    best = min(reversed(rates), key=rates.__getitem__)
    reason = (
        f"The weights get a temperature of {best:g}, since at {wanted:g} their copies leave "
        f"{rates[wanted]:.0%} of their games unfinished. A longer run can be sharper."
    )
    return network.at_temperature(best), reason * (best != wanted)


def calibrated(network: Network, settings: Settings, seed: int, ranks: Ranks) -> Network:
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
    model = build_model(stage, {}, seed, ranks, skip_forced=False)
    policy = model.policy.requires_grad_(False)
    policy.load_network(network)
    policy.mlp_extractor.value_net.requires_grad_(True)
    policy.value_net.requires_grad_(True)
    model.set_logger(Logger(None, []))
    model.learn(steps)
    return replace(network, value=policy.to_network(settings.network).value)
