"""What every seat knows of the hidden hands, as a measure of how well a position's "?" fit."""

from collections import Counter
from functools import cache

from card_envs.core.bits import has
from card_envs.core.cards import ranks_in_suit, suit_of
from card_envs.core.state import State
from card_envs.engine.hidden_cards import HIDDEN
from card_envs.engine.position import as_bits
from card_envs.games.trading_poker.hands import ONE_AWAY, RUNS, best_run
from card_envs.games.trading_poker.resample import owed
from card_envs.games.trading_poker.rules import ASKER, GIVING, NOBODY, PARTNER, seat_of


class PublicFacts:
    """The declarations and the talk under way, for some hands and the cards set aside from them."""

    def __init__(self, state: State, hands: list[list[int]], aside: list[list[int]]) -> None:
        self._state, self._hands, self._aside = state, hands, aside
        self._traders = [seat_of(state, side) for side in (ASKER, PARTNER)]
        seats = range(len(hands))
        self._owed = [[owed(state, seat, suit) for suit in range(4)] for seat in seats]
        self._runs = [self._required_run(seat) for seat in seats]

    def misfits(self) -> list[int]:
        """How far from the facts each hand is, and then each side's cards aside."""
        hands = [self._hand_misfit(seat) for seat in range(len(self._hands))]
        aside = [
            0 if seat == NOBODY else hands[seat] + self._not_owed(side)
            for side, seat in enumerate(self._traders)
        ]
        return hands + aside

    def _cards(self, seat: int) -> list[int]:
        aside = self._aside[self._traders.index(seat)] if seat in self._traders else []
        return self._hands[seat] + aside

    def _required_run(self, seat: int) -> int:
        """The longest run that a hand may have. From `ONE_AWAY` up, it must have it too."""
        named = best_run(as_bits(card for card in self._cards(seat) if card != HIDDEN))
        return max(named, ONE_AWAY if has(self._state["one_away"], seat) else ONE_AWAY - 1)

    def _hand_misfit(self, seat: int) -> int:
        cards = self._cards(seat)
        held, suits = as_bits(cards), [suit_of(card) for card in cards]
        runs = [length for suit in range(4) for length in _runs(ranks_in_suit(held, suit))]
        required = self._runs[seat]
        too_long = sum(length - required for length in runs if length > required)
        too_short = max(required - max(runs), 0) if required >= ONE_AWAY else 0
        lacking = sum(max(due - suits.count(suit), 0) for suit, due in enumerate(self._owed[seat]))
        return too_long + too_short + lacking

    def _not_owed(self, side: int) -> int:
        if self._state["phase"] != GIVING:
            return 0
        terms = Counter(dict(enumerate(self._state["terms"][side].tolist())))
        return (Counter(map(suit_of, self._aside[side])) - terms).total()


@cache
def _runs(ranks: int) -> list[int]:
    """How many cards of each straight these ranks have."""
    return [(ranks & run).bit_count() for run in RUNS.tolist()]
