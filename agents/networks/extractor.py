"""A researcher's own features extractor: finding its class, and running it on stored weights."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from card_envs.agents.networks.canonicalizer import Canonicalizer
from card_envs.engine.checks import shown
from card_envs.engine.game import Game
from card_envs.system.extras import require_extra
from card_envs.system.importing import import_named


class InputSpace(spaces.Box):
    """The input space of a features extractor: a row of floats, in the canonical frame.

    `segments` gives each segment's slice of the row, and `shapes` its shape, such as (4, 13).
    """

    def __init__(self, game: Game, canonicalizer: Canonicalizer) -> None:
        super().__init__(0, np.inf, canonicalizer.scale.shape, np.float32)
        kept = canonicalizer.segments(game)
        self.segments = kept.slices
        self.shapes = {each.name: each.shape for each in kept.segments}


def find_extractor(source: object) -> Any:
    """The class that `package.module:Class` names."""
    if not isinstance(source, str) or not re.fullmatch(r"\w[\w.]*:\w[\w.]*", source):
        raise ValueError(f"A network is named as package.module:Class, not {shown(source)}.")
    require_extra("train", f"The network {source}", "stable_baselines3")
    from stable_baselines3.common.torch_layers import BaseFeaturesExtractor

    try:
        found = import_named(source)
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise ValueError(f"Can't import the network {source}. {cause}") from error
    if not (isinstance(found, type) and issubclass(found, BaseFeaturesExtractor)):
        raise ValueError(
            f"The network {source} must be a subclass of Stable-Baselines3's BaseFeaturesExtractor."
        )
    return found


def build_extractor(source: str, space: InputSpace) -> Any:
    """A new extractor in evaluation mode, which is known to give features of the right shape."""
    kind, rows = find_extractor(source), 3
    import torch

    try:
        with torch.random.fork_rng(devices=[]), torch.no_grad():
            module = kind(space).eval()
            shape = tuple(module(torch.ones(rows, *space.shape)).shape)
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise ValueError(
            f"The network {source} fails on {space.shape[0]} inputs. {cause}"
        ) from error
    if shape != (rows, module.features_dim):
        raise ValueError(
            f"The network {source} turns {rows} rows into the shape {shape}, but its features_dim "
            f"promises {(rows, module.features_dim)}."
        )
    return module


@dataclass(frozen=True)
class Extractor:
    """A trained extractor. Running it takes PyTorch, and its author's module."""

    source: str
    space: InputSpace
    tensors: Mapping[str, NDArray[Any]]
    """Its `state_dict`."""

    @cached_property
    def module(self) -> Any:
        """The PyTorch module, with the stored parameters."""
        module = build_extractor(self.source, self.space)
        import torch

        try:
            module.load_state_dict({name: torch.tensor(x) for name, x in self.tensors.items()})
        except RuntimeError as error:
            cause = " ".join(str(error).split())[:300]
            raise ValueError(f"{self.source} has changed since it was trained: {cause}") from None
        return module

    def __call__(self, inputs: NDArray[np.float32]) -> NDArray[np.float32]:
        import torch

        with torch.no_grad():
            return np.asarray(self.module(torch.from_numpy(inputs)), np.float32)

    def __reduce__(self) -> tuple[Any, ...]:
        return Extractor, (self.source, self.space, self.tensors)
