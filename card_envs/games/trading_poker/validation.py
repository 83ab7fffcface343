"""Checks that the rules can go on from a Trading Poker position."""

from card_envs.core import piles
from card_envs.core.bits import members
from card_envs.core.state import State
from card_envs.engine.position import as_bits, require
from card_envs.games.trading_poker import hands, rules
from card_envs.games.trading_poker.rules import ASKER, PARTNER

_SMALLEST_PILE = 12


def _whole_hands(state: State) -> hands.Hand:
    """Each seat's cards as its turn or talk began: those in hand, and those set aside."""
    whole = state["hands"][: state["players"]].copy()
    for side in (ASKER, PARTNER):
        if rules.seat_of(state, side) != rules.NOBODY:
            hands.move_all(state["aside"][side].copy(), whole[rules.seat_of(state, side)])
    return whole


def declarations(state: State) -> int:
    """The seats that are one away."""
    runs = [hands.best_run(hand[hands.HELD]) for hand in _whole_hands(state)]
    return as_bits(seat for seat, run in enumerate(runs) if run == hands.ONE_AWAY)


def check_position(state: State) -> None:
    """Raise `ValueError` unless the pile, the phase, the hands and the points go together."""
    pile = piles.size(state["pile"])
    require(pile >= _SMALLEST_PILE, f"the pile has {pile} cards, but never falls below 12.")
    _check_phase(state)
    for seat, hand in enumerate(_whole_hands(state)):
        size, made = hands.size(hand), hands.best_run(hand[hands.HELD]) == hands.MADE
        require(size >= rules.SMALLEST_HAND, f"seat {seat} has {size} cards, but needs at least 5.")
        require(state["winners"] or not made, f"seat {seat} has a made hand, so it would have won.")
    points = state["points"].tolist()
    over = max(points) >= state["target_points"]
    leaders = [seat for seat, score in enumerate(points) if over and score == max(points)]
    winners = members(state["winners"])
    require(winners == leaders, f"winners is {winners}, but by the points it is {leaders}.")


def _check_phase(state: State) -> None:
    phase, name = state["phase"], rules.PHASES[state["phase"]]
    aside = [hands.size(cards) for cards in state["aside"]]
    require(phase in (rules.AT_PILE, rules.GIVING) or not any(aside), f"{name} has nothing aside.")
    if phase >= rules.TERMS:
        _check_talk(state, aside)
        return
    talk = state["partner"] != rules.NOBODY or state["terms"].any() or state["countered"]
    require(not talk and not aside[PARTNER], f"phase {name} has no partner, terms or counter.")
    require(state["winners"] or state["seat"] == state["turn"], f"in {name}, seat must be turn.")
    covered = rules.pile_yield(state, aside[ASKER]) <= piles.size(state["pile"])
    require(covered, f"the pile can't cover the {aside[ASKER]} cards set aside.")


def _check_talk(state: State, aside: list[int]) -> None:
    phase, name = state["phase"], rules.PHASES[state["phase"]]
    require(
        state["partner"] not in (rules.NOBODY, state["turn"]),
        f"phase {name} needs a partner other than the seat on turn ({state['turn']}).",
    )
    deciding = speaker = PARTNER if state["countered"] else ASKER
    require(rules.holds_terms(state, speaker), "the speaker does not hold the suits it offers.")
    if phase >= rules.ANSWERING:
        deciding = 1 - speaker
        require(
            rules.terms_are_complete(state),
            "proposed terms have each side give a card, and leave both hands at least five.",
        )
    if phase == rules.GIVING:
        require(rules.holds_terms(state, deciding), "a side accepted suits that it does not hold.")
        for side in (ASKER, PARTNER):
            suits = [hands.suit_size(state["aside"][side], suit) for suit in range(4)]
            require((suits <= state["terms"][side]).all(), "aside has suits that are not owed.")
        deciding = ASKER if aside[ASKER] < rules.promised(state, ASKER) else PARTNER
        require(deciding == PARTNER or not aside[PARTNER], "the seat on turn sets aside first.")
    seat = rules.seat_of(state, deciding)
    require(state["seat"] == seat, f"at this point of the talk, seat must be {seat}.")
