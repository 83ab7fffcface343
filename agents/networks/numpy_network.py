"""A policy and value network, in NumPy."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from card_envs.agents.networks.canonicalizer import Canonicalizer
from card_envs.agents.networks.extractor import Extractor
from card_envs.agents.networks.provenance import Provenance
from card_envs.core.compiler.jit import kernel
from card_envs.engine.registry import find_game

Floats = NDArray[np.float32]
Layer = tuple[Floats, Floats]
"""Weights of shape (inputs, outputs), and biases."""
TEMPERATURES = 0.01, 100


@dataclass(frozen=True)
class Network:
    """Two stacks of layers on the same inputs or features, with ReLU between the layers."""

    game: str
    canonicalizer: Canonicalizer
    policy: tuple[Layer, ...]
    value: tuple[Layer, ...]
    extractor: Extractor | None = None
    trained_on: dict[str, Any] = field(default_factory=dict)
    """Each option's lowest and highest value in training, where that is known."""
    temperature: float = 1.0
    """What its logits were divided by once it was trained."""
    provenance: Provenance = field(default_factory=dict)

    @cached_property
    def history(self) -> int:
        """How many events follow each of its observations."""
        return self.canonicalizer.history(find_game(self.game))

    def logits(self, observations: NDArray[np.int8]) -> tuple[Floats, NDArray[np.uint16]]:
        """A row of logits for each observation, and the action that each one stands for."""
        frames = self.canonicalizer.frames(observations)
        return self._forward(self.policy, observations, frames), self.canonicalizer.order(frames)

    def values(self, observations: NDArray[np.int8]) -> Floats:
        """The expected share of the win, discounted for the steps that it is away."""
        frames = self.canonicalizer.frames(observations)
        return self._forward(self.value, observations, frames)[:, 0]

    def _forward(
        self, layers: tuple[Layer, ...], observations: NDArray[np.int8], frames: NDArray[np.int64]
    ) -> Floats:
        weights, biases = layers[0]
        if self.extractor:
            features = self.extractor(self.canonicalizer.dense(observations, frames))
            values = features @ weights + biases
        else:
            values = np.empty((len(frames), len(biases)), np.float32)
            _sparse_layer(*self.canonicalizer.sparse(observations, frames), weights, biases, values)
        for weights, biases in layers[1:]:
            values = np.maximum(values, 0, out=values) @ weights
            values += biases
        return values

    def scaled(self, factor: float) -> "Network":
        """The same network with its logits multiplied."""
        weights, biases = self.policy[-1]
        return replace(self, policy=(*self.policy[:-1], (weights * factor, biases * factor)))

    def at_temperature(self, temperature: float) -> "Network":
        """The same network at another temperature. At 1 it plays as it did in training."""
        return replace(self.scaled(self.temperature / temperature), temperature=temperature)

    def architecture(self, symmetric: bool = True) -> dict[str, Any]:
        """The training settings for this shape. `symmetric` stands if the game has no symmetry."""
        game = find_game(self.game)
        kept = self.canonicalizer.segments(game).slices
        return {
            "layers": tuple(len(biases) for _, biases in self.policy[:-1]),
            "value_layers": tuple(len(biases) for _, biases in self.value[:-1]),
            "symmetric": len(self.canonicalizer.inputs) > 1 if game.symmetry else symmetric,
            "ignore": tuple(name for name in game.layout.slices if name not in kept),
            "network": self.extractor.source if self.extractor else "",
            "history": self.history,
        }


@kernel("agents")
def _sparse_layer(
    values: Any, columns: Any, starts: Any, weights: Any, biases: Any, out: Any
) -> None:
    """Multiply compressed sparse rows by a layer's weights, and add its biases."""
    for row in range(len(out)):
        total, index, end = out[row], starts[row], starts[row + 1]
        for unit in range(len(total)):
            total[unit] = biases[unit]
        while index + 4 <= end:  # four inputs at a time, since storing the sums is what costs
            a, b = weights[columns[index]], weights[columns[index + 1]]
            c, d = weights[columns[index + 2]], weights[columns[index + 3]]
            w, x, y, z = values[index], values[index + 1], values[index + 2], values[index + 3]
            for unit in range(len(total)):
                total[unit] += (w * a[unit] + x * b[unit]) + (y * c[unit] + z * d[unit])
            index += 4
        for last in range(index, end):
            a, w = weights[columns[last]], values[last]
            for unit in range(len(total)):
                total[unit] += w * a[unit]
