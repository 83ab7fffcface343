"""A decision in words, as plain text or as chat messages."""

from typing import SupportsIndex

from card_envs.engine.checks import IllegalMove, flag
from card_envs.engine.game import Game
from card_envs.engine.moves import checked_length
from card_envs.engine.options import variations
from card_envs.engine.table import Table, one_table
from card_envs.text.narration import meaning
from card_envs.text.plain import printable
from card_envs.text.words import View

Messages = list[dict[str, str]]


def prompt(table: Table, *, rules: bool = True, moves: SupportsIndex = 0) -> str:
    """What the seat to move knows, and its legal moves, as plain text.

    `rules` puts the rules first. `moves` is how many of the latest moves to tell.
    """
    return as_text(messages(table, rules=rules, moves=moves))


def messages(table: Table, *, rules: bool = True, moves: SupportsIndex = 0) -> Messages:
    """The `prompt` as chat messages: the rules from `system`, and the rest from `user`."""
    return Prompter(rules, moves).messages(undecided(table))


def as_text(chat: Messages) -> str:
    """Chat messages as one text."""
    return "\n\n".join(message["content"] for message in chat)


def undecided(table: Table) -> Table:
    """The table, if a decision waits at it."""
    if one_table(table).done:
        raise IllegalMove("The game is over, so there is nothing to decide.")
    return table


class Prompter:
    """Writes prompts with or without the rules, and with so many of the latest moves."""

    def __init__(self, rules: object, moves: object) -> None:
        self.rules, self.moves = flag("rules", rules), checked_length(moves, "moves", 0)

    def messages(self, table: Table, complaint: str = "") -> Messages:
        """The prompt for the seat to move. A `complaint` says why it is asked again."""
        game, view = table.definition, table.view()
        legal = [_line(game, game.actions[action], view) for action in table.legal_actions()]
        latest = table.last_moves(table.seat, self.moves) if self.moves else []
        recalled = game.recall(view) if game.recall else []
        changed = ", ".join(variations(game.options, view["rules"]))
        parts = [
            f"You are seat {table.seat}.",
            f"Options: {changed}." if changed and not self.rules else "",
            "\n".join([game.text(view), *map(printable, recalled)]),
            "\n".join(["The latest moves, oldest first:", *latest]) if latest else "",
            "\n".join(["Legal moves:", *legal]),
            f"Your last reply could not be used. {complaint}" if complaint else "",
            'Choose one. End your reply with "Move:" and its name.',
        ]
        question = {"role": "user", "content": "\n\n".join(filter(None, parts))}
        if not self.rules:
            return [question]
        return [{"role": "system", "content": game.rules_page(view["rules"]).strip()}, question]


def _line(game: Game, action: str, view: View) -> str:
    effect = meaning(game, action, view)
    return f"- {action} ({effect})" if effect else f"- {action}"
