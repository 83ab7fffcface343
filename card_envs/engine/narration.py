"""Moves in words, each as one seat may see it."""

import re
from weakref import WeakKeyDictionary

from card_envs.engine.game import Game, View
from card_envs.engine.options import Rules
from card_envs.engine.table import Table
from card_envs.engine.text import printable, variations

_behind: WeakKeyDictionary[Table, Table] = WeakKeyDictionary()


def seat_names(game: Game, view: View) -> list[str]:
    if game.seat_names:
        return [printable(name) for name in game.seat_names(view["rules"])]
    return [f"Seat {seat}" for seat in range(len(view["hand_sizes"]))]


def move_in_words(game: Game, action: int, before: View, after: View, reveal: bool = False) -> str:
    """A sentence for a move, from one seat's views before and after it."""
    mover, name = before["seat"], game.actions[action]
    if mover != before["observer"] and not reveal:
        name = game.public_action(name)
    deed = game.narrate(name, before, after) if game.narrate else f'chose "{name}"'
    return printable(f"{seat_names(game, before)[mover]} {deed}.")


def last_move(table: Table, seat: int, reveal: bool = False) -> str:
    """The table's last move as a sentence, or "" if it has seen none."""
    if not table._actions:
        return ""
    before, after = _one_move_ago(table).view(seat), table.view(seat)
    return move_in_words(table._game, table._actions[-1], before, after, reveal)


def _one_move_ago(table: Table) -> Table:
    """Playing keeps no old states, so a second table follows behind each one that is watched."""
    behind = _behind.get(table)
    if behind is None or behind._origin is not table._origin:
        behind = _behind[table] = Table._at(table._ref, table._rules, table._origin)
    for action in table._actions[len(behind._actions) : -1]:
        behind._play(action)
    return behind


def ending(game: Game, view: View) -> str:
    """How the game ended, or "" while it goes on."""
    winners = [seat_names(game, view)[seat] for seat in view["winners"]]
    if winners:
        return f"{' and '.join(winners)} {'share the win' if winners[1:] else 'wins'}."
    return "The game reached its step limit with no winner." if view["done"] else ""


def meaning(game: Game, action: str, view: View) -> str:
    return printable(game.explain(action, view)) if game.explain else ""


def cards_spent(game: Game, action: str, view: View) -> list[str]:
    """The cards in the viewer's hand that a legal action may take."""
    return cards_used(game.with_cards(action, view) if game.with_cards else action, view["hand"])


def cards_used(action: str, hand: list[str]) -> list[str]:
    """The cards that an action names, whole (`7H`) or by how they begin (`7`, `C1`)."""
    words = tuple(re.split(r" |(?<=\w)\+", action)[1:])
    return [card for card in hand if any(_stands_for(word, card) for word in words)]


def _stands_for(word: str, card: str) -> bool:
    return card.startswith(word) and not card[len(word) :][:1].isdigit()


def rules_page(game: Game, rules: Rules) -> str:
    """The rules as Markdown, with the options that this table has changed."""
    plain = f"# {game.title}\n\n{game.summary}\n"
    page = game.rulebook.read_text(encoding="utf-8") if game.rulebook else plain
    meanings = {option.name: option.meaning for option in game.options}
    changed = [f"- `{each}` ({meanings[each.split('=')[0]]})\n" for each in variations(game, rules)]
    return page + ("\nThis table has changed these options:\n\n" + "".join(changed)) * bool(changed)
