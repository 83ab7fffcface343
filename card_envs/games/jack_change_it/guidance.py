"""For a person at the table: what is being decided, and which rule forbids a move."""

from card_envs.text.cards import card_in_words, rank_word, suit_word
from card_envs.text.words import View


def question(view: View) -> str:
    """What the seat to move is deciding."""
    if view["calling"]:
        return "Call the suit that your jack puts in force."
    if view["penalty"]:
        return f"Answer the penalty with {_answer(view)}, or draw {view['penalty']} cards."
    unless = "or draw" if view["rules"]["voluntary_draw"] else "or draw if you can't"
    return f"Play {_matching(view)}, {unless}."


def can_cancel(view: View) -> bool:
    """Whether a jack still awaits its call."""
    return bool(view["calling"])


def why_not(action: str, view: View) -> str:
    """The rule that forbids an action."""
    verb, _, named = action.partition(" ")
    if view["calling"]:
        if verb == "call":
            return "A jack must call one of the three other suits."
        return "You have played a jack, so first call a suit."
    if verb == "call":
        return "Only a jack lets you call a suit."
    if verb == "draw":
        if view["penalty"]:
            return "At this table, a penalty must be answered if it can be."
        return "You may draw only when you have no card to play."
    card, *second = cards = named.split("+")
    if missing := [each for each in cards if each not in view["hand"]]:
        return f"You don't hold {card_in_words(missing[0])}."
    if not _fits(card, view):
        if view["penalty"]:
            return f"Only {_answer(view)} answers this penalty."
        return f"The card must be {_matching(view)}."
    if second:
        return "The ace and the 2 of hearts are trick cards, so they may not be your last cards."
    return f"{card_in_words(card).capitalize()} is a trick card, so it may not be your last card."


def _answer(view: View) -> str:
    return "the 5 of hearts" if view["discards"][-1] == "AH" else "another 2"


def _matching(view: View) -> str:
    ranks = dict.fromkeys([view["discards"][-1][:-1], *"J" * view["rules"]["wild_jacks"]])
    suit = f"a {suit_word(view['suit'])[:-1]}"
    return " or ".join([suit, *(f"any {rank_word(rank)}" for rank in ranks)])


def _fits(card: str, view: View) -> bool:
    top = view["discards"][-1]
    if view["penalty"]:
        return card == "5H" if top == "AH" else card[:-1] == "2"
    wild = card[:-1] == "J" and view["rules"]["wild_jacks"]
    return bool(wild or card[-1] == view["suit"] or card[:-1] == top[:-1])
