"""From settings to a model, and between a model and a checkpoint."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np
from torch.optim import Adam

from card_envs.agents import Agent
from card_envs.engine.decisions import Decisions, name_of
from card_envs.engine.game_batch import GameBatch
from card_envs.engine.policies import CompiledPolicy, policies_of
from card_envs.training.ppo import SelfPlayEnv, SelfPlayPPO, conversion
from card_envs.training.ppo.damping import Damping
from card_envs.training.ppo.dmc import DeepMonteCarlo
from card_envs.training.ppo.muon import Muon
from card_envs.training.ppo.runtime import checked_device
from card_envs.training.runs.checkpoint import Checkpoint
from card_envs.training.settings import SELF, Settings


def build_model(
    settings: Settings, agents: Mapping[str, Agent], seed: int, skip_forced: bool = True
) -> SelfPlayPPO:
    """A new model on new tables. `agents` has each opponent that has a share, but for `self`."""
    opponents: dict[Any, float] = {
        SELF if name == SELF else _Seated(agents[name]): share
        for name, share in settings.opponents.items()
        if share
    }
    env = SelfPlayEnv(
        settings.game,
        settings.tables,
        opponents=opponents,
        rule_sets=settings.variants(),
        step_limit=settings.step_limit,
        skip_forced=skip_forced,
    )

    def falling(first: float, last: float) -> Callable[[float], float]:
        """A linear schedule, a rollout behind: Stable-Baselines3 counts each before its update."""
        rollout = settings.tables * settings.rollout / settings.steps
        return lambda remaining: float(np.interp(1 - remaining - rollout, (0, 1), (first, last)))

    optimiser = {"muon": Muon, "adam": Adam}[settings.optimiser]
    algorithms: dict[str, Callable[..., SelfPlayPPO]] = {
        "ppo": SelfPlayPPO,
        "dmc": partial(DeepMonteCarlo, epsilon=falling(settings.epsilon, settings.final_epsilon)),
    }
    return algorithms[settings.algorithm](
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
        overlap=settings.threads > 1,
        policy_kwargs=conversion.policy_kwargs(settings.as_dict()) | {"optimizer_class": optimiser},
        seed=seed % 2**32,
        device=checked_device(settings.device),
    )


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
    conversion.load_optimiser(model.policy, state.optimiser)
    model.num_timesteps, model.damping = state.steps, Damping(**state.damping)


def capture(model: SelfPlayPPO, state: Checkpoint, extractor_class: str) -> None:
    """Put a model's state into a checkpoint."""
    state.current = model.policy.to_network(extractor_class)
    state.average = model.average_policy.to_network(extractor_class)
    state.damping = asdict(model.damping)
    state.optimiser = conversion.optimiser_tensors(model.policy)
