"""A view of Truckin in words."""

from card_envs.engine.game import View
from card_envs.engine.text import spaced
from card_envs.games.truckin.lore import LORE


def _named(cards: list[str]) -> list[str]:
    return [f"  {card[:2]} {LORE[card][0]} ({LORE[card][1]})" for card in cards]


def describe(view: View) -> list[str]:
    handles, goal = view["rules"]["handles"], view["rules"]["routes"]
    phase = view["phase"].replace("_", " ").title()
    swapped = f", {view['swapped']} of 3 discarded" if view["swapped"] else ""
    lines = [] if view["done"] else [f"{handles[view['turn']]}'s turn: {phase}{swapped}."]
    for seat, (routes, known) in enumerate(zip(view["routes"], view["known"], strict=True)):
        holds = f", known to hold {spaced(known)}" if known else ""
        lines.append(f"Seat {seat}, {handles[seat]}: {routes} of {goal} routes{holds}.")
    discards = spaced(card[:2] for card in view["discards"])
    lines.append(f"Stock: {view['stock_size']}. Discards: {discards}.")
    if view["meld"]:
        lines += ["Meld:", *_named(view["meld"])]
    return [*lines, f"{handles[view['observer']]} holds:", *_named(view["hand"])]
