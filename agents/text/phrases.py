"""The ways in which people and language models name moves."""

import re
import unicodedata

from card_envs.engine.names import Names
from card_envs.engine.table import Table
from card_envs.text.cards import suit_named
from card_envs.text.narration import cards_used

LONGEST_PHRASE = 200
_NUMBERS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_RANKS = {"ace": "a", "jack": "j", "queen": "q", "king": "k"}
_RANKS |= {word: str(number) for number, word in enumerate(_NUMBERS, 2)}


def normalized(phrase: str) -> str:
    """A phrase in lower case, with single spaces, and without quotes or a full stop around it."""
    return " ".join(unicodedata.normalize("NFKC", phrase).lower().split()).strip("\"'`.“”‘’ ")  # noqa: RUF001


def actions_named(table: Table, typed: str) -> list[int]:
    """The actions, legal or not, that the whole of a `normalized` phrase stands for.

    It is a name, a name without its verb, a verb with several cards, or a phrase of the game's own.
    """
    game = table.definition
    if (exact := game.action_names.find(typed)) is not None:
        return [exact]
    if game.shorthand and (names := game.shorthand(typed, table.view())):
        return [game.action_number(name) for name in names]
    words = card_words(typed)
    legal = [game.actions[action] for action in table.legal_actions()]
    verbs = dict.fromkeys(name.split()[0] for name in (*legal, *game.actions))
    if words and words[0] in verbs:
        if not words[1:]:  # a verb alone will do where it leaves no choice
            fitting = [name for name in legal if name.split()[0] == words[0]]
            return [game.action_number(fitting[0])] if len(fitting) == 1 else []
        return _with_verb(table, words[0], words[1:])
    return next(filter(None, (_with_verb(table, verb, words) for verb in verbs)), [])


def card_words(typed: str) -> list[str]:
    """The words of a line, with "the queen of hearts" as "qh"."""
    words: list[str] = []
    for word in re.split(r"[\s,]+", typed):
        if words[-1:] == ["of"] and words[1:] and (suit := suit_named(word)):
            words[-2:] = [words[-2] + suit.lower()]
        elif word not in ("", "the", "and"):
            words.append(word)
    return [re.sub(f"^({'|'.join(_RANKS)})", lambda rank: _RANKS[rank[0]], word) for word in words]


def _with_verb(table: Table, verb: str, words: list[str]) -> list[int]:
    """One action with all these words, in any order, or else one action for each word."""
    for number, name in enumerate(table.action_names):
        if sorted(name.lower().replace("+", " ").split()) == sorted([verb, *words]):
            return [number]
    found = [_with_card(table, verb, word) for word in words]
    return [] if None in found else [action for action in found if action is not None]


def _with_card(table: Table, verb: str, word: str) -> int | None:
    """The action for one word. A whole card will do where actions name less, as `7H` for `7`."""
    action = table.definition.action_names.find(f"{verb} {word}")
    hand = table.view()["hand"]
    if action is not None or (held := Names("card", hand).find(word)) is None:
        return action
    for number, name in enumerate(table.action_names):
        if name.split()[:-1] == [verb] and cards_used(name, [hand[held]]):
            return number
    return None
