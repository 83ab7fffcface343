"""Giving a plain Python function a second body, in LLVM's instructions, for compiled code."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

BYTE, INT64 = ir.IntType(8), ir.IntType(64)

Generator = Callable[[Any, Any, Any, Any], Any]
"""From Numba's context, a builder, the signature and the arguments to the result."""


def lowers(
    function: Callable[..., Any], typer: Callable[..., Any]
) -> Callable[[Generator], Generator]:
    """Register the decorated generator as the body that compiled code uses for `function`.

    `typer` has the function's parameters, and gives the signature for their types, or None.
    """

    def register(generate: Generator) -> Generator:
        type_callable(function)(lambda context: typer)
        lower_builtin(function, types.VarArg(types.Any))(generate)
        vars(function)["lowering"] = typer, generate  # for the fingerprint to follow
        return generate

    return register


def is_row(array: Any, dtype: Any) -> bool:
    """Whether a type is that of a flat array with no gaps."""
    flat = isinstance(array, types.Array) and array.ndim == 1
    return flat and array.layout == "C" and array.dtype == dtype


def stretch(context: Any, builder: Any, kind: Any, row: Any, at: Any, length: Any) -> Any:
    """A pointer to `row[at : at + length]`. Where bounds are checked, both its ends are."""
    array = context.make_array(kind)(context, builder, row)
    if context.enable_boundscheck:
        for place in (at, builder.sub(builder.add(at, length), INT64(1))):
            cgutils.do_boundscheck(context, builder, place, array.nitems)
    return builder.gep(array.data, [at])


def call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    """Call one of LLVM's intrinsics."""
    kind = ir.FunctionType(result, [each.type for each in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


def splat(builder: Any, value: Any, lanes: int) -> Any:
    """A vector with one value in every lane."""
    empty, lane = ir.VectorType(value.type, lanes)(None), ir.IntType(32)
    first = builder.insert_element(empty, value, lane(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(lane, lanes)(None))


def has_feature(context: Any, name: str) -> bool:
    """Whether the processor that is compiled for has an extension, such as `bmi2`."""
    return f"+{name}" in context.codegen().magic_tuple()[-1].split(",")
