"""Reading the values of a position, with errors that say which key is wrong and why."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from card_envs.core.cards import CARDS, RANKS, SUITS
from card_envs.engine.checks import flag, shown, unknown, whole_number
from card_envs.engine.hidden_cards import HIDDEN, Dealer, Misfits
from card_envs.engine.names import Names

CARD_NAMES = Names("card", CARDS)
RANK_NAMES = Names("rank", RANKS)
SUIT_NAMES = Names("suit", SUITS)

_QUESTION_MARKS = Names("hidden card", ("?", "??"))
_LONGEST_LIST = 1000


def require(condition: object, cause: str) -> None:
    """Refuse the position unless the condition holds."""
    if not condition:
        raise ValueError(cause)


def as_bits(numbers: Iterable[int]) -> int:
    """Some numbers as a set of bits."""
    return sum(1 << number for number in set(numbers))


def as_list(what: str, value: object, length: int | None = None) -> list[Any]:
    """The value as a list, which must have `length` entries if that is given."""
    if not isinstance(value, list | tuple):
        raise ValueError(f"{what} must be a list, not {shown(value)}.")
    require(len(value) <= _LONGEST_LIST, f"{what} has more than {_LONGEST_LIST} entries.")
    if length is not None:
        require(len(value) == length, f"{what} must have {length} entries, not {len(value)}.")
    return list(value)


def numbered(what: str, value: object, names: Names, hidden: bool = False) -> list[int]:
    """The numbers of a list of names. With `hidden`, a "?" is allowed, and gives `HIDDEN`."""

    def number(item: object) -> int:
        if _QUESTION_MARKS.find(item) is not None:
            require(hidden, f'"?" is for hidden cards only. Name the {names.kind}.')
            return HIDDEN
        is_rank = type(item) is int and 0 <= item < 100
        return names.number(str(item) if is_rank else item)

    items = as_list(what, value)
    try:
        return [number(item) for item in items]
    except ValueError as error:
        raise ValueError(f"In {what}: {error}") from None


def left_over(deck: Iterable[int], names: Sequence[str], *places: Iterable[int]) -> list[int]:
    """The cards of the deck that lie in none of the places. A card too many is refused."""
    owned = Counter(deck)
    placed = Counter(card for place in places for card in place if card != HIDDEN)
    for card, times in placed.items():
        require(owned[card], f"{names[card]} is not in the deck under these rules.")
        require(
            times <= owned[card],
            f"{names[card]} appears {times} times, but the deck has only {owned[card]}.",
        )
    return list((owned - placed).elements())


class PositionReader:
    """Reads and checks the keys of one position. A key that no one asks for is refused."""

    def __init__(self, position: Mapping[str, Any], players: int, seed: int = 0) -> None:
        self._position, self.players, self.dealer = position, players, Dealer(seed)
        self._asked = ["game", "version", "rules"]
        self._lists: dict[str, list[int]] = {}

    def get(self, key: str, default: Any = None) -> Any:
        """A key's value, unchecked, or the default if it is missing or null."""
        self._asked.append(key)
        value = self._position.get(key)
        return default if value is None else value

    def flag(self, key: str) -> bool:
        """True or false. A missing key is false."""
        return flag(key, self.get(key, False))

    def number(self, key: str, default: int, low: int, high: int) -> int:
        """A whole number from `low` to `high`."""
        return whole_number(key, self.get(key, default), low, high)

    def seat(self, key: str, default: int) -> int:
        """One of the table's seats."""
        return self.number(key, default, 0, self.players - 1)

    def seats(self, key: str) -> int:
        """A list of seats, as a set."""
        seats = as_list(key, self.get(key, []))
        return as_bits(whole_number(f"a seat in {key}", s, 0, self.players - 1) for s in seats)

    def name(self, key: str, names: Names, default: int) -> int:
        """The number of one of `names`."""
        return numbered(key, [self.get(key, names.names[default])], names)[0]

    def names(self, key: str, names: Names, *, hidden: bool = False) -> list[int]:
        """The numbers of a list of `names`. A missing key is an empty list.

        With `hidden`, these are cards that may be given as "?". Pass the list to `deal`.
        """
        return self._read(key, self.get(key, []), names, hidden)

    def lists(
        self, key: str, names: Names, length: int | None = None, *, hidden: bool = False
    ) -> list[list[int]]:
        """A list of names for each seat, or `length` such lists. `hidden` is as for `names`."""
        length = self.players if length is None else length
        lists = as_list(key, self.get(key, [[]] * length), length)
        return [self._read(f"{key}[{at}]", items, names, hidden) for at, items in enumerate(lists)]

    def _read(self, what: str, value: object, names: Names, hidden: bool) -> list[int]:
        self._lists[what] = numbered(what, value, names, hidden)
        return self._lists[what]

    def deal(
        self, deck: Iterable[int], names: Sequence[str], *places: list[int], misfits: Misfits = list
    ) -> list[int]:
        """Put a card of the deck in place of each "?" in these lists, and return those left over.

        `misfits()` tells how far each list, from the first on, is from fitting the public facts.
        Cards are swapped until all are 0. If that fails the nearest fit stays, for you to refuse.
        """
        left = left_over(deck, names, *places)
        wanted = {
            what: cards.count(HIDDEN)
            for what, cards in self._lists.items()
            if HIDDEN in cards and any(cards is place for place in places)
        }
        where = ", ".join(f"{number} in {what}" for what, number in wanted.items())
        require(
            sum(wanted.values()) <= len(left),
            f'there are {sum(wanted.values())} "?" ({where}), but only {len(left)} cards are left.',
        )
        if wanted:
            self.dealer.deal(left, places, misfits)
        return left

    def counts(self, key: str, high: int, *shape: int) -> NDArray[np.int8]:
        """A number from 0 to `high` for each seat, or nested lists of that shape for each."""

        def read(value: object, lengths: tuple[int, ...]) -> Any:
            if not lengths:
                return whole_number(f"each entry of {key}", value, 0, high)
            return [read(item, lengths[1:]) for item in as_list(key, value, lengths[0])]

        value, lengths = self.get(key), (self.players, *shape)
        return np.array(np.zeros(lengths) if value is None else read(value, lengths), np.int8)

    def refuse_unknown_keys(self) -> None:
        """Raise `ValueError` for a key that has not been asked for."""
        for key in self._position:
            if key not in self._asked:
                raise ValueError(unknown("key", key, dict.fromkeys(self._asked)))
