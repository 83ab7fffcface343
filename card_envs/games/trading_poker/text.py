"""Trading Poker in words. A talk is told as offers, and not as the actions that build them."""

import re

from card_envs.core.cards import RANKS, SUITS
from card_envs.text.cards import card_in_words, suit_named, suit_word
from card_envs.text.plain import counted, spaced
from card_envs.text.words import View

TYPING_TIP = 'Open a talk with "ask seat 2". Then type a whole offer: "2 hearts for 1 spade".'
_STAGES = {"terms": "so far", "answer": "proposed", "give": "agreed"}
_TALLIES = {
    "wanted": "wanted (cards)",
    "offered": "offered (cards)",
    "refused": "refused to give (times)",
    "received": "received (cards, less those given)",
}
_AMOUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5}


def suits_in_words(suits: list[str]) -> str:
    """Suits counted in words: `["H", "H", "S"]` is "2 hearts and 1 spade"."""
    parts = [counted(suits.count(suit), suit_word(suit)[:-1]) for suit in SUITS if suit in suits]
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]])) or "nothing"


def stage(view: View) -> str:
    """How far a talk has got, such as "Terms proposed"."""
    kind = "Counter-offer" if view["countered"] else "Terms"
    return f"{kind} {_STAGES[view['phase']]}"


def describe(view: View) -> list[str]:
    """The table as lines of text."""
    lines = [
        f"Pile: {view['pile_size']}. Seats one away: {spaced(view['one_away'])}. "
        f"Seats that have washed: {spaced(view['washed'])}.",
        f"Points: {spaced(view['points'])} (to {view['rules']['target_points']}).",
    ]
    if view["dealt_made"]:
        lines.append(f"Dealt a made hand, and so washed it: {spaced(view['dealt_made'])}.")
    turn, partner = view["turn"], view["partner"]
    if view["phase"] == "pile":
        lines.append(f"Seat {turn} is at the pile, with {view['aside_sizes'][0]} set aside.")
    if partner is not None:
        gives, gets = map(suits_in_words, view["terms"])
        lines.append(f"{stage(view)}: seat {turn} gives {gives}, and seat {partner} gives {gets}.")
    if view["aside"]:
        lines.append(f"Set aside by seat {view['observer']}: {spaced(view['aside'])}.")
    return lines


def recall(view: View) -> list[str]:
    """What past play has told the seat, as lines of text."""
    lines = [f"Seat {view['opener']} opened this round."]
    if view["partner"] is not None:
        sizes = view["aside_sizes"]
        lines.append(
            f"Set aside so far: {sizes[0]} by seat {view['turn']}, "
            f"{sizes[1]} by seat {view['partner']}."
        )
    for seat, given in enumerate(view["given"]):
        told = [
            f"{deed} {_by_suit(view[tally][seat])}"
            for tally, deed in _TALLIES.items()
            if any(view[tally][seat])
        ]
        if told:
            lines.append(f"Seat {seat} {'; '.join(told)}.")
        if given:
            taker = "the pile" if seat == view["observer"] else f"seat {seat}"
            lines.append(f"You gave to {taker}, and have not had back: {spaced(given)}.")
    return lines


def _by_suit(counts: list[int]) -> str:
    return ", ".join(f"{suit_word(suit)} {n}" for suit, n in zip(SUITS, counts, strict=True) if n)


def bargain(view: View, seat: int) -> tuple[int, str]:
    """The other side of a talk, and the terms from this one: "2 hearts to seat 1 for 1 spade"."""
    side = 0 if seat == view["turn"] else 1
    gives, gets = (suits_in_words(view["terms"][each]) for each in (side, 1 - side))
    other = view["turn"] if side else view["partner"]
    return other, f"{gives} to seat {other} for {gets}"


def mid_move(view: View) -> bool:
    """Whether terms are being named, or cards chosen."""
    return view["phase"] in ("terms", "pile") or any(view["aside_sizes"])


def winning_cards(before: View, after: View, hands: list[list[str]]) -> dict[int, list[str]]:
    """The highest straight flush of each seat that scored."""
    ranks = [*RANKS, RANKS[0]]  # the ace counts high as well as low
    runs = [ranks[low : low + 5] for low in reversed(range(10))]
    flushes = [[rank + suit for rank in run] for run in runs for suit in SUITS]
    return {
        seat: next(flush for flush in flushes if set(flush) <= set(hand))
        for seat, hand in enumerate(hands)
        if after["points"][seat] > before["points"][seat]
    }


def narrate(action: str, before: View, after: View) -> str:
    """What the mover did, as the rest of a sentence that begins with its name."""
    deed = _deed(action, before, after)
    for seat, (old, new) in enumerate(zip(before["points"], after["points"], strict=True)):
        if new > old:
            deed += f". Seat {seat} made a {'royal' if new - old == 2 else 'straight'} flush"
    if after["points"] != before["points"] and not after["done"]:
        deed += ". A new round is dealt"
    return deed


def _deed(action: str, before: View, after: View) -> str:
    verb, _, card = action.partition(" ")
    if verb == "ask":
        return f"opened a talk with seat {after['partner']}"
    if verb == "done":
        return f"traded {before['aside_sizes'][0]} cards with the pile"
    if before["phase"] == "choose":
        return {"pass": "passed", "pile": "went to the pile", "wash": "washed the hand"}[verb]
    if verb == "give":
        if before["phase"] == "give" and after["phase"] != "give":
            return f"and seat {before['turn']} exchanged the cards"
        return f"set {card_in_words(card) if card else 'a card'} aside"
    other, terms = bargain(after if verb in ("want", "offer") else before, before["seat"])
    return {
        "propose": f"{'counter-' * before['countered']}offered {terms}",
        "accept": f"accepted, and gives {terms}",
        "refuse": f"refused seat {other}'s offer",
        "counter": f"turned seat {other}'s offer down, to make another",
    }.get(verb, f"is putting an offer together: {terms}")


def explain(action: str, view: View) -> str:
    """What a legal action would do."""
    verb, _, what = action.partition(" ")
    if verb == "ask":
        return f"open a talk with seat {(view['seat'] + int(what)) % view['rules']['players']}"
    if verb in ("want", "offer"):
        return f"one more {suit_word(what)[:-1]}"
    if verb in ("propose", "accept"):
        return f"{'offer' if verb == 'propose' else 'give'} {bargain(view, view['seat'])[1]}"
    return {
        "pile": "trade two or more cards with the pile",
        "wash": "swap the whole hand, once a round",
        "done": "make the trade",
        "counter": "name your own terms",
    }.get(verb, "")


def shorthand(typed: str, view: View) -> list[str]:
    """The actions for a phrase such as `ask seat 2`, `want 2 spades` or `2 hearts for a club`."""
    if match := re.fullmatch(r"(?:ask|talk to|talk with) (?:seat )?([0-9])", typed):
        seat, players = int(match[1]), view["rules"]["players"]
        if seat >= players or seat == view["seat"]:
            raise ValueError(f"Name another seat, from 0 to {players - 1}.")
        return [f"ask +{(seat - view['seat']) % players}"]
    verb, _, rest = typed.partition(" ")
    if " for " not in typed:
        return [f"{verb} {suit}" for suit in _suits(rest)] if verb in ("want", "offer") else []
    gives, _, gets = (rest if verb in ("offer", "counter") else typed).partition(" for ")
    offered, wanted = _suits(gives), _suits(gets)
    if not offered or not wanted:
        return []
    if view["phase"] == "terms" and any(view["terms"]):
        raise ValueError("These terms are begun. Add to them with want and offer, then propose.")
    opening = ["counter"] if view["phase"] == "answer" else []
    return [*opening, *(f"offer {s}" for s in offered), *(f"want {s}" for s in wanted), "propose"]


def _suits(phrase: str) -> list[str]:
    """The suits in "2 hearts and a club", or none if it can't be read."""
    suits, amount = [], 0
    for word in re.findall(r"[0-9]+|[^\s,0-9\ufe0f]+", phrase):
        if suit := suit_named(word):
            suits += [suit] * (amount or 1)
            amount = 0
        elif word != "and":
            if amount or not (word in _AMOUNTS or re.fullmatch("[1-9]", word)):
                return []
            amount = _AMOUNTS.get(word) or int(word)
    return [] if amount else suits
