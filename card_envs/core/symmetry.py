"""Relabellings of suits or ranks that leave a game the same."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from card_envs.core.cards import RANKS, SUITS


@dataclass(frozen=True)
class Relabelling:
    """Another way to look at a game, with its suits or ranks in another order."""

    axes: Mapping[str, Sequence[int]]
    """For each axis that changes: place i shows the old place `axes[axis][i]`."""
    words: Mapping[str, str]
    """For each card and each word of an action that changes: the old one that it stands for."""


@dataclass(frozen=True)
class Symmetry:
    """A game's relabellings, and a way to choose one for each observation."""

    relabellings: Sequence[Relabelling]
    """Every relabelling that leaves the game the same, the identity included."""
    prefer: Mapping[str, Sequence[float]]
    """Weights for some segments. A network sees the relabelling with the highest weighted sum."""


def french_suits(order: Sequence[int]) -> Relabelling:
    """The relabelling that puts the French suits in this order."""
    words = {
        rank + SUITS[new]: rank + SUITS[old]
        for new, old in enumerate(order)
        for rank in ("", *RANKS)
    }
    return Relabelling({"suit": order}, words)
