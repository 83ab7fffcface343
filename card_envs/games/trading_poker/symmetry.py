"""All four suits are alike."""

from itertools import permutations

from card_envs.core.symmetry import Symmetry, french_suits


def symmetry() -> Symmetry:
    """The suit with my best run comes first, then the suit of which I hold more."""
    prefer = {"best_runs": (90, 60, 30, 0), "hand_suits": (3, 2, 1, 0)}
    return Symmetry([french_suits(order) for order in permutations(range(4))], prefer)
