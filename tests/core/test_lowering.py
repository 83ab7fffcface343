"""A function with a body in LLVM's instructions does what its Python says, on any processor."""

import numba
import numpy as np
import pytest

from card_envs.agents.networks import simd
from card_envs.core import bits
from card_envs.core.chance import SEEDS, mix
from card_envs.core.compiler import jit
from card_envs.core.rows import clear_row, write_row

pytestmark = pytest.mark.skipif(not jit.JIT, reason="nothing is compiled")


@pytest.mark.parametrize("extensions", ["this processor's", "none"])
def test_sets_are_written_read_and_picked_from(extensions, monkeypatch):
    if extensions == "none":
        monkeypatch.setattr(bits, "has_feature", lambda context, name: False)

    def use(out, length, one, other, index):
        clear_row(out, 1)
        bits.write_bits(out, 3, length, one)
        bits.write_counts(out, 70, length, (one, other))
        write_row(out, 140, out[70 : 70 + length])
        read = bits.read_bits(out, 3, length), bits.read_bits(out, 140, length, 2)
        return read, bits.count(one), bits.lowest(one), bits.nth(one, index), mix(one, other)

    built, rng = numba.njit(use), np.random.default_rng(0)
    for length in range(1, 63):
        one, other = rng.integers(1, SEEDS, 2).tolist()
        given = length, one, other, int(rng.integers(one.bit_count()))
        ours, plain = np.full((2, 210), 7, np.int8)
        assert built(ours, *given) == use(plain, *given)
        assert ours.tolist() == plain.tolist()


def test_wide_writes_keep_to_the_bounds_that_are_checked():
    @numba.njit(boundscheck=True)
    def write(out, at):
        bits.write_bits(out, at, 20, 1)

    write(np.zeros(30, np.int8), 10)
    for at in (11, -1):
        with pytest.raises(IndexError):
            write(np.zeros(30, np.int8), at)


def test_a_layers_sums_are_those_of_numpy():
    def use(out, weights, rows, values):
        active = simd.add_rows(out, 64, weights, 128, rows, values, 3)
        return active, simd.dot(out, weights, 64, 2)

    weights = np.random.default_rng(0).integers(-9, 9, 640).astype(np.float32)  # so none is rounded
    given = weights, np.array([5, 0, 7, 1], np.uint16), np.array([1, 2, 0.5, 9], np.float32)
    ours, plain = np.ones((2, 128), np.float32)
    assert numba.njit(use)(ours, *given) == use(plain, *given)
    assert ours.tolist() == plain.tolist()
