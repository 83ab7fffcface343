"""From a typed line to the moves that it stands for."""

from card_envs.agents.text.phrases import LONGEST_PHRASE, actions_named, normalized
from card_envs.engine.checks import IllegalMove, shown
from card_envs.engine.table import Table
from card_envs.text.narration import why_not


def read_moves(table: Table, line: str) -> list[int]:
    """The actions that a line names, all of which the table would take from the seat to move.

    A bare number is a place in the list of legal moves, from 1.
    """
    legal = table.legal_actions()
    if len(line) > LONGEST_PHRASE:
        raise IllegalMove(f"A move has {LONGEST_PHRASE} characters at most.")
    typed = normalized(line)
    if not typed and len(legal) == 1:
        return legal
    if not typed or typed.isdecimal():
        if not 1 <= int(typed or 0) <= len(legal):
            raise IllegalMove(f"Type a number from 1 to {len(legal)}, or the name of a move.")
        return [legal[int(typed) - 1]]
    actions = actions_named(table, typed)
    if not actions:
        raise IllegalMove(f"{shown(line.strip())} is no move. Type its number or name, or help.")
    return _taken(table, actions)


def _taken(table: Table, actions: list[int]) -> list[int]:
    """Try the actions on a copy, so that a line is played whole or not at all."""
    trial = table.copy()
    for count, action in enumerate(actions, 1):
        name = table.action_names[action]
        if trial.done or trial.seat != table.seat:
            raise IllegalMove(f"Your turn would be over before {name!r}. Nothing was played.")
        wrong = action not in trial.legal_actions()
        try:
            trial.play(action)
        except IllegalMove:
            rule = why_not(table.definition, name, trial.view())
            parts = [f"You can't {name} now.", rule, "Nothing was played." * (len(actions) > 1)]
            raise IllegalMove(" ".join(filter(None, parts))) from None
        if wrong:  # the rules took it as a mis-play, which ends the turn
            return actions[:count]
    return actions
