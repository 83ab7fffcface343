"""Truckin in words."""

from card_envs.engine.options import Rules
from card_envs.games.truckin.card_names import CARD_NAMES
from card_envs.games.truckin.cards import SUIT_WORDS
from card_envs.text.narration import by_lot, cards_used
from card_envs.text.plain import spaced
from card_envs.text.words import View


def _named(cards: list[str]) -> list[str]:
    return [f"  {card[:2]} {CARD_NAMES[card][0]} ({CARD_NAMES[card][1]})" for card in cards]


def describe(view: View) -> list[str]:
    """The table as lines of text."""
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


def recall(view: View) -> list[str]:
    """What past play has told the seat, as lines of text."""
    return [
        f"The last meld that seat {seat} let pass had the numbers {spaced(numbers)}."
        for seat, numbers in enumerate(view["spared"])
        if numbers
    ]


def seat_names(rules: Rules) -> list[str]:
    """The drivers' handles."""
    return list(rules["handles"])


def name_card(card: str) -> str:
    """A card's name and kind, such as "Tanker (R1)"."""
    return f"{CARD_NAMES[card][0]} ({card[:2]})"


def _target(action: str, view: View) -> str:
    return str(view["meld"][SUIT_WORDS.index(action.removeprefix("bust "))])


def with_cards(action: str, view: View) -> str:
    """An action that names the cards it spends, which for a bust is the Smokey."""
    return f"bust S{_target(action, view)[1]}" if action.startswith("bust") else action


def mid_move(view: View) -> bool:
    """Whether a Truck Stop is under way."""
    return bool(view["swapped"])


def winning_cards(before: View, after: View, hands: list[list[str]]) -> dict[int, list[str]]:
    """The meld that completed the last route."""
    return {before["turn"]: before["meld"]}


def narrate(action: str, before: View, after: View) -> str:
    """What the mover did, as the rest of a sentence that begins with its name."""
    verb, _, kind = action.partition(" ")
    melder = before["rules"]["handles"][before["turn"]]
    if verb == "meld":
        return "melded {}, {} and {}".format(*map(name_card, after["meld"]))
    if verb == "bust":
        target = _target(action, before)
        return f"busted {melder}'s {name_card(target)} with S{target[1]}"
    if verb == "discard":
        # A restock can sweep the card away at once, and then only its kind is on record.
        card = name_card(after["discards"][-1]) if after["discards"] else kind
        if before["phase"] == "truck_scales":
            return f"discarded {card} at the Truck Scales"
        if after["swapped"]:
            return f"discarded {card} at the Truck Stop"
        first, second = (each[:2] for each in before["discards"][-2:])
        return f"swapped {first}, {second} and {kind} at the Truck Stop"
    if before["phase"] == "smokey_sez":
        return f"let the meld by: {melder} completed route {after['routes'][before['turn']]}"
    return "drove past the Truck Stop" if before["phase"] == "truck_stop" else "made no meld"


def explain(action: str, view: View) -> str:
    """What a legal action would do."""
    used = cards_used(with_cards(action, view), view["hand"])
    lots = [
        by_lot(CARD_NAMES[card][0] for card in used if card[:2] == kind)
        for kind in dict.fromkeys(card[:2] for card in used)
    ]
    return "; ".join(filter(None, [_effect(action, view), *lots]))


def _effect(action: str, view: View) -> str:
    if action.startswith("bust"):
        target = _target(action, view)
        return f"spend your S{target[1]} on {name_card(target)}"
    if action == "pass":
        passes = {"truck_stop": "skip the Truck Stop", "truckin": "make no meld"}
        return passes.get(view["phase"], "let the meld score")
    if action.startswith("discard") and view["phase"] == "truck_stop" and not view["swapped"]:
        return "swap three of this suit for new cards"
    return "and draw three" if view["swapped"] == 2 else ""
