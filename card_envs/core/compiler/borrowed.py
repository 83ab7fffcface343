"""Arrays that compiled code gets other than as arguments: on its stack, or from an address."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numba import int64, types
from numba.core import cgutils
from numba.np.arrayobj import populate_array
from numpy.typing import NDArray

from card_envs.core.compiler.intrinsics import INT64, lowers


def on_stack(dtype: Any, length: int) -> Callable[[], Any]:
    """A function that gives an array which lasts until its caller returns. `dtype` is Numba's."""

    def scratch() -> Any:
        return np.empty(length, dtype.name)

    @lowers(scratch, lambda: dtype[::1]())
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        item, array = context.get_data_type(dtype), context.make_array(dtype[::1])(context, builder)
        data, size = cgutils.alloca_once(builder, item, length), INT64(context.get_abi_sizeof(item))
        data.align = 64
        populate_array(array, data, [INT64(length)], [size], size, meminfo=None)
        return array._getvalue()  # noqa: SLF001 (Numba's documented way)

    return scratch


def directory(arrays: Sequence[NDArray[Any]]) -> NDArray[np.int64]:
    """Where some arrays are, and their shapes. It is valid for as long as they are kept."""
    return np.array([word for each in arrays for word in (each.ctypes.data, *each.shape)], np.int64)


def directory_reader(fields: Any, *kinds: Any) -> Callable[[int], Any]:
    """A function from the address of a `directory` to its arrays, as the named tuple `fields`."""
    whole = types.NamedTuple(kinds, fields)

    def read(address: int) -> Any:
        raise NotImplementedError("Only compiled code can read from an address.")

    @lowers(read, lambda address: whole(int64))
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        start, arrays = builder.inttoptr(args[0], INT64.as_pointer()), []
        places = range(sum(1 + kind.ndim for kind in kinds))
        words = (builder.load(builder.gep(start, [INT64(place)])) for place in places)
        for kind in kinds:
            item, array = (
                context.get_data_type(kind.dtype),
                context.make_array(kind)(context, builder),
            )
            data = builder.inttoptr(next(words), item.as_pointer())
            shape = [next(words) for _ in range(kind.ndim)]
            strides = [INT64(context.get_abi_sizeof(item))]
            for length in reversed(shape[1:]):
                strides.insert(0, builder.mul(strides[0], length))
            populate_array(array, data, shape, strides, strides[-1], meminfo=None)
            arrays.append(array._getvalue())  # noqa: SLF001
        return context.make_tuple(builder, whole, arrays)

    return read
