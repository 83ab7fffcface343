"""A view of Jack Change It in words."""

from card_envs.core.cards import SUIT_WORDS, SUITS
from card_envs.engine.game import View


def describe(view: View) -> list[str]:
    suit = "to be called" if view["calling"] else SUIT_WORDS[SUITS.index(view["suit"])]
    lines = [
        f"Top discard: {view['discards'][-1]}. Suit in force: {suit}.",
        f"Stock: {view['stock_size']}. Discards: {len(view['discards'])}. "
        f"Play goes {'up' if view['direction'] == 1 else 'down'} the seats.",
    ]
    if view["penalty"]:
        lines.append(f"Penalty: seat {view['seat']} answers it or draws {view['penalty']}.")
    return lines
