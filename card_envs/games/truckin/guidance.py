"""For a person at the table: what is being decided, and which rule forbids a move."""

from card_envs.games.truckin.cards import SUIT_WORDS, SUITS
from card_envs.games.truckin.rules import HAND_LIMIT, SWAP
from card_envs.text.plain import counted
from card_envs.text.words import View

_MELD = "a Rig, a City and a Haulin card whose numbers are alike, in a row, 1-3-5 or 2-4-6"


def question(view: View) -> str:
    """What the seat to move is deciding."""
    if view["swapped"]:
        more = counted(SWAP - view["swapped"], f"more {_suit(view['discards'][-1])} card")
        return f"Truck Stop: discard {more}, and then you draw three."
    over = counted(len(view["hand"]) - HAND_LIMIT, "card")
    return {
        "truck_stop": "Truck Stop: discard three cards of one suit to draw three, or pass.",
        "truckin": f"Truckin: meld {_MELD}, or pass.",
        "smokey_sez": "Smokey Sez: bust a card of the meld with a Smokey of its number, or pass.",
        "truck_scales": f"Truck Scales: discard {over}, since you may keep only {HAND_LIMIT}.",
    }[view["phase"]]


def why_not(action: str, view: View) -> str:
    """The rule that forbids an action."""
    verb, *named = action.split()
    phase, held = view["phase"], [card[:2] for card in view["hand"]]
    if phase == "smokey_sez":
        if verb == "bust":
            number = view["meld"][SUIT_WORDS.index(named[0])][1]
            return f"That takes the Smokey card S{number}, which you don't hold."
        numbers = " or ".join(sorted({f"S{card[1]}" for card in view["meld"]}))
        return f"Now you may only bust the meld, which takes {numbers}, or pass."
    if verb == "bust":
        return "You may bust only a meld that the seat before you has just laid."
    if missing := [kind for kind in named if kind not in held]:
        return f"You don't hold {missing[0]}."
    if phase == "truckin":
        return f"Now you may only pass, or meld {_MELD}."
    if phase == "truck_scales":
        return f"At the Truck Scales you must discard until you hold {HAND_LIMIT} cards."
    if view["swapped"]:
        return f"This Truck Stop takes three {_suit(view['discards'][-1])} cards."
    if verb == "meld":
        return "The Truck Stop comes before the meld. Pass to skip it."
    count = sum(kind[0] == named[0][0] for kind in held)
    alike = counted(count, f"{_suit(named[0])} card")
    return f"The Truck Stop takes three cards of one suit, and you hold only {alike}."


def _suit(card: str) -> str:
    return SUIT_WORDS[SUITS.index(card[0])].title()
