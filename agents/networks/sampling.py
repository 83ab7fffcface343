"""From a network's logits to actions and probabilities.

`order[row, output]` is the game's action that an output stands for. Masks are in the game's order.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from card_envs.agents.networks.numpy_network import Floats
from card_envs.core.chance import SEEDS, mix
from card_envs.core.compiler.jit import compiled, kernel

Order = NDArray[np.uint16]
Masks = NDArray[np.int8]


def sample(
    logits: Floats, order: Order, masks: Masks, seeds: NDArray[np.int64], greedy: bool = False
) -> tuple[NDArray[np.int64], Floats]:
    """A legal action for each row, from the softmax of its logits, and its log-probability."""
    actions, logs = np.zeros(len(masks), np.int64), np.zeros(len(masks), np.float32)
    _sample(*_arguments(logits, order, masks), seeds, greedy, actions, logs)
    return actions, logs


def probabilities(logits: Floats, order: Order, masks: Masks) -> Floats:
    """The softmax over the legal actions, in the game's order."""
    out = np.zeros(masks.shape, np.float32)
    _write_softmax(*_arguments(logits, order, masks), out)
    return out


def legal_outputs(order: Order, masks: Masks) -> NDArray[np.int64]:
    """The places of the legal actions among the flattened outputs, ascending."""
    places = np.empty(np.count_nonzero(masks) + 1, np.int64)
    _list_legal(order, masks, places)
    return places[:-1]


def _arguments(logits: Floats, order: Order, masks: Masks) -> tuple[Any, Any, Any, Any, Any]:
    scratch = np.empty(masks.shape[1], np.uint16), np.empty(masks.shape[1], np.float32)
    return np.ascontiguousarray(logits, np.float32), order, masks, *scratch


@compiled
def list_outputs(order: Any, mask: Any, legal: Any) -> int:
    """List one row's legal outputs, and count them."""
    count = 0
    for output in range(len(order)):
        legal[count] = output  # kept only if `count` moves on, which spares a branch
        count += mask[order[output]] != 0
    return count


@compiled
def _write_odds(logits: Any, legal: Any, count: int, odds: Any) -> tuple[int, float]:
    """Write the odds of the listed outputs. Gives the place of the best one, and their sum."""
    best, total = 0, 0.0
    for index in range(1, count):
        if logits[legal[index]] > logits[legal[best]]:
            best = index
    for index in range(count):
        odds[index] = np.exp(logits[legal[index]] - logits[legal[best]])
        total += odds[index]
    return best, total


@compiled
def draw(
    logits: Any, legal: Any, count: int, odds: Any, seed: int, greedy: bool
) -> tuple[int, float]:
    """Sample a place in the list of legal outputs, and give its probability. `odds` is scratch."""
    drawn, total = _write_odds(logits, legal, count, odds)
    left = total * (mix(seed, 0) / SEEDS)
    for index in range(0 if greedy else count):
        left -= odds[index]
        if left < 0:
            drawn = index
            break
    return drawn, odds[drawn] / total


@kernel("agents")
def _sample(
    logits: Any,
    order: Any,
    masks: Any,
    legal: Any,
    odds: Any,
    seeds: Any,
    greedy: bool,
    actions: Any,
    logs: Any,
) -> None:
    for row in range(len(masks)):
        count = list_outputs(order[row], masks[row], legal)
        drawn, probability = draw(logits[row], legal, count, odds, seeds[row], greedy)
        actions[row], logs[row] = order[row, legal[drawn]], np.log(probability)


@kernel("agents")
def _write_softmax(logits: Any, order: Any, masks: Any, legal: Any, odds: Any, out: Any) -> None:
    for row in range(len(masks)):
        count = list_outputs(order[row], masks[row], legal)
        total = _write_odds(logits[row], legal, count, odds)[1]
        for index in range(count):
            out[row, order[row, legal[index]]] = odds[index] / total


@kernel("agents")
def _list_legal(order: Any, masks: Any, places: Any) -> None:
    count, width = 0, masks.shape[1]
    for row in range(len(masks)):
        for output in range(width):
            places[count] = row * width + output
            count += masks[row, order[row, output]] != 0
