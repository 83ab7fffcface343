"""Pieces that games share in their observations and resampling: who sits where, holding what."""

from typing import Any

from card_envs.core.bits import count
from card_envs.core.compiler.jit import compiled
from card_envs.core.layout import Segment
from card_envs.core.piles import Pile, as_set, pop_set, shuffle_anew
from card_envs.core.state import State, is_over, places_from


def seat_segments(seats: int, largest_hand: int, order: str = "to the left") -> tuple[Segment, ...]:
    """The segments that say how many sit at the table, who decides, and what each holds."""
    return (
        Segment("players", {}, seats, "seats at the table"),
        Segment("to_move", {"seat": seats}, 1, f"who decides; seats count from mine, {order}"),
        Segment("hand_sizes", {"seat": seats}, largest_hand, "cards in each hand"),
    )


@compiled
def write_to_move(state: State, seat: int, out: Any, at: int) -> None:
    """Write the segment `to_move`, which starts at `at`, as a seat sees it."""
    if not is_over(state):
        out[at + places_from(state, seat, state["seat"])] = 1


@compiled
def redeal_unseen(state: State, seat: int, hands: Any, stock: Pile) -> None:
    """Shuffle the stock and the other seats' hands together, and deal them back."""
    unseen = as_set(stock)
    for other in range(state["players"]):
        if other != seat:
            unseen |= hands[other]
    shuffle_anew(state, stock, unseen)
    for other in range(state["players"]):
        if other != seat:
            hands[other] = pop_set(stock, count(hands[other]))
