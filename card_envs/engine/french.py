"""French cards in views and positions, for the games that are won by emptying a hand."""

from collections.abc import Callable, Iterable

from card_envs.core import piles
from card_envs.core.bits import members
from card_envs.core.cards import CARDS
from card_envs.core.state import State
from card_envs.engine.position import CARD_NAMES, PositionReader, as_bits, require


def card_names(cards: Iterable[int]) -> list[str]:
    """The names of some cards."""
    return [CARDS[card] for card in cards]


def pile_names(pile: piles.Pile) -> list[str]:
    """The names of a pile's cards, from the bottom up."""
    return card_names(piles.listed(pile))


def hands(state: State) -> list[list[str]]:
    """The names of each seat's cards."""
    return [card_names(members(hand)) for hand in state["hands"][: state["players"]]]


def read_shedding_cards(
    state: State,
    position: PositionReader,
    deck: int,
    face_up: str,
    misfits: Callable[[State, list[list[int]]], list[int]],
) -> None:
    """Read `hands`, `stock` and the pile that is played onto. `misfits` judges dealt hands."""
    held = position.lists("hands", CARD_NAMES, hidden=True)
    stock = position.names("stock", CARD_NAMES, hidden=True)
    played = position.names(face_up, CARD_NAMES)
    require(played, f"{face_up} must hold at least one card.")
    rest = position.deal(
        members(deck), CARDS, *held, stock, played, misfits=lambda: misfits(state, held)
    )
    piles.fill_over(state, state["stock"], rest, stock)
    piles.fill(state[face_up], played)
    state["hands"][: len(held)] = [as_bits(hand) for hand in held]
    empty = [seat for seat, hand in enumerate(held) if not hand]
    require(len(empty) <= 1, f"seats {empty} have no cards, but only one can have gone out.")
    winners = members(state["winners"])
    require(winners == empty, f"winners is {winners}, but the seats with no cards are {empty}.")
