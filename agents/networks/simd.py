"""A layer's arithmetic, for 64 units at a time. Compiled, their sums never leave the registers."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import float32, int64, uint64
from numba.core import cgutils

from card_envs.core.compiler.intrinsics import INT64, call, lowers, splat, stretch

LANES = 64
_FLOAT = ir.FloatType()
_FLOATS = ir.VectorType(_FLOAT, LANES)


def add_rows(
    out: Any, at: int, weights: Any, start: int, rows: Any, values: Any, count: int
) -> int:
    """Weigh `count` rows of `LANES` weights from `start` on, and write the ReLU of their sum.

    Returns the set of lanes that are above 0.
    """
    total = values[:count] @ weights[start:].reshape(-1, LANES)[rows[:count]]
    out[at : at + LANES] = np.maximum(total, 0)
    return sum(1 << lane for lane in range(LANES) if total[lane] > 0)


def dot(values: Any, weights: Any, start: int, blocks: int) -> float:
    """The inner product of so many blocks of `LANES` values, and the weights from `start` on."""
    return float(values[: blocks * LANES] @ weights[start : start + blocks * LANES])


def _vector(context: Any, builder: Any, kind: Any, array: Any, at: Any) -> Any:
    return builder.bitcast(
        stretch(context, builder, kind, array, at, INT64(LANES)), _FLOATS.as_pointer()
    )


def _add_product(builder: Any, total: Any, left: Any, right: Any) -> None:
    name = f"llvm.fmuladd.v{LANES}f32"
    builder.store(call(builder, name, _FLOATS, left, right, builder.load(total)), total)


@lowers(
    add_rows,
    lambda out, at, weights, start, rows, values, count: uint64(
        out, int64, weights, int64, rows, values, int64
    ),
)
def _add_rows(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    (out, at, weights, start, _, _, count), kinds = args, signature.args
    total = cgutils.alloca_once_value(builder, _FLOATS(None))
    with cgutils.for_range(builder, count) as loop:
        row, value = (
            builder.load(stretch(context, builder, kinds[each], args[each], loop.index, INT64(1)))
            for each in (4, 5)
        )
        place = builder.add(start, builder.mul(builder.zext(row, INT64), INT64(LANES)))
        lanes = builder.load(_vector(context, builder, kinds[2], weights, place), align=4)
        _add_product(builder, total, lanes, splat(builder, value, LANES))
    positive = builder.fcmp_ordered(">", builder.load(total), _FLOATS(None))
    kept = builder.select(positive, builder.load(total), _FLOATS(None))
    builder.store(kept, _vector(context, builder, kinds[0], out, at), align=4)
    return builder.bitcast(positive, INT64)


@lowers(dot, lambda values, weights, start, blocks: float32(values, weights, int64, int64))
def _dot(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    (values, weights, start, blocks), kinds = args, signature.args
    total = cgutils.alloca_once_value(builder, _FLOATS(None))
    with cgutils.for_range(builder, blocks) as loop:
        at = builder.mul(loop.index, INT64(LANES))
        left = _vector(context, builder, kinds[0], values, at)
        right = _vector(context, builder, kinds[1], weights, builder.add(start, at))
        _add_product(builder, total, builder.load(left, align=4), builder.load(right, align=4))
    lanes = builder.load(total)
    while (half := lanes.type.count // 2) > 0:  # in a fixed order, whatever the processor
        places = (ir.VectorType(ir.IntType(32), half)([*range(at, at + half)]) for at in (0, half))
        lanes = builder.fadd(*(builder.shuffle_vector(lanes, lanes, each) for each in places))
    return builder.extract_element(lanes, INT64(0))
