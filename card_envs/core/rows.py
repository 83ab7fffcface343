"""Whole rows of bytes at a time. Compiled, each function is a few wide moves."""

from typing import Any

from numba import int8, int64, void
from numba.core import cgutils

from card_envs.core.compiler.intrinsics import is_row, lowers, stretch


def write_row(out: Any, at: int, row: Any) -> None:
    """Copy a row into `out`, from place `at` on."""
    out[at : at + len(row)] = row


def clear_row(out: Any, length: int) -> None:
    """Set the first `length` places to zero."""
    out[:length] = 0


def _copying(out: Any, at: Any, row: Any) -> Any:
    return void(out, int64, row) if is_row(out, int8) and is_row(row, int8) else None


@lowers(write_row, _copying)
def _write_row(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    row = context.make_array(signature.args[2])(context, builder, args[2])
    target = stretch(context, builder, signature.args[0], args[0], args[1], row.nitems)
    cgutils.raw_memcpy(builder, target, row.data, row.nitems, 1)
    return context.get_dummy_value()


@lowers(clear_row, lambda out, length: void(out, int64) if is_row(out, int8) else None)
def _clear_row(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    target = stretch(context, builder, signature.args[0], args[0], args[1].type(0), args[1])
    cgutils.memset(builder, target, args[1], 0)
    return context.get_dummy_value()
