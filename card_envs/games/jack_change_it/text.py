"""Jack Change It in words."""

from card_envs.core.cards import SUITS
from card_envs.text.cards import card_in_words, suit_named, suit_word
from card_envs.text.plain import counted, spaced
from card_envs.text.words import View


def describe(view: View) -> list[str]:
    """The table as lines of text."""
    suit = "to be called" if view["calling"] else suit_word(view["suit"])
    lines = [
        f"Top discard: {view['discards'][-1]}. Suit in force: {suit}.",
        f"Stock: {view['stock_size']}. Discards: {len(view['discards'])}. "
        f"Play goes {'up' if view['direction'] == 1 else 'down'} the seats.",
    ]
    if view["penalty"]:
        lines.append(f"Penalty: seat {view['seat']} answers it or draws {view['penalty']}.")
    return lines


def recall(view: View) -> list[str]:
    """What past play has told the seat, as lines of text."""
    lines = [f"Discards, from the bottom up: {spaced(view['discards'])}."]
    if view["calling"]:
        lines.append(f"Until the call, the suit is {suit_word(view['suit'])}.")
    for seat, counts in enumerate(view["not_in_suit"]):
        lines += [
            f"Seat {seat} drew on {suit_word(suit)}, with {counted(cards, 'card')} it still holds."
            for suit, cards in zip(SUITS, counts, strict=True)
            if cards
        ]
        if ranks := view["missed_ranks"][seat]:
            lines.append(
                f"Seat {seat} drew on these ranks, and played none since: {spaced(ranks)}."
            )
    return lines


def narrate(action: str, before: View, after: View) -> str:
    """What the mover did, as the rest of a sentence that begins with its name."""
    verb, _, card = action.partition(" ")
    if verb == "call":
        return f"called {suit_word(card)}"
    if verb == "draw":
        drawn = after["hand_sizes"][before["seat"]] - before["hand_sizes"][before["seat"]]
        if not drawn:
            return "found nothing left to draw"
        return f"drew {counted(drawn, 'card')}{' as a penalty' if before['penalty'] else ''}"
    played = "the ace and the 2 of hearts" if card == "AH+2H" else card_in_words(card)
    if after["penalty"]:
        return f"played {played}: seat {after['seat']} faces a penalty of {after['penalty']}"
    if before["penalty"]:
        return f"blocked the penalty with {played}"
    if after["direction"] != before["direction"]:
        return f"played {played}, which reverses the direction"
    if card[0] == "8":
        skipped = (before["seat"] + before["direction"]) % before["rules"]["players"]
        return f"played {played}, which skips seat {skipped}"
    return f"played {played}"


def explain(action: str, view: View) -> str:
    """What a legal action would do."""
    verb, _, card = action.partition(" ")
    if verb == "call":
        return f"make {suit_word(card)} the suit in force"
    if verb == "draw":
        return f"take {counted(view['penalty'] or 1, 'card')} and end the turn"
    penalty = {"AH": 5, "AH+2H": 7}.get(card, view["penalty"] + 2 if card[0] == "2" else 0)
    if penalty:
        return f"the next seat faces a penalty of {penalty}"
    if view["penalty"]:
        return "block the penalty"
    reverse = "reverse the direction" if view["rules"]["players"] > 2 else ""
    return {"8": "skip the next seat", "J": "then call a suit", "Q": reverse}.get(card[0], "")


def shorthand(typed: str, view: View) -> list[str]:
    """The actions for a typed phrase: `hearts` and `call hearts` are `call H`."""
    suit = suit_named(typed.removeprefix("call "))
    return [f"call {suit}"] if suit else []
