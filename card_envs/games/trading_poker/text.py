"""A view of Trading Poker in words."""

from card_envs.core.cards import SUIT_WORDS, SUITS
from card_envs.engine.game import View
from card_envs.engine.text import spaced


def suits_in_words(suits: list[str]) -> str:
    """`["H", "H", "S"]` is "2 hearts and 1 spade"."""
    counts = [(suits.count(suit), word) for suit, word in zip(SUITS, SUIT_WORDS, strict=True)]
    parts = [f"{count} {word if count > 1 else word[:-1]}" for count, word in counts if count]
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]])) or "nothing"


def describe(view: View) -> list[str]:
    lines = [
        f"Pile: {view['pile_size']}. One away: {spaced(view['one_away'], 'nobody')}. "
        f"Washed: {spaced(view['washed'], 'nobody')}.",
        f"Points: {spaced(view['points'])} (to {view['rules']['target_points']}).",
    ]
    turn, partner = view["turn"], view["partner"]
    if view["phase"] == "pile":
        lines.append(f"Seat {turn} is at the pile, with {view['aside_sizes'][0]} set aside.")
    if partner is not None:
        stage = {"terms": "so far", "answer": "proposed", "give": "agreed"}[view["phase"]]
        gives, gets = map(suits_in_words, view["terms"])
        kind = "Counter-offer" if view["countered"] else "Terms"
        lines.append(f"{kind} {stage}: seat {turn} gives {gives}, and seat {partner} gives {gets}.")
    if view["aside"]:
        lines.append(f"Set aside by seat {view['observer']}: {spaced(view['aside'])}.")
    return lines
