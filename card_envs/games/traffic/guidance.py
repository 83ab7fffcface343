"""For a person at the table: what is being decided, and which rule forbids a move."""

from card_envs.core.bits import members
from card_envs.core.cards import RANKS
from card_envs.games.traffic.rules import FLEX, HAND_LIMIT, ranks_fitting
from card_envs.text.cards import rank_word
from card_envs.text.words import View


def question(view: View) -> str:
    """What the seat to move is deciding."""
    if view["asking_flex"]:
        return "You took the last card of the stock. Reveal a flex card for everyone, or decline."
    if view["played"]:
        return f"Go on with {_wanted(view)}, or pass to end your run."
    if _can_play(view):
        return f"Play {_wanted(view)}{'' if view['flipped'] else ', or flip a direction card'}."
    return f"The flow takes {_wanted(view)}, and you have none. Choose what to do instead."


def why_not(action: str, view: View) -> str:
    """The rule that forbids an action."""
    verb, _, named = action.partition(" ")
    if verb in ("reveal", "decline"):
        return _why_no_flex(view)
    if view["asking_flex"]:
        return "First decide whether to reveal a flex card."
    if verb == "play":
        if named in _fitting(view):
            return f"You hold no {rank_word(named)}."
        top = f"{rank_word(view['flow'][-1][:-1])}, going {view['direction']}"
        cost = (
            " A mis-play ends your turn, and you miss the next." * view["rules"]["misplay_penalty"]
        )
        return f"The flow is at {top}, so it takes only {_wanted(view)}.{cost}"
    if view["played"]:
        return "Once you have played a card, you may only play on or pass."
    if verb == "flip":
        return "You may flip only once a turn."
    if _can_play(view):
        return (
            f"You hold a card that fits, so you must play{'' if view['flipped'] else ' or flip'}."
        )
    if verb == "pass":
        return "When nothing fits, you must draw before you may pass."
    if view["drew"]:
        return "You may take only one card from the stock in a turn."
    if verb == "turn":
        return f"Only a hand at the limit of {HAND_LIMIT} cards may turn the flow."
    if view["rules"]["hand_limit"] and len(view["hand"]) >= HAND_LIMIT:
        return f"A hand holds {HAND_LIMIT} cards at most."
    return "No card is left to draw."


def _why_no_flex(view: View) -> str:
    if not view["asking_flex"]:
        return "Only the seat that takes the last card of the stock decides on a flex card."
    if not view["rules"]["peek"]:
        return "At this table, the flex card is drawn by lot."
    return "Name one of the flex cards that lie face down."


def _fitting(view: View) -> list[str]:
    top, flex = RANKS.index(view["flow"][-1][:-1]), sum(1 << FLEX.index(n) for n in view["flex"])
    ranks = ranks_fitting(top, view["direction"] == "up", flex, view["played"])
    return [RANKS[rank] for rank in members(ranks)]


def _can_play(view: View) -> bool:
    return any(card[:-1] in _fitting(view) for card in view["hand"])


def _wanted(view: View) -> str:
    return " or ".join(f"a{'n' * (rank in 'A8')} {rank_word(rank)}" for rank in _fitting(view))
