"""Relabellings of suits or ranks that leave a game the same."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from card_envs.core.cards import RANKS, SUITS


@dataclass(frozen=True)
class Relabelling:
    """Another way to look at a game: along each axis, place i shows the old place `axes[axis][i]`.

    `words` says the same of action names: it maps a word to the old word that it stands for.
    """

    axes: Mapping[str, Sequence[int]]
    words: Mapping[str, str]


@dataclass(frozen=True)
class Symmetry:
    """A game's relabellings, and a way to choose one for each observation.

    `prefer` holds weights for some segments. The standard way to look at an observation is the
    relabelling with the highest weighted sum, so that like situations look alike.
    """

    relabellings: Sequence[Relabelling]
    prefer: Mapping[str, Sequence[float]]


def french_suits(order: Sequence[int]) -> Relabelling:
    words = {
        rank + SUITS[new]: rank + SUITS[old]
        for new, old in enumerate(order)
        for rank in ("", *RANKS)
    }
    return Relabelling({"suit": order}, words)
