"""The statistics of one search: a bandit over the actions at the root, and a tree below it."""

import math
from typing import Any

import numpy as np

from card_envs.core.chance import mix
from card_envs.core.compiler.jit import compiled

Arms = Any
Tree = Any

ARM = np.dtype(
    [
        ("action", np.int64),
        ("active", np.bool_),
        ("latest", np.float64),  # its share of the win in this round
        ("lead", np.float64),  # over the default, summed over the rounds
        ("squares", np.float64),
    ],
    align=True,
)
"""An action at the root. The first arm is the default, which the playout policy would take."""

ENTRY = np.dtype([("key", np.int64), ("visits", np.float64), ("total", np.float64)])
"""A slot of a hash table that holds both information sets and the actions taken in them."""

MIN_ROUNDS = 24  # before which a standard error means little
ELIMINATION_Z = 2.5  # standard errors behind the default
WARM_UP = 32  # visits in which an information set just follows the playout policy
EXPLORATION = 2.0
HEURISTIC_PRIOR = 0.85  # the prior of the heuristic's action


@compiled
def end_round(arms: Arms, count: int) -> None:
    """Add the round's lead over the default to each active arm's sums."""
    for index in range(count):
        arm = arms[index]
        if arm["active"]:
            lead = arm["latest"] - arms[0]["latest"]
            arm["lead"] += lead
            arm["squares"] += lead * lead


@compiled
def confidence_bound(arm: Any, rounds: int, z: float) -> float:
    """An arm's mean lead over the default, plus `z` standard errors."""
    mean = arm["lead"] / rounds
    return float(mean + z * math.sqrt(max(arm["squares"] / rounds - mean**2, 0) / rounds))


@compiled
def eliminate(arms: Arms, count: int, rounds: int, spent: float) -> int:
    """Drop the arms that the default has beaten, and count the challengers that are left.

    The worst goes too while there are too many for the share of the budget that is `spent`, so that
    their number halves at even intervals.
    """
    left, last = 0, 0
    for index in range(1, count):
        arm = arms[index]
        if arm["active"] and rounds >= MIN_ROUNDS:
            arm["active"] = confidence_bound(arm, rounds, ELIMINATION_Z) >= 0
        if arm["active"]:
            left += 1
            if not last or arm["lead"] < arms[last]["lead"]:
                last = index
    if left > 1 and left > count ** (1 - spent) + 0.5:
        arms[last]["active"] = False
        left -= 1
    return left


@compiled
def best_arm(arms: Arms, count: int, rounds: int, overrule_z: float) -> int:
    """The action with the best lead less `overrule_z` standard errors, or else the default."""
    best, highest = 0, 0.0
    for index in range(1, count):
        if rounds and arms[index]["active"]:
            value = confidence_bound(arms[index], rounds, -overrule_z)
            if value > highest:
                best, highest = index, value
    return int(arms[best]["action"])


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
    """Count a visit to a key, and return its slot."""
    slot = slot_of(tree, key)
    tree[slot]["key"] = key
    tree[slot]["visits"] += 1
    return slot


@compiled
def select(tree: Tree, key: int, mask: Any, legal: int, default: int, default_prior: float) -> int:
    """The action to try in an information set, by the PUCT rule."""
    node = tree[slot_of(tree, key)]
    if node["visits"] < WARM_UP:
        return default
    best, highest = default, -1.0
    for action in range(len(mask)):
        if mask[action]:
            edge = tree[slot_of(tree, mix(key, action))]
            prior = (1 - default_prior) / legal + (default_prior if action == default else 0.0)
            mean = (edge["total"] + node["total"] / node["visits"]) / (edge["visits"] + 1)
            value = mean + EXPLORATION * prior * math.sqrt(node["visits"]) / (edge["visits"] + 1)
            if value > highest:
                best, highest = action, value
    return best
