"""A Stable-Baselines3 model as an agent, whether it is live or saved."""

from __future__ import annotations

import hashlib
import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from card_envs.agents.networks.agent import NetworkAgent
from card_envs.agents.networks.history import layout_with, network_arrays
from card_envs.agents.networks.provenance import Provenance
from card_envs.agents.networks.sampling import sample
from card_envs.engine.checks import shown
from card_envs.engine.decisions import Agent, Decisions, name_of
from card_envs.engine.registry import find_game
from card_envs.system.extras import require_extra
from card_envs.system.importing import search_current_folder

_WAY_OUT = "Behind a wrapper, enter a function that does as it did and calls predict()."


def is_model(value: object) -> bool:
    """Whether a value is a model or a policy of Stable-Baselines3, which this never imports."""
    if "stable_baselines3" not in sys.modules:
        return False
    from stable_baselines3.common.base_class import BaseAlgorithm
    from stable_baselines3.common.policies import BasePolicy

    return isinstance(value, BaseAlgorithm | BasePolicy)


class ModelAgent:
    """Plays a model's policy among the legal actions, with the decisions' seeds for its draws.

    An actor-critic samples, unless `greedy`. A DQN takes the action of the highest value.
    """

    def __init__(
        self,
        policy: Any,
        name: str,
        game: str,
        greedy: bool = False,
        normalizer: Any = None,
        model: Mapping[str, Any] | None = None,
    ) -> None:
        self._told = (model or {}).get("provenance", {})  # a live model goes on filling it in
        self.name, self.policy, self._game = name + ":greedy" * greedy, policy, game
        self.greedy, self.normalizer = greedy, normalizer

    @classmethod
    def live(cls, model: Any, game: str) -> ModelAgent:
        """An agent that follows a model as it goes on learning, and its `VecNormalize` too."""
        policy, name = getattr(model, "policy", model), type(model).__name__
        normalizer = None if model is policy else model.get_vec_normalize_env()
        if (
            normalizer
            and normalizer.norm_obs
            and normalizer.obs_rms.count < 1 <= model.num_timesteps
        ):
            raise _transformed(name)  # it is a new one, without the statistics of the training
        _check_kind(name, type(policy))
        _check_spaces(name, policy, game)
        if _was_transformed(policy, vars(model), bool(normalizer), game):
            raise _transformed(name)
        return cls(policy, name, game, normalizer=normalizer, model=vars(model))

    @classmethod
    def saved(cls, path: Path, name: str, game: str, greedy: bool) -> ModelAgent:
        """The agent in a `.zip`, which holds pickles and so can run code."""
        require_extra("train", "A Stable-Baselines3 .zip", "sb3_contrib")
        import torch
        from stable_baselines3.common.save_util import load_from_zip_file

        search_current_folder()  # its pickles may name a class there
        try:
            data: Any
            data, parameters, _ = load_from_zip_file(path, device="cpu")
            _check_kind("It", kind := data["policy_class"])
            spaces = data["observation_space"], data["action_space"]
            with torch.random.fork_rng(devices=[]):  # new layers draw their first weights
                policy = kind(*spaces, lambda _: 0.0, **data["policy_kwargs"]).eval()
            policy.load_state_dict(parameters["policy"])
        except Exception as error:
            raise ValueError(f"{path} is no model that opens here: {error}") from error
        _check_spaces(name, policy, game)
        if _was_transformed(policy, data, False, game):
            raise _transformed(name)
        return cls(policy, name, game, greedy, model=data)

    @property
    def provenance(self) -> Provenance:
        """What a `SelfPlayPPO` has noted of its training."""
        return dict(self._told)

    @property
    def fingerprint(self) -> str:
        """A hash of the parameters, and of the statistics that normalise the observations."""
        tensors: Mapping[str, Any] = self.policy.state_dict()
        arrays = [each.cpu().double().numpy() for each in tensors.values() if hasattr(each, "cpu")]
        if self.normalizer and self.normalizer.norm_obs:
            arrays += [self.normalizer.obs_rms.mean, self.normalizer.obs_rms.var]
        return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()[:12]

    def act(self, decisions: Decisions) -> NDArray[np.int64]:
        """A legal action for each row."""
        import torch

        observations, masks, seeds = network_arrays(decisions, self._game, _history(self.policy))
        if self.normalizer:
            observations = self.normalizer.normalize_obs(observations)
        policy, training = self.policy, self.policy.training
        policy.set_training_mode(False)
        try:
            with torch.no_grad():
                scores = _scores(policy, policy.obs_to_tensor(observations)[0], masks != 0)
        finally:
            policy.set_training_mode(training)
        order = np.tile(np.arange(masks.shape[1], dtype=np.uint16), (len(masks), 1))
        return sample(scores.cpu().numpy(), order, masks, seeds, self.greedy or _is_dqn(policy))[0]


def as_network_agent(agent: Agent) -> NetworkAgent:
    """A network's agent as it is, or a copy of a SelfPlayPPO model as one. Others are refused."""
    if isinstance(agent, ModelAgent) and hasattr(agent.policy, "to_network"):
        if agent.normalizer and agent.normalizer.norm_obs:
            raise ValueError(f"{agent.name} needs its VecNormalize, which a network can't hold.")
        name = agent.name.removesuffix(":greedy")
        network = replace(agent.policy.to_network(), provenance=agent.provenance)
        return NetworkAgent(network, name, agent.greedy)
    if not isinstance(agent, NetworkAgent):
        raise ValueError(
            f"The agent {shown(name_of(agent))} has no weights to take. "
            "Name a run, a .safetensors file, a SelfPlayPPO model or ppo."
        )
    return agent


def _history(policy: Any) -> int:
    return int(vars(policy.observation_space).get("history", 0))


def _is_dqn(policy: Any) -> bool:
    return hasattr(policy, "q_net")


def _scores(policy: Any, observations: Any, masks: NDArray[np.bool_]) -> Any:
    """A policy's logits, or a DQN's action values."""
    from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy

    if _is_dqn(policy):
        return policy.q_net(observations)
    if isinstance(policy, MaskableActorCriticPolicy):
        return policy.get_distribution(observations, masks).distribution.logits  # type: ignore[union-attr]
    return policy.get_distribution(observations).distribution.logits


def _check_kind(name: str, kind: type) -> None:
    from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
    from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
    from stable_baselines3.common.policies import ActorCriticPolicy
    from stable_baselines3.dqn.policies import DQNPolicy

    known = issubclass(kind, MaskableActorCriticPolicy | ActorCriticPolicy | DQNPolicy)
    if not known or issubclass(kind, RecurrentActorCriticPolicy):
        raise ValueError(
            f"{name} has a {kind.__name__}, and only models like MaskablePPO, PPO, A2C and DQN "
            "play by themselves. Enter an object whose act() calls it."
        )


def _check_spaces(name: str, policy: Any, game: str) -> None:
    found, space = find_game(game), policy.observation_space
    shape = (layout_with(found, _history(policy)).size,)
    actions = getattr(policy.action_space, "n", policy.action_space)
    if (space.shape, actions) != (shape, len(found.actions)):
        raise ValueError(
            f"{name} was not trained on {game}, or was behind a wrapper: it takes observations of "
            f"shape {space.shape or space} and has {actions} actions, and the game has {shape} and "
            f"{len(found.actions)}. Name its own game. {_WAY_OUT}"
        )


def _was_transformed(policy: Any, model: Mapping[str, Any], normalized: bool, game: str) -> bool:
    """Whether a model's attributes show a wrapper other than a `VecNormalize` that is at hand."""
    space, high = policy.observation_space, layout_with(find_game(game), _history(policy)).high
    last, original = model.get("_last_obs"), model.get("_last_original_obs")
    if not np.all(getattr(space, "high", high) >= high):
        return True
    if (seen := original if normalized else last) is not None:
        return bool((seen != np.clip(np.round(seen), 0, high)).any())
    # `load` with an environment forgets `_last_obs`. An on-policy model has the other only if it
    # was under a VecNormalize, and Gymnasium's normalisation widens the space.
    was_wrapped = original is not None and not _is_dqn(policy)
    return was_wrapped or bool(np.any(getattr(space, "low", 0) < 0))


def _transformed(name: str) -> ValueError:
    return ValueError(
        f"{name} was trained behind a wrapper that changed its observations, such as VecNormalize. "
        "Load the model with env=VecNormalize.load(...), and enter the live model. "
        "For another wrapper, enter a function that does as it did and calls predict()."
    )
