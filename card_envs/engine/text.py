"""A view as plain text."""

from collections.abc import Iterable

from card_envs.engine.game import Game, View
from card_envs.engine.options import Rules


def printable(text: str) -> str:
    """Users' text with its control characters spelt out, so that a terminal obeys none of them."""
    joiners = "\u200c\u200d"  # part of the spelling of some scripts and emoji
    return "".join(
        char if char.isprintable() or char in joiners else ascii(char)[1:-1] for char in text
    )


def not_a_formula(name: str) -> str:
    """Users' text for a cell, which no spreadsheet takes for a formula."""
    text = printable(name)
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@\uff1d\uff0b\uff0d\uff20")) else text


def spaced(items: Iterable[object], empty: str = "none") -> str:
    return " ".join(str(item) for item in items) or empty


def counted(count: int, thing: str) -> str:
    return f"{count} {thing}{'' if count == 1 else 's'}"


def variations(game: Game, rules: Rules) -> list[str]:
    """The options that differ from their defaults, but for the players and their names."""
    return [
        f"{option.name}={str(rules[option.name]).lower()}"
        for option in game.options
        if option.name != "players"
        and not isinstance(rules[option.name], list)
        and rules[option.name] != option.default_under(rules)
    ]


def outcome(view: View) -> str:
    """Whose decision it is, or how the game ended."""
    winners = view["winners"]
    if len(winners) == 1:
        return f"seat {winners[0]} wins"
    if winners:
        return f"seats {' and '.join(map(str, winners))} share the win"
    return "truncated at the step limit" if view["done"] else f"seat {view['seat']} to move"


def render_text(game: Game, view: View, hands: list[list[str]] | None = None) -> str:
    """The view, and with `hands` everybody's cards."""
    lines = [f"{game.title}, step {view['steps']}: {outcome(view)}"]
    for seat, size in enumerate(view["hand_sizes"]):
        marker = ">" if seat == view["seat"] and not view["done"] else " "
        cards = hands[seat] if hands else view["hand"] if seat == view["observer"] else []
        lines.append(f"{marker} seat {seat}: {counted(size, 'card')}  {' '.join(cards)}".rstrip())
    return "\n".join(printable(line) for line in (*lines, *game.describe(view)))
