"""Rigs, cities and hauls are alike, and the numbers can be mirrored: 1-3-5 becomes 6-4-2."""

from collections.abc import Sequence
from itertools import permutations

from card_envs.core.symmetry import Relabelling, Symmetry
from card_envs.games.truckin.cards import KINDS, SMOKEY, SUIT_WORDS


def _relabelling(suits: Sequence[int], numbers: Sequence[int]) -> Relabelling:
    kinds = [KINDS[6 * suit + number] for suit in suits for number in numbers]
    pairs = list(zip(KINDS, kinds, strict=True))
    words = {new + copy: old + copy for new, old in pairs for copy in ("", "a", "b")}
    words |= {SUIT_WORDS[new]: SUIT_WORDS[old] for new, old in enumerate(suits)}
    return Relabelling({"suit": suits, "number": numbers}, words)


def symmetry() -> Symmetry:
    """The suit of which I hold more comes first, and my numbers lean low."""
    relabellings = [
        _relabelling((*suits, SMOKEY), range(6)[::step])
        for suits in permutations(range(3))
        for step in (1, -1)
    ]
    low = [*range(5, -1, -1)] * 3 + [0] * 6
    return Symmetry(relabellings, {"hand_suits": (400, 200, 0, 0), "hand": low})
