"""Seeding the random generators that users' agents draw on."""

import random
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np

from card_envs.core.chance import mix
from card_envs.engine.decisions import Agent
from card_envs.training.evaluation.parts import is_users, parts


@contextmanager
def seeded(agents: Sequence[Agent], seed: int) -> Iterator[None]:
    """Seed the agents' own generators and the global ones, and afterwards put their states back.

    A batch of games then has luck of its own, which no earlier batch and no worker can change.
    """
    with ExitStack() as stack:
        for path, value in _candidates(agents):
            _seed(value, mix(seed, zlib.crc32(ascii(path).encode())) % 2**32, stack)
        yield


def _candidates(agents: Sequence[Agent]) -> Iterator[tuple[str, Any]]:
    """The global generators come last, so that their seeds hold even if an agent names them."""
    users = [(place, agent) for place, agent in enumerate(agents) if is_users(agent)]
    for place, agent in users:
        yield from ((f"{place}{path}", value) for path, value in parts(agent))
    if not users:
        return
    yield from (("random", random), ("numpy", np.random))
    if torch := sys.modules.get("torch"):
        devices = torch.default_generator, *torch.cuda.default_generators
        yield from ((f"torch{place}", each) for place, each in enumerate(devices))


def _seed(value: Any, seed: int, undo: ExitStack) -> None:
    """Seed `value` if it is a generator of Python, NumPy or PyTorch."""
    torch = sys.modules.get("torch")
    if isinstance(value, np.random.Generator):
        bits = value.bit_generator
        undo.callback(setattr, bits, "state", bits.state)
        bits.state = type(bits)(seed).state
    elif value is np.random or isinstance(value, np.random.RandomState):
        undo.callback(value.set_state, value.get_state())
        value.seed(seed)
    elif value is random or type(value) is random.Random:
        undo.callback(value.setstate, value.getstate())
        value.seed(seed)
    elif torch and isinstance(value, torch.Generator):
        undo.callback(value.set_state, value.get_state())
        value.manual_seed(seed)
