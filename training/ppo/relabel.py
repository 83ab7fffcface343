"""The `Canonicalizer` as a PyTorch module, so that it is saved and exported with a network."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from card_envs.agents.networks.canonicalizer import Canonicalizer


class Relabel(nn.Module):
    """Turns the game's own observations into scaled inputs in the canonical frame."""

    places: Tensor
    actions: Tensor
    preferences: Tensor
    scale: Tensor

    def __init__(self, canonicalizer: Canonicalizer, size: int) -> None:
        super().__init__()
        self.canonicalizer = canonicalizer
        preferences = np.zeros((len(canonicalizer.inputs), size), np.float32)
        np.put_along_axis(preferences, canonicalizer.inputs, canonicalizer.prefer[None], axis=1)
        tables = {
            "places": canonicalizer.inputs.astype(np.int64),
            "actions": canonicalizer.actions.astype(np.int64),
            "preferences": preferences.T,
        }
        for name, table in tables.items():  # they follow from the game, and need no saving
            self.register_buffer(name, torch.tensor(table), persistent=False)
        self.register_buffer("scale", torch.tensor(canonicalizer.scale))
        self.register_load_state_dict_post_hook(_follow_scale)  # type: ignore[no-untyped-call]

    def rescale(self, scale: NDArray[np.float32]) -> None:
        """Set what each input is multiplied by."""
        self.load_state_dict({"scale": torch.tensor(scale)})

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """The network's inputs, and the game's action for each of its outputs."""
        seen = observations.float()
        frames = (seen @ self.preferences).argmax(1)
        return seen.gather(1, self.places[frames]) * self.scale, self.actions[frames]


def _follow_scale(relabel: Relabel, _: Any) -> None:
    scale = relabel.scale.numpy(force=True).copy()
    relabel.canonicalizer = replace(relabel.canonicalizer, scale=scale)
