"""Asking the processor for memory before it is needed.

A large batch does not fit in the caches, and a table's step touches its state in no fixed order,
which the processor can't foresee.
"""

from typing import Any

from llvmlite import ir
from numba import int64, void
from numba.core import cgutils

from card_envs.core.compiler.intrinsics import BYTE, INT64, call, lowers

_LINE = 64


def prefetch(array: Any, row: int, length: int) -> None:
    """Hint that the first `length` bytes of a row are next. A row past the end does no harm."""


@lowers(prefetch, lambda array, row, length: void(array, int64, int64))
def _prefetch(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    stride = builder.extract_value(array.strides, 0)
    start = builder.gep(
        builder.bitcast(array.data, BYTE.as_pointer()), [builder.mul(args[1], stride)]
    )
    read, keep, data = (ir.IntType(32)(value) for value in (0, 3, 1))
    with cgutils.for_range_slice(builder, INT64(0), args[2], INT64(_LINE)) as (offset, _):
        line = builder.gep(start, [offset])
        call(builder, "llvm.prefetch.p0", ir.VoidType(), line, read, keep, data)
    return context.get_dummy_value()
