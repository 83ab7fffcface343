"""The ranks form a circle that can be turned, and mirrored if up and down change places."""

from card_envs.core.cards import RANKS, SUITS
from card_envs.core.symmetry import Relabelling, Symmetry


def _seen_from(top: int, step: int) -> Relabelling:
    order = [(top + step * rank) % 13 for rank in range(13)]
    suits = "", *SUITS
    words = {RANKS[new] + s: RANKS[old] + s for new, old in enumerate(order) for s in suits}
    return Relabelling({"rank": order, "direction": (0, 1)[::step]}, words)


def symmetry() -> Symmetry:
    """The flow always shows an ace, and goes up."""
    relabellings = [_seen_from(top, step) for top in range(13) for step in (1, -1)]
    return Symmetry(relabellings, {"top": (1, *[0] * 12), "direction": (1, 0)})
