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
    logits = np.ascontiguousarray(logits, np.float32)
    legal, odds = np.empty(masks.shape[1], np.uint16), np.empty(masks.shape[1], np.float32)
    _sample(logits, order, masks, legal, odds, seeds, greedy, actions, logs)
    return actions, logs


def probabilities(logits: Floats, order: Order, masks: Masks) -> Floats:
    """The softmax over the legal actions, in the game's order."""
    odds = np.empty(masks.shape, np.float32)
    np.put_along_axis(odds, order, logits, axis=1)
    odds = np.where(masks, odds, -np.inf)
    odds = np.exp(odds - odds.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def legal_outputs(order: Order, masks: Masks) -> NDArray[np.int64]:
    """The places of the legal actions among the flattened outputs, ascending."""
    places = np.empty(np.count_nonzero(masks) + 1, np.int64)
    _list_legal(order, masks, places)
    return places[:-1]


@compiled
def list_outputs(order: Any, mask: Any, legal: Any) -> int:
    """List one row's legal outputs, and count them."""
    count = 0
    for output in range(len(order)):
        legal[count] = output  # kept only if `count` moves on, which spares a branch
        count += mask[order[output]] != 0
    return count


@compiled
def draw(
    logits: Any, legal: Any, count: int, odds: Any, seed: int, greedy: bool
) -> tuple[int, float]:
    """Sample a place in the list of legal outputs, and give its probability. `odds` is scratch."""
    drawn, total = 0, 0.0
    for index in range(1, count):
        if logits[legal[index]] > logits[legal[drawn]]:
            drawn = index
    for index in range(count):
        odds[index] = np.exp(logits[legal[index]] - logits[legal[drawn]])
        total += odds[index]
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
        drawn, chance = draw(logits[row], legal, count, odds, seeds[row], greedy)
        actions[row], logs[row] = order[row, legal[drawn]], np.log(chance)


@kernel("agents")
def _list_legal(order: Any, masks: Any, places: Any) -> None:
    count, width = 0, masks.shape[1]
    for row in range(len(masks)):
        for output in range(width):
            places[count] = row * width + output
            count += masks[row, order[row, output]] != 0
