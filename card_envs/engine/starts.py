"""Starting an environment or a batch from positions, which must fit its game and rules."""

from collections.abc import Mapping, Sequence
from typing import Any

from card_envs.engine.checks import shown
from card_envs.engine.game import Game
from card_envs.engine.options import Rules
from card_envs.engine.registry import find_game
from card_envs.engine.table import Table

Start = Mapping[str, Any] | Table
"""A position, or a table to go on from."""


def table_at(start: object, game: Game, rules: Rules, seed: int) -> Table:
    """A new table at this start. A position takes these rules for the options it leaves out."""
    if isinstance(start, Table):
        _check_game(start.definition, game)
        table = start.copy()
    elif isinstance(start, Mapping):
        named, hands, given = (start.get(key) for key in ("game", "hands", "rules"))
        if named is not None and find_game(named).name != game.name:
            _check_game(find_game(named), game)
        if isinstance(hands, list | tuple):
            _check_rules({"players": len(hands)}, rules)
        if given is None or isinstance(given, Mapping):
            given = {**rules, **(given or {})}
        whole = {"game": game.name, "version": game.version, **start, "rules": given}
        table = Table.from_position(whole, seed)
        _check_game(table.definition, game)
    else:
        raise ValueError(f"A position is a dict or a Table, not {shown(start)}.")
    _check_rules(table.checked_rules, rules)
    if table.done:
        raise ValueError("The position's game is over, so there is nothing to play.")
    return table


def one_start_each(starts: object, count: int) -> Sequence[Any]:
    """A start for each table, from one for all or from a list."""
    if not isinstance(starts, list | tuple):
        return [starts] * count
    if len(starts) != count:
        raise ValueError(
            f"Give one position, or one for each of {count} tables, not {len(starts)}."
        )
    return starts


def _check_game(found: Game, game: Game) -> None:
    if found is not game:
        raise ValueError(f"The position is of {found.id}, but {game.id} is played here.")


def _check_rules(found: Rules, rules: Rules) -> None:
    for name, value in found.items():
        if value != rules[name]:
            raise ValueError(
                f"The position has {name}={shown(value)}, but here {name}={shown(rules[name])}."
            )
