"""`int`, `min` and `max` as instructions. Numba would compile each anew for each type."""

from collections.abc import Callable
from typing import Any

from numba import int64, types

from card_envs.core.compiler.intrinsics import lowers


def _whole(number: Any) -> Any:
    return int(number)


@lowers(_whole, lambda number: number if isinstance(number, types.Integer) else int64)
def _convert(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return context.cast(builder, args[0], signature.args[0], signature.return_type)


def _of_two(builtin: Callable[[Any, Any], Any], better: str) -> Callable[[Any, Any], Any]:
    def pick(one: Any, other: Any) -> Any:
        return builtin(one, other)

    def typer(one: Any, other: Any) -> Any:
        both = types.float64 if any(isinstance(x, types.Float) for x in (one, other)) else int64
        return both(both, both)

    @lowers(pick, typer)
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        compare = builder.icmp_signed if signature.return_type == int64 else builder.fcmp_ordered
        return builder.select(compare(better, args[1], args[0]), args[1], args[0])

    return pick


IN_PLACE_OF = {"int": _whole, "min": _of_two(min, "<"), "max": _of_two(max, ">")}
"""They take numbers only, and `min` and `max` two of them, which they widen to 64 bits."""
