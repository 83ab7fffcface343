"""A network's inputs: which parts of an observation, how scaled, and under which relabelling.

Every observation is first relabelled into a standard frame (see `Symmetry`). So one set of weights
serves all suits or ranks, and the network learns each situation once instead of up to 26 times.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from card_envs.agents.networks.history import EVENT_AXIS, history_of, layout_with
from card_envs.core.compiler.jit import compiled, kernel
from card_envs.core.layout import Layout
from card_envs.core.symmetry import Relabelling, Symmetry
from card_envs.engine.game import Game

CompressedRows = tuple[NDArray[np.float32], NDArray[np.int32], NDArray[np.int32]]
"""A sparse matrix: its values, their columns, and where each row starts among them."""


@dataclass(frozen=True)
class Canonicalizer:
    """Turns observations into a network's inputs, and its outputs into the game's actions."""

    inputs: NDArray[np.uint16]
    """For each frame, the place in the observation of each of the network's inputs."""
    actions: NDArray[np.uint16]
    """For each frame, the game's action for each of the network's outputs."""
    prefer: NDArray[np.float32]
    """The frame in use is the one whose inputs have the highest sum under these weights."""
    scale: NDArray[np.float32]
    """What each input is multiplied by."""

    @classmethod
    def of(
        cls, game: Game, symmetric: bool = True, ignore: Collection[str] = (), history: int = 0
    ) -> Canonicalizer:
        """An unscaled one for a game, without the segments in `ignore`, and with so many events."""
        symmetry, layout = _symmetry(game, symmetric), layout_with(game, history)
        prefer, kept = np.zeros(layout.size, np.float32), np.ones(layout.size, np.bool_)
        for name, weights in symmetry.prefer.items():
            prefer[layout.slices[name]] = weights
        for name in ignore:
            kept[layout.slices[name]] = False
        relabellings = symmetry.relabellings
        axes = [
            {**each.axes, EVENT_AXIS: _events(game, each)} if history else each.axes
            for each in relabellings
        ]
        return cls(
            inputs=np.array([_places(layout, each)[kept] for each in axes], np.uint16),
            actions=np.array([_renamed(game.actions, each) for each in relabellings], np.uint16),
            prefer=prefer[kept],
            scale=np.ones(int(kept.sum()), np.float32),
        )

    @cached_property
    def weighted(self) -> tuple[NDArray[np.uint16], NDArray[np.float32]]:
        """The few inputs that choose the frame: their places in each frame, and their weights."""
        counted = np.flatnonzero(self.prefer)
        return np.ascontiguousarray(self.inputs[:, counted]), self.prefer[counted]

    def history(self, game: Game) -> int:
        """How many events it takes after the observation."""
        return history_of(game, int(self.inputs[0].max()) + 1)

    def segments(self, game: Game) -> Layout:
        """The layout of the inputs, which lacks the segments that are ignored."""
        layout = layout_with(game, self.history(game))
        kept = [
            each for each in layout.segments if layout.slices[each.name].start in self.inputs[0]
        ]
        return Layout(*kept)

    def frames(self, observations: NDArray[np.int8]) -> NDArray[np.int64]:
        """The frame of each row."""
        frames = np.empty(len(observations), np.int64)
        _choose_frames(observations, *self.weighted, frames)
        return frames

    def dense(
        self, observations: NDArray[np.int8], frames: NDArray[np.int64]
    ) -> NDArray[np.float32]:
        """The network's inputs."""
        inputs = np.empty((len(frames), len(self.scale)), np.float32)
        _write_dense(observations, frames, self.inputs, self.scale, inputs)
        return inputs

    def sparse(self, observations: NDArray[np.int8], frames: NDArray[np.int64]) -> CompressedRows:
        """The inputs as a sparse matrix. In the four games, three quarters or more are zero."""
        most = np.count_nonzero(observations) + 1
        values, columns = np.empty(most, np.float32), np.empty(most, np.int32)
        starts = np.zeros(len(frames) + 1, np.int32)
        _write_sparse(observations, frames, self.inputs, self.scale, values, columns, starts)
        return values[: starts[-1]], columns[: starts[-1]], starts

    def order(self, frames: NDArray[np.int64]) -> NDArray[np.uint16]:
        """For each row, the game's action for each of the network's outputs."""
        return self.actions.take(frames, axis=0)


def card_orders(game: Game, symmetric: bool) -> NDArray[np.int64]:
    """For each frame, the game's card for each of the frame's."""
    relabellings = _symmetry(game, symmetric).relabellings
    orders = np.array([_renamed(game.cards, each) for each in relabellings])
    if len(orders) > 1 and (orders == orders[0]).all():
        raise ValueError(
            f"The symmetry of {game.id} has no words for its cards, so hands can't be relabelled. "
            "Add them, or train with symmetric = false."
        )
    return orders


def _symmetry(game: Game, symmetric: bool) -> Symmetry:
    return game.symmetry() if symmetric and game.symmetry else Symmetry([Relabelling({}, {})], {})


def _events(game: Game, relabelling: Relabelling) -> list[int]:
    seats = game.player_counts[-1]
    return [*range(seats), *(seats + each for each in _renamed(game.event_names, relabelling))]


def _places(layout: Layout, axes: Mapping[str, Sequence[int]]) -> NDArray[np.int64]:
    parts = []
    for segment in layout.segments:
        places = np.arange(layout.size)[layout.slices[segment.name]].reshape(segment.shape)
        for position, axis in enumerate(segment.axes):
            if axis in axes:
                places = places.take(axes[axis], position)
        parts.append(places.ravel())
    return np.concatenate(parts)


def _renamed(names: Sequence[str], relabelling: Relabelling) -> list[int]:
    numbers = {frozenset(name.split()): number for number, name in enumerate(names)}
    return [
        numbers[frozenset(relabelling.words.get(word, word) for word in name.split())]
        for name in names
    ]


@compiled
def frame_of(observation: Any, places: Any, weights: Any) -> int:
    """One observation's frame, from a canonicalizer's `weighted`."""
    best, highest = 0, -np.inf
    for frame in range(len(places)):
        total = 0.0
        for index in range(len(weights)):
            total += weights[index] * observation[places[frame, index]]
        best, highest = frame if total > highest else best, total if total > highest else highest
    return best


@kernel("agents")
def _choose_frames(observations: Any, places: Any, weights: Any, frames: Any) -> None:
    for row in range(len(observations)):
        frames[row] = frame_of(observations[row], places, weights)


@kernel("agents")
def _write_dense(observations: Any, frames: Any, inputs: Any, scale: Any, features: Any) -> None:
    for row in range(len(observations)):
        observation, places = observations[row], inputs[frames[row]]
        for place in range(len(scale)):
            features[row, place] = scale[place] * observation[places[place]]


@kernel("agents")
def _write_sparse(
    observations: Any, frames: Any, inputs: Any, scale: Any, values: Any, columns: Any, starts: Any
) -> None:
    end = np.uint32(0)  # unsigned, so that indexing has no negative case to handle
    for row in range(len(observations)):
        observation, places, start = observations[row], inputs[frames[row]], end
        for column in range(len(scale)):
            columns[end] = column  # kept only if `end` moves on, which spares a branch
            end = np.uint32(end + (observation[places[column]] != 0))
        for index in range(start, end):
            kept = np.uint32(columns[index])
            values[index] = scale[kept] * observation[places[kept]]
        starts[row + 1] = end
