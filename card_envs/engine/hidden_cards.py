"""Dealing the cards that a position gives as "?", so that they fit what every seat knows.

The cards are shuffled and dealt. While some place misfits, one of its dealt cards is swapped with
another, and the swap is undone if it makes things worse: the min-conflicts heuristic.
"""

from collections.abc import Callable, Sequence
from itertools import count

from card_envs.core.chance import mix

HIDDEN = -1
"""Stands for a card until it is dealt."""

Misfits = Callable[[], Sequence[int]]
"""How far each place, from the first on, is from fitting the public facts. 0 is a fit."""

_MOST_SWAPS = 10_000
_NOISE = 100  # one worsening swap in this many is kept, to get out of dead ends


class Dealer:
    """Shuffles and deals for one position, from one seed."""

    def __init__(self, seed: int) -> None:
        self._numbers = (mix(seed, index) for index in count())

    def shuffled(self, cards: Sequence[int]) -> list[int]:
        """The cards in a random order."""
        return sorted(cards, key=lambda _: next(self._numbers))

    def deal(self, left: list[int], places: Sequence[list[int]], misfits: Misfits) -> None:
        """Move cards from `left` to each `HIDDEN` of the places, in the best fit that is found."""
        gaps = [
            [(place, at) for at, card in enumerate(place) if card == HIDDEN] for place in places
        ]
        left[:] = self.shuffled(left)
        slots = [slot for some in gaps for slot in some]
        for place, at in slots:
            place[at] = left.pop()
        slots += [(left, at) for at in range(len(left))]

        faults = misfits()
        least, best = sum(faults), [place[at] for place, at in slots]
        for _ in range(_MOST_SWAPS):
            pairs = zip(gaps, faults, strict=False)
            suspects = [slot for some, fault in pairs if fault for slot in some]
            if not suspects:
                break
            (one, here), (other, there) = self._one_of(suspects), self._one_of(slots)
            one[here], other[there] = other[there], one[here]
            after = misfits()
            if sum(after) <= sum(faults) or not next(self._numbers) % _NOISE:
                faults = after
            else:
                one[here], other[there] = other[there], one[here]
            if sum(faults) < least:
                least, best = sum(faults), [place[at] for place, at in slots]
        for (place, at), card in zip(slots, best, strict=True):
            place[at] = card

    def _one_of(self, slots: Sequence[tuple[list[int], int]]) -> tuple[list[int], int]:
        return slots[next(self._numbers) % len(slots)]
