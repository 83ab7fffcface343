"""Moves in words, each as one seat may see it."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from card_envs.text.plain import printable
from card_envs.text.words import View, Words


def seat_names(game: Words, view: View) -> list[str]:
    """What each seat is called."""
    if game.seat_names:
        return [printable(name) for name in game.seat_names(view["rules"])]
    return [f"Seat {seat}" for seat in range(len(view["hand_sizes"]))]


def move_in_words(game: Words, name: str, before: View, after: View) -> str:
    """A sentence for a move, from one seat's views before and after it."""
    deed = game.narrate(name, before, after) if game.narrate else f'chose "{name}"'
    return printable(f"{seat_names(game, before)[before['seat']]} {deed}.")


def ending(game: Words, view: View) -> str:
    """How the game ended, or "" while it goes on."""
    winners = [seat_names(game, view)[seat] for seat in view["winners"]]
    if winners:
        return f"{' and '.join(winners)} {'share the win' if winners[1:] else 'wins'}."
    return "The game reached its step limit with no winner." if view["done"] else ""


def verdict(game: Words, view: View) -> str:
    """How the game ended, told to the person whose view it is."""
    if view["observer"] not in view["winners"]:
        return ending(game, view)
    others = [seat_names(game, view)[seat] for seat in view["winners"] if seat != view["observer"]]
    return f"You share the win with {' and '.join(others)}." if others else "You win!"


def question(game: Words, view: View) -> str:
    """What the seat to move is deciding."""
    return printable(game.question(view)) if game.question else "Choose a move."


def why_not(game: Words, action: str, view: View) -> str:
    """The rule that forbids an action, or "" if the game gives none."""
    return printable(game.why_not(action, view)) if game.why_not else ""


def card_name(game: Words, card: str) -> str:
    """A card in words."""
    return printable(game.name_card(card) if game.name_card else card)


def new_in_hand(game: Words, cards: Iterable[str]) -> str:
    """A sentence that names the cards that a person has gained."""
    return f"New in your hand: {', '.join(card_name(game, card) for card in cards)}."


def won_with(game: Words, view: View, seat: int, cards: Iterable[str]) -> str:
    """A sentence that names a seat's winning cards."""
    named = ", ".join(card_name(game, card) for card in cards)
    return f"{seat_names(game, view)[seat]} won with {named}."


def by_lot(cards: Iterable[str]) -> str:
    """A warning that an action takes any one of these cards, or "" if they all look the same."""
    names = list(dict.fromkeys(cards))
    return f"{' or '.join(names)}, by lot: they play alike" if names[1:] else ""


def meaning(game: Words, action: str, view: View) -> str:
    """What a legal action would do, or "" if its name says it all."""
    return printable(game.explain(action, view)) if game.explain else ""


def cards_spent(game: Words, action: str, view: View) -> list[str]:
    """The cards in the viewer's hand that a legal action may take."""
    return cards_used(game.with_cards(action, view) if game.with_cards else action, view["hand"])


def cards_used(action: str, hand: list[str]) -> list[str]:
    """The cards that an action names, whole (`7H`) or by how they begin (`7`, `C1`)."""
    words = tuple(re.split(r" |(?<=\w)\+", action)[1:])
    return [card for card in hand if any(_stands_for(word, card) for word in words)]


def _stands_for(word: str, card: str) -> bool:
    return card.startswith(word) and not card[len(word) :][:1].isdigit()


def rules_page(title: str, summary: str, rulebook: Path | None, changed: Mapping[str, str]) -> str:
    """The rules as Markdown, with each option that this table has changed, and its meaning."""
    page = rulebook.read_text(encoding="utf-8") if rulebook else f"# {title}\n\n{summary}\n"
    if changed:
        page += "\nThis table has changed these options:\n\n"
    return page + "".join(f"- `{option}` ({meaning})\n" for option, meaning in changed.items())
