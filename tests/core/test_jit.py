"""Compiled code means what it means in Numba, in this package and outside it."""

import numpy as np

from card_envs.core import bits, piles
from card_envs.core.compiler.jit import compiled, kernel


def test_the_packages_own_functions_count_from_the_end():
    @kernel("test")
    def take(pile, back):
        return piles.take(pile, -back)

    memory = np.array([90, 91, 92, 4, 10, 11, 12, 13], np.int8)
    assert take(memory[3:], 3) == 11
    assert memory.tolist() == [90, 91, 92, 3, 10, 13, 12, 11]


@compiled
def from_the_end(row, back):
    print(row[-back])
    return max(row[-back], 0, bits.first(2))


def test_a_game_from_elsewhere_may_use_all_of_numba(capsys):
    @kernel("test")
    def last(row):
        return from_the_end(row, 1)

    assert last(np.array([5, 6, 7])[1:]) == 7
    assert capsys.readouterr().out == "7\n"
