"""A view as plain text."""

from collections.abc import Iterable

from card_envs.text.words import View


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
    """Items with spaces between them, or `empty` for none."""
    return " ".join(str(item) for item in items) or empty


def counted(count: int, thing: str) -> str:
    """A count and its noun, such as "2 cards"."""
    return f"{count} {thing}{'' if count == 1 else 's'}"


def outcome(view: View) -> str:
    """Whose decision it is, or how the game ended."""
    winners = view["winners"]
    if len(winners) == 1:
        return f"seat {winners[0]} wins"
    if winners:
        return f"seats {' and '.join(map(str, winners))} share the win"
    return "truncated at the step limit" if view["done"] else f"seat {view['seat']} to move"


def render_text(title: str, view: View, details: list[str], hands: list[list[str]] | None) -> str:
    """The view above the game's own lines about it, and with `hands` everybody's cards."""
    lines = [f"{title}, step {view['steps']}: {outcome(view)}"]
    for seat, size in enumerate(view["hand_sizes"]):
        marker = ">" if seat == view["seat"] and not view["done"] else " "
        cards = hands[seat] if hands else view["hand"] if seat == view["observer"] else []
        lines.append(f"{marker} seat {seat}: {counted(size, 'card')}  {' '.join(cards)}".rstrip())
    return "\n".join(printable(line) for line in (*lines, *details))
