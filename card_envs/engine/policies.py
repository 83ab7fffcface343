"""Agents that a kernel can ask without going back to Python.

A policy is a kernel too, and is called by its address. So a game's rules, its heuristic and the
networks are each compiled once, in whatever company they play.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from numba import int8, int64

from card_envs.core.compiler.intrinsics import INT64, lowers
from card_envs.core.compiler.jit import JIT

FAILED = -1
_CHOOSE = int64(int8[::1], int8[::1], int64, int64)


class CompiledPolicy(NamedTuple):
    """An agent as machine code. `compiled_policy(games)` returns one if it can do without `act`."""

    code: int
    """The address of a kernel `choose(observation, mask, seed, data)`."""
    data: int = 0
    """An address for that kernel's own use."""
    owner: object = None
    """What keeps that address valid."""


UNIFORM = CompiledPolicy(0)
"""Any legal action, for which no observation is written."""


@cache
def address_of(choose: Any) -> int:
    """Compile a kernel `choose`, and return the address of its machine code."""
    choose.compile(_CHOOSE.args)
    built = choose.overloads[_CHOOSE.args]
    assert built.signature == _CHOOSE
    return int(built.library.get_pointer_to_function(built.fndesc.llvm_func_name))


def policies_of(agents: Sequence[object], games: object) -> list[CompiledPolicy] | None:
    """Each agent's policy, or None unless all of them have one.

    A subclass or a wrapper has none, since its `act` may do anything.
    """
    methods = [vars(type(agent)).get("compiled_policy") for agent in agents]
    if not (JIT and all(methods)) or any("act" in vars(agent) for agent in agents):
        return None
    found = [method(agent, games) for method, agent in zip(methods, agents, strict=True) if method]
    return None if None in found else found


def consult(code: int, observation: Any, mask: Any, seed: int, data: int) -> int:
    """A policy's action, or `FAILED` if it raised."""
    raise NotImplementedError("Only compiled code can call an address.")


@lowers(consult, lambda code, observation, mask, seed, data: int64(int64, *_CHOOSE.args))
def _consult(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    convention = context.call_conv
    kind = convention.get_function_type(int64, _CHOOSE.args)
    callee = builder.inttoptr(args[0], kind.as_pointer())
    status, action = convention.call_function(builder, callee, int64, _CHOOSE.args, args[1:])
    return builder.select(status.is_error, INT64(FAILED), action)
