"""A MaskablePPO model that was saved by Stable-Baselines3, as an agent."""

import random
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from card_envs.agents.batch import checked_arrays
from card_envs.agents.neural import sample
from card_envs.engine.decisions import Decisions
from card_envs.engine.registry import find_game
from card_envs.extras import require_extra


class ZipAgent:
    """For a model trained on `gym_env` or `vec_env`. The file holds pickles: it can run code."""

    def __init__(self, path: Path, game: str, greedy: bool) -> None:
        require_extra("train", "A Stable-Baselines3 .zip", "sb3_contrib")
        import torch
        from sb3_contrib import MaskablePPO

        self.name, self._game, self._greedy = str(path) + ":greedy" * greedy, game, greedy
        generators = random.getstate(), np.random.get_state(), torch.get_rng_state()
        try:
            self._policy = MaskablePPO.load(path, device="cpu").policy
        except Exception as error:
            raise ValueError(f"{path} is no MaskablePPO model that opens here: {error}") from error
        finally:  # loading reseeds the user's global generators
            random.setstate(generators[0])
            np.random.set_state(generators[1])
            torch.set_rng_state(generators[2])
        found = find_game(game)
        trained = self._policy.observation_space.shape, getattr(self._policy.action_space, "n", 0)
        if trained != ((found.layout.size,), len(found.actions)):
            raise ValueError(f"{path} was not trained on {game}: its spaces differ. Name its game.")

    def act(self, decisions: Decisions) -> NDArray[np.int64]:
        import torch

        observations, masks, seeds = checked_arrays(decisions, self._game)
        with torch.no_grad():
            policy: Any = self._policy.get_distribution(torch.as_tensor(observations))
        logits = policy.distribution.logits.numpy()
        return sample(logits, masks != 0, seeds, self._greedy)
