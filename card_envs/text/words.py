"""The words that a game may supply."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

View = dict[str, Any]
"""What one seat knows, as a JSON-ready dict."""


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Words:
    """A `Game`'s optional fields for words. Without them, its actions' names have to do."""

    seat_names: Callable[[dict[str, Any]], list[str]] | None = None
    """What the seats are called, if not "Seat 0" and so on."""
    recall: Callable[[View], list[str]] | None = None
    """What `describe` leaves out of a view, such as past play, as lines for a language model."""
    narrate: Callable[[str, View, View], str] | None = None
    """What the mover did, such as "drew 2 cards", from an action and the views before and after."""
    explain: Callable[[str, View], str] | None = None
    """What a legal action would do, or "" if its name says it all."""
    question: Callable[[View], str] | None = None
    """What the seat to move is deciding, as a sentence addressed to it."""
    why_not: Callable[[str, View], str] | None = None
    """The rule that forbids an action to the seat to move, as a sentence addressed to it."""
    can_cancel: Callable[[View], bool] | None = None
    """Whether the mover's last action left a move half made, and showed it nothing new."""
    name_card: Callable[[str], str] | None = None
    """A card in words, such as "the 7 of hearts"."""
    with_cards: Callable[[str, View], str] | None = None
    """A legal action reworded to name the cards that it spends, where its name does not."""
    mid_move: Callable[[View], bool] | None = None
    """Whether a move of several actions is half made. A log waits until it is whole."""
    winning_cards: Callable[[View, View, list[list[str]]], dict[int, list[str]]] | None = None
    """What each winner shows, from the views before and after the winning action and all hands."""
    single_round: Mapping[str, int] = field(default_factory=dict)
    """The options under which a match ends with its round, so that each round has winning cards."""
    shorthand: Callable[[str, View], list[str]] | None = None
    """The actions that a typed phrase stands for, or none."""
    typing_tip: str = ""
    """A sentence that tells of those phrases."""
    rulebook: Path | None = None
    """The rules, as a page of Markdown."""
