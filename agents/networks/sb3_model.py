"""A MaskablePPO or SelfPlayPPO model as an agent, whether it is live or saved."""

from __future__ import annotations

import hashlib
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from card_envs.agents.checks import checked_arrays
from card_envs.agents.networks.sampling import sample
from card_envs.engine.decisions import Decisions
from card_envs.engine.registry import find_game
from card_envs.system.extras import require_extra

_WAY_OUT = "Behind a wrapper, enter a function that does as it did and calls predict()."


def is_model(value: object) -> bool:
    """A model or a policy of Stable-Baselines3. There is none unless that was imported."""
    if "stable_baselines3" not in sys.modules:
        return False
    from stable_baselines3.common.base_class import BaseAlgorithm
    from stable_baselines3.common.policies import BasePolicy

    return isinstance(value, BaseAlgorithm | BasePolicy)


class ModelAgent:
    """Plays as `predict` does, but draws its luck from the decisions' seeds."""

    def __init__(
        self, policy: Any, name: str, game: str, greedy: bool = False, normalizer: Any = None
    ) -> None:
        self.name, self._policy, self._game = name, policy, game
        self._greedy, self._normalizer = greedy, normalizer

    @classmethod
    def live(cls, model: Any, game: str) -> ModelAgent:
        """It follows the model as that goes on learning, and so does its `VecNormalize`."""
        policy, name = getattr(model, "policy", model), type(model).__name__
        normalizer = None if model is policy else model.get_vec_normalize_env()
        last = vars(model).get("_last_original_obs" if normalizer else "_last_obs")
        _check_masks(name, type(policy))
        _check_inputs(name, policy, last, game)
        return cls(policy, name, game, normalizer=normalizer)

    @classmethod
    def saved(cls, path: Path, game: str, greedy: bool) -> ModelAgent:
        """The file holds pickles: it can run code."""
        require_extra("train", "A Stable-Baselines3 .zip", "sb3_contrib")
        import torch
        from stable_baselines3.common.save_util import load_from_zip_file

        try:
            data: Any
            data, parameters, _ = load_from_zip_file(path, device="cpu")
            _check_masks("It", kind := data["policy_class"])
            spaces = data["observation_space"], data["action_space"]
            with torch.random.fork_rng(devices=[]):  # new layers draw their first weights
                policy = kind(*spaces, lambda _: 0.0, **data["policy_kwargs"]).eval()
            policy.load_state_dict(parameters["policy"])
        except Exception as error:
            raise ValueError(f"{path} is no MaskablePPO model that opens here: {error}") from error
        _check_inputs(str(path), policy, data.get("_last_obs"), game)
        return cls(policy, str(path) + ":greedy" * greedy, game, greedy)

    @property
    def fingerprint(self) -> str:
        tensors: Mapping[str, Any] = self._policy.state_dict()
        arrays = [each.cpu().double().numpy() for each in tensors.values() if hasattr(each, "cpu")]
        if self._normalizer and self._normalizer.norm_obs:
            arrays += [self._normalizer.obs_rms.mean, self._normalizer.obs_rms.var]
        return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()[:12]

    def act(self, decisions: Decisions) -> NDArray[np.int64]:
        import torch

        observations, masks, seeds = checked_arrays(decisions, self._game)
        if self._normalizer:
            observations = self._normalizer.normalize_obs(observations)
        policy, training = self._policy, self._policy.training
        policy.set_training_mode(False)
        try:
            with torch.no_grad():
                choice = policy.get_distribution(policy.obs_to_tensor(observations)[0], masks != 0)
        finally:
            policy.set_training_mode(training)
        order = np.tile(np.arange(masks.shape[1], dtype=np.uint16), (len(masks), 1))
        return sample(choice.distribution.logits.cpu().numpy(), order, masks, seeds, self._greedy)[
            0
        ]


def _check_masks(name: str, kind: type) -> None:
    from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy

    if not issubclass(kind, MaskableActorCriticPolicy):
        raise ValueError(f"{name} has a {kind.__name__}, which takes no masks. Use MaskablePPO.")


def _check_inputs(name: str, policy: Any, last: Any, game: str) -> None:
    """A wrapper shows in the model's spaces, or else in the `last` observations that it got."""
    found, space = find_game(game), policy.observation_space
    shape, actions = (found.layout.size,), getattr(policy.action_space, "n", policy.action_space)
    if (space.shape, actions) != (shape, len(found.actions)):
        raise ValueError(
            f"{name} was not trained on {game}, or was behind a wrapper: it takes observations of "
            f"shape {space.shape or space} and has {actions} actions, and the game has {shape} and "
            f"{len(found.actions)}. Name its own game. {_WAY_OUT}"
        )
    high = found.layout.high
    fits = np.all(getattr(space, "high", high) >= high)
    if not fits or (last is not None and (last != np.clip(np.round(last), 0, high)).any()):
        raise ValueError(
            f"{name} was trained behind a wrapper that changed its observations, such as "
            f"VecNormalize. {_WAY_OUT} A live model brings its VecNormalize along."
        )
