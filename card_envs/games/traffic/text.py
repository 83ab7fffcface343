"""A view of Traffic in words."""

from card_envs.engine.game import View
from card_envs.engine.text import spaced

FLEX_MEANINGS = {"jack": "Sets", "queen": "Sequences", "king": "Sameness", "joker": "Skip"}


def describe(view: View) -> list[str]:
    flex = ", ".join(f"{name} ({FLEX_MEANINGS[name]})" for name in view["flex"])
    lines = [
        f"Flow: {view['flow'][-1]}, going {view['direction']}. Stock: {view['stock_size']}.",
        f"Direction cards seen: {spaced(view['direction_pile'])}. Flex: {flex or 'none'}.",
    ]
    if so_far := [key for key in ("flipped", "drew", "played") if view[key]]:
        lines.append(f"This turn: {', '.join(so_far)}.")
    if view["asking_flex"]:
        lines.append(f"The stock ran out: seat {view['seat']} may reveal a flex card.")
    if view["sitting_out"]:
        lines.append(f"Seats that miss their next turn: {spaced(view['sitting_out'])}.")
    return lines
