"""Traffic in words."""

from card_envs.core.cards import RANKS
from card_envs.text.cards import card_in_words
from card_envs.text.narration import by_lot, cards_used
from card_envs.text.plain import spaced
from card_envs.text.words import View

FLEX_MEANINGS = {"jack": "Sets", "queen": "Sequences", "king": "Sameness", "joker": "Skip"}


def describe(view: View) -> list[str]:
    """The table as lines of text."""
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


def recall(view: View) -> list[str]:
    """What past play has told the seat, as lines of text."""
    lines = [f"The flow, from the bottom up: {spaced(view['flow'])}."]
    for seat, counts in enumerate(view["ruled_out"]):
        missed = [f"{rank} ({4 - n})" for rank, n in zip(RANKS, counts, strict=True) if n]
        if missed:
            lines.append(f"Seat {seat} had none of (with cards drawn since): {', '.join(missed)}.")
    return lines


def narrate(action: str, before: View, after: View) -> str:
    """What the mover did, as the rest of a sentence that begins with its name."""
    mover, top = before["seat"], card_in_words(after["flow"][-1])
    if action.startswith("play"):
        if after["hand_sizes"][mover] == before["hand_sizes"][mover]:
            return f"tried to {action}, which is wrong and costs a turn"
        return f"played {top}"
    if action.startswith("reveal"):
        name = next(name for name in after["flex"] if name not in before["flex"])
        return f"revealed the {name}: {FLEX_MEANINGS[name]} now holds for everyone"
    change = "still goes" if after["direction"] == before["direction"] else "now goes"
    return {
        "flip": f"flipped a direction card: the flow {change} {after['direction']}",
        "draw": "drew a card",
        "turn flow": f"turned {top} onto the flow",
        "pass": "ended the run" if before["played"] else "passed",
        "decline": "left the flex cards face down",
    }[action]


def explain(action: str, view: View) -> str:
    """What a legal action would do."""
    if action.startswith("play"):
        return by_lot(cards_used(action, view["hand"]))
    return {
        "flip": "turn up the next direction card",
        "draw": "take a card; the turn goes on",
        "turn flow": "put the top card of the stock on the flow",
        "pass": "end the turn",
        "decline": "leave the flex cards face down",
        "reveal": "turn up one flex card, by lot",
        **{f"reveal {name}": meaning for name, meaning in FLEX_MEANINGS.items()},
    }.get(action, "")
