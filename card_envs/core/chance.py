"""Random numbers.

A table's generator is the one number `state["seed"]`, which moves on with each draw. So at any
moment, a position and that number say all there is to say about a game's future.
"""

from typing import Any

import numpy as np
from numba import int64

from card_envs.core import streams
from card_envs.core.bits import count, nth
from card_envs.core.compiler.intrinsics import INT64, lowers
from card_envs.core.compiler.jit import compiled

# The constants of SplitMix64 (Steele, Lea and Flood, 2014), with Stafford's mixing function.
_GAMMA, _FIRST, _SECOND = 0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB
_MODULUS = 2**64
_STRIDE = _GAMMA >> 2  # odd, so a generator visits every seed before it repeats

SEEDS = 2**62  # two seeds add up without overflow


def mix(key: int, index: int) -> int:
    """Number `index` of the random stream `key`: below `SEEDS`, and fit to be a seed itself."""
    value = (int(key) + (int(index) + 1) * _GAMMA) % _MODULUS
    value = (value ^ value >> 30) * _FIRST % _MODULUS
    value = (value ^ value >> 27) * _SECOND % _MODULUS
    return (value ^ value >> 31) >> 2


def mix_many(keys: Any, indices: Any) -> Any:
    """`mix` in unsigned arithmetic: for `int64` arrays."""
    value = np.uint64(keys) + np.multiply(np.uint64(indices + 1), np.uint64(_GAMMA))
    value = (value ^ value >> np.uint64(30)) * np.uint64(_FIRST)
    value = (value ^ value >> np.uint64(27)) * np.uint64(_SECOND)
    return np.int64((value ^ value >> np.uint64(31)) >> np.uint64(2))


@lowers(mix, lambda key, index: int64(int64, int64))
def _mix(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    def folded(value: Any, shift: int) -> Any:
        return builder.xor(value, builder.lshr(value, INT64(shift)))

    value = builder.add(args[0], builder.mul(builder.add(args[1], INT64(1)), INT64(_GAMMA)))
    value = builder.mul(folded(value, 30), INT64(_FIRST))
    value = builder.mul(folded(value, 27), INT64(_SECOND))
    return builder.lshr(folded(value, 31), INT64(2))


@compiled
def scaled(number: int, limit: int) -> int:
    """Turn a number from `mix` into one from 0 to `limit - 1`."""
    # Its top 40 of 62 bits are a fraction of 1. Multiplying by that spares a division.
    return ((number >> 22) * limit) >> 40


@compiled
def reseed(state: Any, seed: int) -> None:
    """Start the state's generator, and its side stream, from a seed."""
    state["seed"] = seed
    state["picks"] = 0


@compiled
def below(state: Any, limit: int) -> int:
    """Draw a number from 0 to `limit - 1`."""
    state["seed"] = (state["seed"] + _STRIDE) & (SEEDS - 1)
    return scaled(mix(state["seed"], 0), limit)


@compiled
def one_of(state: Any, bits: int) -> int:
    """Draw a member of a set that is not empty."""
    return nth(bits, below(state, count(bits)))


@compiled
def side_number(state: Any) -> int:
    """A random number for a player's use. Taking one leaves the game's shuffles as they were."""
    state["picks"] += 1
    return mix(state["seed"], streams.RANDOM_ACTIONS + state["picks"])
