"""The statistics of one search: a race between the actions at the root, and a tree below it."""

import math
from typing import Any

import numpy as np

from card_envs.core.chance import mix
from card_envs.core.compiler.jit import compiled

Runners = Any
Tree = Any

RUNNER = np.dtype(
    [
        ("action", np.int64),
        ("racing", np.bool_),
        ("latest", np.float64),  # its share of the win in this round
        ("lead", np.float64),  # over the favourite, summed over the rounds
        ("squares", np.float64),
    ],
    align=True,
)
"""An action at the root. The first runner is the favourite: what the playout policy would do."""

ENTRY = np.dtype([("key", np.int64), ("visits", np.float64), ("total", np.float64)])
"""A slot of a hash table that holds both information sets and the actions taken in them."""

FEWEST_ROUNDS = 24  # before which a standard error means little
BEATEN = 2.5  # standard errors behind the favourite
WARM_UP = 32  # visits in which an information set just follows the playout policy
EXPLORATION = 2.0
FAVOURED = 0.85  # the prior of the heuristic's action


@compiled
def end_round(runners: Runners, entered: int) -> None:
    for index in range(entered):
        runner = runners[index]
        if runner["racing"]:
            lead = runner["latest"] - runners[0]["latest"]
            runner["lead"] += lead
            runner["squares"] += lead * lead


@compiled
def bound(runner: Any, rounds: int, errors: float) -> float:
    """A runner's mean lead over the favourite, plus that many standard errors."""
    mean = runner["lead"] / rounds
    return float(mean + errors * math.sqrt(max(runner["squares"] / rounds - mean**2, 0) / rounds))


@compiled
def thin_out(runners: Runners, entered: int, rounds: int, spent: float) -> int:
    """Drop the challengers that are beaten, and the last while the budget spent says that there
    are too many: their number halves at even intervals. Returns how many are left."""
    left, last = 0, 0
    for index in range(1, entered):
        runner = runners[index]
        if runner["racing"] and rounds >= FEWEST_ROUNDS and bound(runner, rounds, BEATEN) < 0:
            runner["racing"] = False
        if runner["racing"]:
            left += 1
            if not last or runner["lead"] < runners[last]["lead"]:
                last = index
    if left > 1 and left > entered ** (1 - spent) + 0.5:
        runners[last]["racing"] = False
        left -= 1
    return left


@compiled
def winner(runners: Runners, entered: int, rounds: int, caution: float) -> int:
    """The action with the best lead less `caution` standard errors, or else the favourite."""
    best, highest = 0, 0.0
    for index in range(1, entered):
        if rounds and runners[index]["racing"]:
            value = bound(runners[index], rounds, -caution)
            if value > highest:
                best, highest = index, value
    return int(runners[best]["action"])


@compiled
def key_after(key: int, observation: Any) -> int:
    """The key of the information set that an action's key and the next observation make."""
    for place in range(len(observation)):
        if observation[place]:
            key = mix(key, 128 * place + int(observation[place]))
    return key


@compiled
def slot_of(tree: Tree, key: int) -> int:
    """Where a key is, or would go. The table's size is a power of two, and it is never full."""
    slot = key & (len(tree) - 1)
    while tree[slot]["visits"] and tree[slot]["key"] != key:
        slot = (slot + 1) & (len(tree) - 1)
    return slot


@compiled
def visit(tree: Tree, key: int) -> int:
    slot = slot_of(tree, key)
    tree[slot]["key"] = key
    tree[slot]["visits"] += 1
    return slot


@compiled
def select(tree: Tree, key: int, mask: Any, legal: int, favourite: int, favoured: float) -> int:
    """The action to try in an information set, by the PUCT rule."""
    node = tree[slot_of(tree, key)]
    if node["visits"] < WARM_UP:
        return favourite
    best, highest = favourite, -1.0
    for action in range(len(mask)):
        if mask[action]:
            edge = tree[slot_of(tree, mix(key, action))]
            prior = (1 - favoured) / legal + (favoured if action == favourite else 0.0)
            mean = (edge["total"] + node["total"] / node["visits"]) / (edge["visits"] + 1)
            value = mean + EXPLORATION * prior * math.sqrt(node["visits"]) / (edge["visits"] + 1)
            if value > highest:
                best, highest = action, value
    return best
