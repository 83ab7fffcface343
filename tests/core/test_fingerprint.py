"""A kernel's hash changes with all that it inlines, wherever that comes from."""

import sys
from types import ModuleType

import pytest

from card_envs.core.compiler.fingerprint import Fingerprint
from tests.processes import output

PREAMBLE = """
import collections, enum, numba, numpy as np
from card_envs.authoring import compiled
from card_envs.core.compiler.intrinsics import INT64, lowers
"""
LOWERED = """
def x(): pass
@lowers(x, lambda: numba.int64())
def generate(*_): return INT64(?)
"""
LIBRARIES = {
    "constant": "x = ?",
    "array": "x = np.zeros(5000); x[2500] = ?",
    "array's type": "x = np.zeros(0, 'i?')",
    "tuple": "x = (0, (np.full(1, ?),))",
    "field's name": "x = collections.namedtuple('At', 'field?')(0)",
    "enum": "class x(enum.IntEnum): MEMBER = ?",
    "helper": "@compiled\ndef x(): return ?",
    "helper's default": "@compiled\ndef x(number=?): return number",
    "helper's constant": "N = ?\n@compiled\ndef x(): return N",
    "inner function's constant": "N = ?\ndef x(): return (lambda: N)()",
    "closure": "x = (lambda number: lambda: number)(?)",
    "recursion": "def x(): return y()\ndef y(): return x() + ?",
    "Numba's own decorator": "@numba.njit\ndef x(): return ?",
    "machine instructions": LOWERED,
}
KERNELS = "from far import x\ndef kernel(): return x", "import far\ndef kernel(): return far.x"


def digest(monkeypatch, library, kernel):
    far, near = ModuleType("far"), {}
    monkeypatch.setitem(sys.modules, "far", far)
    exec(PREAMBLE + library, vars(far))
    exec(kernel, near)
    return Fingerprint(near["kernel"]).digest


@pytest.mark.parametrize("kernel", KERNELS, ids=["by name", "by module"])
@pytest.mark.parametrize("kind", LIBRARIES)
def test_a_change_in_another_module_changes_the_hash(kind, kernel, monkeypatch):
    one, same, other = (digest(monkeypatch, LIBRARIES[kind].replace("?", n), kernel) for n in "112")
    assert one == same != other


def test_another_process_finds_the_same_hash():
    code = """
from card_envs.core.compiler.fingerprint import Fingerprint
from card_envs.engine.kernels import agents, stepping
from card_envs.engine.registry import find_game
for game in "jack_change_it", "traffic", "truckin", "trading_poker":
    parts = find_game(game).kernels.game
    print(Fingerprint(stepping.step(parts), agents.autoplay(parts), parts.resample).digest)
"""
    one, other = (output(code, PYTHONHASHSEED=seed).split() for seed in (1, 2))
    assert one == other
    assert len(set(one)) == 4
