"""A game's options: declared once, and checked wherever they come from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from card_envs.engine.checks import flag, shown, unknown, whole_number

Rules = dict[str, Any]

MAX_STEPS = 10_000_000
MAX_NAME = 100


@dataclass(frozen=True)
class Option:
    """A flag, a whole number from `low` to `high`, or a list of names, as its default is.

    A default that depends on earlier options is a function of the rules so far.
    """

    name: str
    """The keyword that sets it."""
    default: bool | int | Callable[[Rules], Any]
    """Its value if none is given, which also fixes its type."""
    meaning: str
    """What it does, for help and the manual."""
    low: int = 0
    """The least that a number may be."""
    high: int = 0
    """The most that a number may be."""

    def default_under(self, rules: Rules) -> Any:
        """The default, given the options before this one."""
        return self.default(rules) if callable(self.default) else self.default

    def checked(self, value: object, rules: Rules) -> Any:
        """The value as the rules keep it, or a `ValueError` that says what is allowed."""
        default = self.default_under(rules)
        if value is None and callable(self.default):
            return default
        if isinstance(default, bool):
            return flag(self.name, value)
        if isinstance(default, int):
            return whole_number(self.name, value, self.low, self.high)
        if not isinstance(value, list | tuple) or not all(
            isinstance(name, str) and name.strip() and len(name) <= MAX_NAME for name in value
        ):
            raise ValueError(
                f"{self.name} must be a list of names of 1 to {MAX_NAME} characters, "
                f"not {shown(value)}."
            )
        return [str(name) for name in value]


def players_option(low: int, high: int, default: int = 4) -> Option:
    """The option `players`, for a game that seats from `low` to `high`."""
    return Option("players", default, "seats at the table", low, high)


RANDOM_START = Option("random_start", False, "the first seat is drawn by lot")
"""The option `random_start`, which every game declares."""
STEP_LIMIT = Option("max_steps", 10_000, "decisions until a game is truncated", 1, MAX_STEPS)
"""The option `max_steps`, which every game declares."""


def settle(game: str, options: Sequence[Option], given: Mapping[str, object]) -> Rules:
    """Every option's value: those given, checked, and the defaults of the rest."""
    names = [option.name for option in options]
    for name in given:
        if name not in names:
            raise ValueError(unknown(f"{game} option", name, names))
    rules: Rules = {}
    for option in options:
        if option.name not in given:
            rules[option.name] = option.default_under(rules)
            continue
        try:
            rules[option.name] = option.checked(given[option.name], rules)
        except ValueError as error:
            raise ValueError(f"In {game}, {error}") from None
    return rules


def variations(options: Sequence[Option], rules: Rules) -> dict[str, str]:
    """`name=value` and the meaning of each changed option, but for the players and their names."""
    return {
        f"{option.name}={str(rules[option.name]).lower()}": option.meaning
        for option in options
        if option.name != "players"
        and not isinstance(rules[option.name], list)
        and rules[option.name] != option.default_under(rules)
    }
