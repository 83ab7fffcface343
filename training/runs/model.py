"""From settings to a model, and between a model and a checkpoint."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from torch.optim import Adam

from card_envs.agents import Agent
from card_envs.engine.decisions import Decisions, name_of
from card_envs.engine.game_batch import GameBatch
from card_envs.engine.policies import CompiledPolicy, policies_of
from card_envs.training.parallel.ranks import ALONE, Ranks
from card_envs.training.ppo import SelfPlayEnv, SelfPlayPPO, conversion
from card_envs.training.ppo.damping import Damping
from card_envs.training.ppo.muon import Muon
from card_envs.training.ppo.policy import copied
from card_envs.training.ppo.runtime import checked_device
from card_envs.training.runs.checkpoint import Checkpoint
from card_envs.training.runs.own_code import find_algorithm, find_reward
from card_envs.training.runs.per_worker import per_worker
from card_envs.training.settings import SELF, Settings
from card_envs.training.settings.schedules import MATURING

_EARLY = 0.5  # the share of a run over which shaping and exploration fade
_WITHOUT_WINS = 0.5  # of the shaping stays while the learner wins none of its latest games


def build_model(
    settings: Settings,
    agents: Mapping[str, Agent],
    seed: int,
    ranks: Ranks = ALONE,
    skip_forced: bool = True,
) -> SelfPlayPPO:
    """A new model on new tables. `agents` has each opponent that has a share, but for `self`."""
    settings = per_worker(settings, ranks.size)
    seated: dict[str, Any] = {name: _Seated(agent) for name, agent in agents.items()} | {SELF: SELF}
    shares = {seated[name]: share for name, share in settings.opponents.items() if share}
    env = SelfPlayEnv(
        settings.game,
        settings.tables,
        opponents=[seated[name] for name in settings.lineup] or shares,
        rule_sets=settings.variants(),
        step_limit=settings.step_limit,
        skip_forced=skip_forced,
        history=settings.history,
        shaping=settings.shaping,
        reward=find_reward(settings),
    )

    def falling(first: float, last: float) -> Callable[[float], float]:
        """A linear schedule, a rollout behind: Stable-Baselines3 counts each before its update."""
        rollout = settings.tables * settings.rollout * ranks.size / settings.steps
        return lambda remaining: float(np.interp(1 - remaining - rollout, (0, 1), (first, last)))

    optimiser = {"muon": Muon, "adam": Adam}[settings.optimiser]
    own = dict(settings.algorithm_kwargs)
    if ranks.size > 1:
        own["ranks"] = ranks
    if settings.algorithm == "dmc":
        own["epsilon"] = falling(settings.epsilon, settings.final_epsilon)
    return find_algorithm(settings)(
        "MlpPolicy",
        env,
        learning_rate=falling(settings.learning_rate, settings.final_learning_rate),
        n_steps=settings.rollout,
        batch_size=settings.batch,
        n_epochs=settings.epochs,
        gamma=settings.gamma,
        gae_lambda=settings.gae_lambda,
        clip_range=settings.clip,
        ent_coef=falling(settings.entropy, settings.final_entropy),
        kl_coef=settings.kl_penalty,
        kl_target=settings.kl_target,
        average_steps=settings.average_steps,
        sample_share=settings.sample_share,
        precision=settings.precision,
        policy_kwargs=conversion.policy_kwargs(settings.as_dict()) | {"optimizer_class": optimiser},
        seed=seed % 2**32,
        device=checked_device(settings.device),
        **own,
    )


def follow_schedules(model: SelfPlayPPO, settings: Settings, done: float) -> None:
    """Set what changes in the course of a run, of which this share is done."""
    early = max(0, 1 - done / _EARLY)
    model.exploration = early * settings.exploration
    games = model.ep_info_buffer or ()
    unrewarded = bool(games) and not any(each["r"] for each in games)
    model.env.fade_shaping(max(early, _WITHOUT_WINS * unrewarded))
    maturity = float(np.interp(done * settings.steps, MATURING, (0, 1)))
    model.env.mature(maturity, settings.action_dropout * (done >= settings.imitation))
    if settings.gamma_rise and settings.gamma < settings.final_gamma:
        ends = settings.gamma, settings.final_gamma
        model.gamma = float(np.interp(done, (0, settings.gamma_rise), ends))


class _Seated:
    """An agent as a key of its own, though it be unhashable or go by two names."""

    def __init__(self, agent: Agent) -> None:
        self._agent, self.name = agent, name_of(agent)

    def act(self, decisions: Decisions) -> Any:
        return self._agent.act(decisions)

    def compiled_policy(self, games: GameBatch) -> CompiledPolicy | None:
        found = policies_of([self._agent], games)
        return found[0] if found else None


def restore(model: SelfPlayPPO, state: Checkpoint) -> None:
    """Put a checkpoint's state into a new model."""
    model.policy.load_network(state.current)
    model.average_policy.load_network(state.average)
    conversion.load_optimiser(model, state.optimiser)
    if state.auxiliary:
        model.auxiliary.load_state_dict({k: torch.tensor(v) for k, v in state.auxiliary.items()})
    model.num_timesteps, model.damping = state.steps, Damping(**state.damping)


def capture(model: SelfPlayPPO, state: Checkpoint, extractor_class: str) -> None:
    """Put a model's state into a checkpoint."""
    state.current = model.policy.to_network(extractor_class)
    state.average = model.average_policy.to_network(extractor_class)
    state.damping = asdict(model.damping)
    state.optimiser = conversion.optimiser_tensors(model)
    state.auxiliary = {k: copied(v, False) for k, v in model.auxiliary.state_dict().items()}
