"""Drawing afresh what a seat can't know in Truckin."""

from card_envs.core import piles
from card_envs.core.bits import count, has
from card_envs.core.compiler.jit import compiled
from card_envs.core.state import State
from card_envs.games.truckin.cards import suit_of, whole_suit
from card_envs.games.truckin.rules import SWAP, swap_suit


@compiled
def resample(state: State, seat: int) -> None:
    """Deal the unseen cards anew. Known ones stay, and a Truck Stop can still be finished."""
    hands, known, stock = state["hands"], state["known"], state["stock"]
    unseen = piles.as_set(stock)
    for other in range(state["players"]):
        if other != seat:
            unseen |= hands[other] & ~known[other]
    piles.clear(stock)
    for kind in range(24):  # by kind, so that it makes no difference which copy is a known one
        for card in (kind, kind + 24):
            if has(unseen, card):
                piles.push(stock, card)
    piles.shuffle(state, stock)

    owed = rest_of_truck_stop(state) if state["swapped"] and state["turn"] != seat else 0
    for other in range(state["players"]):
        if other != seat:
            kept = known[other] | (owed if other == state["turn"] else 0)
            hands[other] = kept | piles.pop_set(stock, count(hands[other]) - count(kept))


@compiled
def rest_of_truck_stop(state: State) -> int:
    """Take from the stock the cards that the seat on turn must hold beside its known ones."""
    stock, suit = state["stock"], swap_suit(state)
    needed = SWAP - state["swapped"] - count(state["known"][state["turn"]] & whole_suit(suit))
    cards = 0
    for place in range(piles.size(stock), 0, -1):
        if count(cards) < needed and suit_of(int(stock[place])) == suit:
            cards |= 1 << piles.take(stock, place)
    piles.shuffle(state, stock)  # the search left the top of the stock short of that suit
    return cards
