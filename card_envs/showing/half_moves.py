"""Moves of several decisions, such as a Truck Stop, which can be taken back until the last."""

from collections import Counter
from itertools import pairwise

from card_envs.engine.table import Table


def can_cancel(table: Table) -> bool:
    """Whether the seat to move has begun a move that it may still take back."""
    game = table.definition
    begun = table.movers[-1:] == [table.seat] and not table.done
    return bool(begun and game.can_cancel and game.can_cancel(table.view()))


def is_revocable(table: Table, action: int) -> bool:
    """Whether an action would leave the move half made."""
    after = table.copy()
    after.try_play(action)
    return action in table.legal_actions() and can_cancel(after)


def stages(table: Table) -> list[Table]:
    """The table before its half-made move, if it has one, and after each of that move's actions."""
    if not can_cancel(table):
        return [table]
    before = table.copy()
    before.take_back()
    return [*stages(before), table]


def set_aside(tables: list[Table]) -> list[tuple[int, str]]:
    """The cards that left the mover's hand over these stages, each with the step that took it."""
    hands = [(table.steps, Counter[str](table.view()["hand"])) for table in tables]
    return [
        (step, card)
        for (step, before), (_, after) in pairwise(hands)
        for card in (before - after).elements()
    ]
