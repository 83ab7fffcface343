"""For a person at the table: what is being decided, and which rule forbids a move."""

from collections import Counter

from card_envs.games.trading_poker.rules import MOST_A_SIDE, SMALLEST_HAND
from card_envs.games.trading_poker.text import bargain, suits_in_words
from card_envs.text.cards import card_in_words, suit_word
from card_envs.text.words import View

_PHASES = {
    "choose": ("pass pile wash ask", "First choose a dealing: go to the pile, or ask a seat."),
    "pile": ("give done", "At the pile you may only give cards, and say done."),
    "terms": (
        "want offer propose",
        "Terms name only suits. Cards are chosen once they are agreed.",
    ),
    "answer": ("accept refuse counter", "First answer the offer. Cards are chosen after that."),
    "give": ("give", "Agreed terms bind, so you must give your cards."),
}
"""The verbs of each phase, and the rule against all others."""


def question(view: View) -> str:
    """What the seat to move is deciding."""
    if view["phase"] == "choose":
        return "Choose this turn's dealing. You need five cards in a row of one suit."
    if view["phase"] == "pile":
        five = len(view["hand"]) + len(view["aside"]) == SMALLEST_HAND
        back = "as many" if five else "one fewer"
        return f"Give two or more cards to the pile, then choose done. You draw {back}."
    if view["phase"] == "give":
        return f"Choose the cards to give, in secret: {suits_in_words(_owed(view))}."
    if view["phase"] == "answer":
        return f"Answer the offer: will you give {bargain(view, view['seat'])[1]}?"
    return "Name the suits that you want and offer, a card at a time, then propose."


def can_cancel(view: View) -> bool:
    """Whether the mover is still naming terms or choosing cards."""
    return view["phase"] in ("terms", "pile") or bool(view["aside"])


def why_not(action: str, view: View) -> str:
    """The rule that forbids an action."""
    verb, _, named = action.partition(" ")
    verbs, rule = _PHASES[view["phase"]]
    if verb not in verbs.split():
        return rule
    if verb == "give":
        if named not in view["hand"]:
            return f"You don't hold {card_in_words(named)}."
        if view["phase"] == "pile":
            return "The pile has too few cards to trade for any more."
        return f"Under the terms, you still have to give {suits_in_words(_owed(view))}."
    if verb == "offer" and len(_promised(view)) < MOST_A_SIDE:
        return f"You can't offer more {suit_word(named)} than you hold."
    if verb == "propose" and all(view["terms"]):
        return f"A trade may not leave either side with fewer than {SMALLEST_HAND} cards."
    if verb == "wash" and not view["rules"]["wash"]:
        return "This table plays without the wash."
    return {
        "wash": "You may wash only once a round.",
        "ask": f"The table has only {view['rules']['players']} seats.",
        "done": "The pile takes two cards at least.",
        "propose": "Each side must give one card at least.",
        "accept": "You don't hold the suits that these terms would have you give.",
        "counter": "A talk has only one counter-offer.",
    }.get(verb, f"A side gives {MOST_A_SIDE} cards at most.")


def _promised(view: View) -> list[str]:
    return list(view["terms"][0 if view["seat"] == view["turn"] else 1])


def _owed(view: View) -> list[str]:
    return list((Counter(_promised(view)) - Counter(card[-1] for card in view["aside"])).elements())
