"""A small network's whole decision in one kernel: relabelling, the layers and the draw.

Only the inputs and units that are not zero are multiplied, and only the legal actions get a logit.
Each decision reads the weights anew, which beats a matrix product for as long as they stay cached.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import float32, int64, uint16
from numpy.typing import NDArray

from card_envs.agents.networks.canonicalizer import frame_of
from card_envs.agents.networks.numpy_network import Floats, Layer, Network
from card_envs.agents.networks.sampling import Masks, draw, list_outputs
from card_envs.agents.networks.simd import LANES, add_rows, dot
from card_envs.core.bits import lowest, read_bits
from card_envs.core.compiler.borrowed import directory, directory_reader, on_stack
from card_envs.core.compiler.jit import JIT, compiled, kernel
from card_envs.core.state import WORD_BITS
from card_envs.engine.policies import CompiledPolicy, address_of, consult
from card_envs.engine.registry import find_game

_MOST_WEIGHTS = 250_000  # a megabyte, as a core's L2 cache holds
_WIDEST = 1024  # inputs, units or actions


class _Arrays(NamedTuple):
    """What the kernels read of a stack of layers."""

    places: NDArray[np.uint16]
    preferences: Floats
    """These two choose the frame."""
    kept: NDArray[np.int64]
    """For each frame and word of an observation: the set of places that are inputs."""
    rows: NDArray[np.uint16]
    """For each frame and place: its row of the first layer."""
    actions: NDArray[np.uint16]
    hidden: NDArray[np.int64]
    """For each hidden layer, its rows and its blocks of units. Row 0 has the biases."""
    weights: Floats
    """The blocks of each hidden layer, and then a row for each output."""
    biases: Floats
    """The outputs'."""


_read = directory_reader(
    _Arrays,
    *(uint16[:, ::1], float32[::1], int64[:, ::1], uint16[:, ::1]),
    *(uint16[:, ::1], int64[:, ::1], float32[::1], float32[::1]),
)
_indices, _floats = on_stack(uint16, _WIDEST + 1), on_stack(float32, _WIDEST + 1)


class FusedLayers:
    """A copy of a network's policy or value, laid out as `_Arrays` for the kernels."""

    def __init__(self, network: Network, layers: tuple[Layer, ...]) -> None:
        frames, size = network.canonicalizer, find_game(network.game).layout.size
        rows = np.zeros((len(frames.inputs), -(-size // WORD_BITS) * WORD_BITS), np.uint16)
        np.put_along_axis(rows, frames.inputs, 1 + np.arange(len(frames.scale))[None], axis=1)
        kept = ((rows != 0).reshape(len(rows), -1, WORD_BITS) << np.arange(WORD_BITS)).sum(axis=2)
        (first, biases), *others, (last, last_biases) = layers
        hidden = [
            _padded(np.vstack([biases, weights]))
            for weights, biases in [(first * frames.scale[:, None], biases), *others]
        ]
        blocks = [each.reshape(len(each), -1, LANES).swapaxes(0, 1) for each in hidden]
        self._arrays = _Arrays(
            *frames.weighted,
            kept,
            rows,
            np.ascontiguousarray(frames.actions),
            np.array([each.shape[1::-1] for each in blocks], np.int64),
            _aligned(np.concatenate([each.ravel() for each in (*blocks, _padded(last.T))])),
            np.ascontiguousarray(last_biases, np.float32),
        )
        self._directory = directory(self._arrays)
        self._address = self._directory.ctypes.data

    def compiled_policy(self, greedy: bool) -> CompiledPolicy:
        """A policy's layers as the engine's kernels call them."""
        return CompiledPolicy(address_of(_choose), self._address | bool(greedy), self)

    def choose(
        self, observations: NDArray[np.int8], masks: Masks, seeds: NDArray[np.int64], greedy: bool
    ) -> NDArray[np.int64]:
        """A policy's legal action for each row of checked arrays."""
        actions, (code, data, _) = np.empty(len(masks), np.int64), self.compiled_policy(greedy)
        _choose_rows(code, data, observations, masks, seeds, actions)
        return actions

    def values(self, observations: NDArray[np.int8]) -> Floats:
        """A value's `Network.values`."""
        values = np.empty(len(observations), np.float32)
        _write_values(self._address, observations, values)
        return values


def fuse(network: Network, layers: tuple[Layer, ...]) -> FusedLayers | None:
    """A network's policy or value for the kernels, or None if it does not suit them."""
    if not JIT or network.extractor or network.history or len(layers) < 2:
        return None
    small = sum(weights.size for weights, _ in layers) <= _MOST_WEIGHTS
    narrow = max(max(weights.shape) for weights, _ in layers) <= _WIDEST
    return FusedLayers(network, layers) if small and narrow else None


def _padded(matrix: NDArray[Any]) -> Floats:
    return np.pad(matrix.astype(np.float32), ((0, 0), (0, -matrix.shape[1] % LANES)))


def _aligned(values: Floats) -> Floats:
    """A copy that starts at a cache line, as otherwise each wide load would touch two."""
    room = np.empty(len(values) + 16, np.float32)
    copy = room[-room.ctypes.data % 64 // room.itemsize :][: len(values)]
    copy[:] = values
    return copy


@compiled
def _list_inputs(arrays: Any, frame: int, observation: Any, rows: Any, values: Any) -> int:
    """List the first layer's row and the value of each input that is not zero, and count them."""
    count, row_of = 1, arrays.rows[frame]
    for word in range(arrays.kept.shape[1]):
        at = word * WORD_BITS
        places = read_bits(observation, at, min(WORD_BITS, len(observation) - at))
        places &= arrays.kept[frame, word]
        while places:
            place = at + lowest(places)
            rows[count], values[count] = row_of[place], observation[place]
            count, places = count + 1, places & places - 1
    return count


@compiled
def _write_units(arrays: Any, frame: int, observation: Any, units: Any) -> int:
    """Run the hidden layers. Gives the place among the weights where the outputs' rows start."""
    rows, values, next_rows, next_values = _indices(), _floats(), _indices(), _floats()
    rows[0] = next_rows[0] = 0
    values[0] = next_values[0] = 1.0
    count, start = _list_inputs(arrays, frame, observation, rows, values), 0
    for layer in range(len(arrays.hidden)):
        found = 1
        for at in range(0, arrays.hidden[layer, 1] * LANES, LANES):
            active: Any = add_rows(units, at, arrays.weights, start, rows, values, count)
            start += arrays.hidden[layer, 0] * LANES
            while active and layer + 1 < len(arrays.hidden):
                unit = at + lowest(active)
                next_rows[found], next_values[found] = 1 + unit, units[unit]
                found, active = found + 1, active & active - np.uint64(1)
        rows, values, next_rows, next_values, count = next_rows, next_values, rows, values, found
    return start


@compiled
def _output(arrays: Any, units: Any, start: int, output: int) -> Any:
    blocks = arrays.hidden[-1, 1]
    row = start + output * blocks * LANES
    return arrays.biases[output] + dot(units, arrays.weights, row, blocks)


@kernel("agents")
def _choose(observation: Any, mask: Any, seed: int, data: int) -> int:
    """One decision. `data` is the address of the arrays' directory, plus 1 to be greedy."""
    arrays, greedy = _read(data & ~1), data & 1 != 0
    frame = frame_of(observation, arrays.places, arrays.preferences)
    order, legal = arrays.actions[frame], _indices()
    choices = list_outputs(order, mask, legal)
    if choices < 2:
        return int(order[legal[0]]) + 0 if choices else 0
    units, logits = _floats(), _floats()
    start = _write_units(arrays, frame, observation, units)
    for index in range(choices):
        logits[legal[index]] = _output(arrays, units, start, legal[index])
    return int(order[legal[draw(logits, legal, choices, units, seed, greedy)[0]]]) + 0


@kernel("agents")
def _write_values(address: int, observations: Any, values: Any) -> None:
    arrays, units = _read(address), _floats()
    for row in range(len(observations)):
        frame = frame_of(observations[row], arrays.places, arrays.preferences)
        start = _write_units(arrays, frame, observations[row], units)
        values[row] = _output(arrays, units, start, 0)


@kernel("agents")
def _choose_rows(
    code: int, data: int, observations: Any, masks: Any, seeds: Any, actions: Any
) -> None:
    for row in range(len(masks)):
        actions[row] = consult(code, observations[row], masks[row], seeds[row], data)
