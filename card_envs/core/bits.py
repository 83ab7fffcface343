"""Sets of cards, ranks, seats or actions, held as the bits of one non-negative integer.

A few functions stand twice: as plain Python, which says what they mean and runs with compilation
off, and as the machine instructions that do the same.
"""

from typing import Any

from llvmlite import ir
from numba import int8, int64, types, void
from numba.core import cgutils

from card_envs.core.compiler.intrinsics import (
    BYTE,
    INT64,
    call,
    has_feature,
    is_row,
    lowers,
    splat,
    stretch,
)
from card_envs.core.compiler.jit import compiled

_FLAGS, _OCTETS = ir.VectorType(ir.IntType(1), 64), ir.VectorType(BYTE, 64)
_MASKED_BYTES, _UNALIGNED = "avx512bw", ir.IntType(32)(1)

_BELOW_SIGN = 2**63 - 1


@compiled
def unsigned(number: int) -> int:
    """A number that is not negative, in a form from which the compiler can tell.

    As an index, it spares the steps for counting from the end. Unlike `np.uint64`, it stays whole
    in arithmetic with signed numbers.
    """
    return int(number) & _BELOW_SIGN


@compiled
def has(bits: int, member: int) -> bool:
    """Whether a set holds a number."""
    return bool((bits >> member) & 1)


@compiled
def first(count: int) -> int:
    """The set of 0 to `count - 1`."""
    return (1 << count) - 1


def count(bits: int) -> int:
    """How many members a set has."""
    return int(bits).bit_count()


def lowest(bits: int) -> int:
    """The lowest member of a set that is not empty."""
    # Negating flips every bit above the lowest that is set, so only that one is in both.
    return (int(bits) & -int(bits)).bit_length() - 1


def nth(bits: int, index: int) -> int:
    """The member that has `index` members below it."""
    for _ in range(index):
        bits &= bits - 1  # subtracting borrows from the lowest member, so this drops it
    return lowest(bits)


def members(bits: int) -> list[int]:
    """The members in order. For Python only."""
    bits = int(bits)
    return [member for member in range(bits.bit_length()) if bits >> member & 1]


def write_bits(out: Any, at: int, length: int, bits: int) -> None:
    """Write a set of numbers below `length` as that many zeros and ones."""
    write_counts(out, at, length, (bits,))


def write_counts(out: Any, at: int, length: int, sets: tuple[int, ...]) -> None:
    """Write, for each number below `length`, how many of the sets hold it."""
    for member in range(length):
        out[at + member] = sum(int(bits) >> member & 1 for bits in sets)


def read_bits(observation: Any, at: int, length: int, least: int = 1) -> int:
    """The set of places in a stretch of an observation that hold at least that much."""
    return sum(1 << place for place in range(length) if observation[at + place] >= least)


@lowers(count, lambda bits: int64(int64))
def _count(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.ctpop(args[0])


@lowers(lowest, lambda bits: int64(int64))
def _lowest(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.cttz(args[0], cgutils.false_bit)


@lowers(nth, lambda bits, index: int64(int64, int64))
def _nth(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """`nth` by bit deposit, which moves bit `index` to that member with no loop to mispredict."""
    if not has_feature(context, "bmi2"):
        return context.compile_internal(builder, nth, signature, args)
    member = call(builder, "llvm.x86.bmi.pdep.64", INT64, builder.shl(INT64(1), args[1]), args[0])
    return builder.cttz(member, cgutils.false_bit)


def _writing(out: Any, sets: Any) -> Any:
    return void(out, int64, int64, sets) if is_row(out, int8) else None


@lowers(write_bits, lambda out, at, length, bits: _writing(out, int64))
@lowers(write_counts, lambda out, at, length, sets: _writing(out, types.UniTuple(int64, len(sets))))
def _write(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """`write_counts` on vectors: read as a vector of flags, each bit widens to a byte."""
    out, at, length, sets = args
    total = _OCTETS(None)
    for bits in [sets] if sets.type == INT64 else cgutils.unpack_tuple(builder, sets):
        total = builder.add(total, builder.zext(builder.bitcast(bits, _FLAGS), _OCTETS))
    target = stretch(context, builder, signature.args[0], out, at, length)
    if has_feature(context, _MASKED_BYTES):
        name, chosen = "llvm.masked.store.v64i8.p0", _first_lanes(builder, length)
        call(builder, name, ir.VoidType(), total, _as_lanes(builder, target), _UNALIGNED, chosen)
    else:
        _copy_lanes(builder, target, cgutils.alloca_once_value(builder, total), length)
    return context.get_dummy_value()


def _reading(observation: Any, at: Any, length: Any, least: Any = None) -> Any:
    given = (int64, int64) if least is None else (int64, int64, int8)
    return int64(observation, *given) if is_row(observation, int8) else None


@lowers(read_bits, _reading)
def _read(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    observation, at, length, least = (*args, BYTE(1))[:4]
    source = stretch(context, builder, signature.args[0], observation, at, length)
    chosen = _first_lanes(builder, length)
    if has_feature(context, _MASKED_BYTES):
        name, source = "llvm.masked.load.v64i8.p0", _as_lanes(builder, source)
        lanes = call(builder, name, _OCTETS, source, _UNALIGNED, chosen, _OCTETS(None))
    else:
        buffer = cgutils.alloca_once_value(builder, _OCTETS(None))
        _copy_lanes(builder, buffer, source, length)
        lanes = builder.load(buffer)
    enough = builder.icmp_signed(">=", lanes, splat(builder, least, _OCTETS.count))
    return builder.bitcast(builder.and_(enough, chosen), INT64)


def _as_lanes(builder: Any, pointer: Any) -> Any:
    """Cast a pointer to one to a vector, as a masked move needs where pointers are typed."""
    return builder.bitcast(pointer, _OCTETS.as_pointer())


def _within_word(builder: Any, length: Any) -> Any:
    most = call(builder, "llvm.smin.i64", INT64, length, INT64(_OCTETS.count))
    return call(builder, "llvm.smax.i64", INT64, most, INT64(0))


def _first_lanes(builder: Any, length: Any) -> Any:
    lanes = splat(builder, builder.trunc(_within_word(builder, length), BYTE), _OCTETS.count)
    return builder.icmp_signed("<", _OCTETS([*range(_OCTETS.count)]), lanes)


def _copy_lanes(builder: Any, target: Any, source: Any, length: Any) -> None:
    """Copy some lanes. Where the length is a constant, LLVM moves them without the buffer."""
    cgutils.raw_memcpy(builder, target, source, _within_word(builder, length), 1)
