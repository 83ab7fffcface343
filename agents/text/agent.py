"""The prompt for a decision, and the agent that reads a model's reply to it."""

import inspect
import re
from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, SupportsIndex

import numpy as np

from card_envs.agents.text.calling import replies
from card_envs.engine.checks import choice, flag, shown, whole_number
from card_envs.engine.decisions import Decisions, FailedAt
from card_envs.engine.game import Game, View
from card_envs.engine.moves import checked_length
from card_envs.engine.options import variations
from card_envs.engine.table import Table
from card_envs.text.narration import meaning
from card_envs.text.plain import printable

_MOST_IN_FLIGHT = 4096
_LONGEST_ANSWER = 2000  # of a longer reply, the end is read


def prompt(table: Table, *, rules: bool = True, moves: SupportsIndex = 0) -> str:
    """The text that a `TextAgent` sends: what the seat to move knows, and its legal moves.

    `rules` puts the rules first. `moves` is how many of the latest moves to tell.
    """
    return _prompt(
        Decisions.at(table, 0), 0, flag("rules", rules), checked_length(moves, "moves", 0)
    )


class Exchange(NamedTuple):
    """A prompt, its reply, and the legal move that this named, if any."""

    prompt: str
    """The text that was sent."""
    reply: str
    """The text that came back."""
    move: str | None
    """The action that the reply named, or None if it named no single legal one."""


class TextAgent:
    """Asks a function from text to text, once for each decision that has several legal moves.

    The function may be async. If `batched`, it takes a list of prompts, and returns a list of
    replies. At most `in_flight` prompts wait for a reply at once. With `keep`, each `Exchange` is
    added to the list `transcript`.

    A reply that names no legal move, or several moves, is counted in `counts`, which `evaluate`
    reports. The seat then moves at random, or with `on_unusable="raise"` the agent fails.
    """

    def __init__(
        self,
        function: Callable[[Any], Any],
        name: str | None = None,
        *,
        rules: bool = True,
        on_unusable: str = "random",
        moves: SupportsIndex = 0,
        batched: bool = False,
        in_flight: SupportsIndex = 16,
        keep: bool = False,
    ) -> None:
        if not callable(function):
            raise ValueError(
                f"TextAgent takes a function from text to text, not {shown(function)}."
            )
        self._function, self._rules = function, flag("rules", rules)
        self._raises = choice("on_unusable", on_unusable, ("random", "raise")) == "raise"
        self._moves, self._batched = checked_length(moves, "moves", 0), flag("batched", batched)
        self._in_flight = whole_number("in_flight", in_flight, 1, _MOST_IN_FLIGHT)
        together = self._batched or inspect.iscoroutinefunction(function)
        self.least_batch_games = 4 * self._in_flight if together else 1  # to keep it busy
        self._keeps, self._transcript = flag("keep", keep), list[Exchange]()
        self.name = name or str(getattr(function, "__name__", type(function).__name__))
        self.counts = Counter(replies=0, unusable_replies=0)

    @property
    def transcript(self) -> list[Exchange]:
        """Every exchange so far, if the agent was made with `keep`."""
        return self._transcript

    def __getstate__(self) -> dict[str, Any]:
        if self._keeps:
            raise TypeError("a copy of a TextAgent with keep=True would keep its own transcript")
        return vars(self)

    def act(self, decisions: Decisions) -> list[int]:
        """Prompt the function for each row, and return the moves that it names."""
        actions: list[int] = decisions.masks.argmax(axis=1).tolist()
        rows: list[int] = np.flatnonzero(np.count_nonzero(decisions.masks, axis=1) > 1).tolist()
        prompts = [_prompt(decisions, row, self._rules, self._moves) for row in rows]
        answers = replies(self._function, prompts, self._batched, self._in_flight)
        for row, asked in zip(rows, prompts, strict=True):
            try:
                actions[row] = self._decide(decisions, row, asked, next(answers))
            except Exception as error:
                raise FailedAt(row) from error
        return actions

    def _decide(self, decisions: Decisions, row: int, asked: str, reply: object) -> int:
        if not isinstance(reply, str):
            raise TypeError(f"a reply must be text, not {shown(reply)}.")
        legal: list[int] = np.flatnonzero(decisions.masks[row]).tolist()
        self.counts["replies"] += 1
        named = _move_in(decisions.definition, reply)
        action = named if named in legal else None
        if self._keeps:
            move = None if action is None else decisions.action_names[action]
            self._transcript.append(Exchange(asked, reply, move))
        if action is not None:
            return action
        self.counts["unusable_replies"] += 1
        if self._raises:
            raise ValueError(f"the reply {shown(reply)} names no single legal move.")
        return int(np.random.default_rng(decisions.seeds[row]).choice(legal))


def _prompt(decisions: Decisions, row: int, rules: bool, moves: int) -> str:
    game, view = decisions.definition, decisions.view(row)
    legal = [_line(game, game.actions[each], view) for each in np.flatnonzero(decisions.masks[row])]
    latest = decisions.true_table(row).last_moves(view["seat"], moves) if moves else []
    changed = ", ".join(variations(game.options, view["rules"]))
    parts = [
        game.rules_page(view["rules"]).strip() if rules else "",
        f"You are seat {view['seat']}.",
        f"Options: {changed}." if changed and not rules else "",
        "\n".join([game.text(view), *map(printable, game.recall(view) if game.recall else [])]),
        "\n".join(["The latest moves, oldest first:", *latest]) if latest else "",
        "\n".join(["Legal moves:", *legal]),
        'Choose one. End your reply with "Move:" and its name.',
    ]
    return "\n\n".join(filter(None, parts))


def _line(game: Game, action: str, view: View) -> str:
    effect = meaning(game, action, view)
    return f"- {action} ({effect})" if effect else f"- {action}"


def _move_in(game: Game, reply: str) -> int | None:
    """The one move that is named after the last "Move:", or else in the whole reply."""
    *preamble, answer = re.split(r"(?i)\bmove[*_ ]*:[*_\s]*", reply[-_LONGEST_ANSWER:])
    if preamble:
        answer = answer.partition("\n")[0]
    exact = game.action_names.find(re.sub(r"\(.*", "", answer).strip("`*_-.!\"' \t\r\n"))
    if exact is not None:
        return exact
    named = {game.action_names.find(found) for found in _any_action(game).findall(answer)}
    return named.pop() if len(named) == 1 else None


@cache
def _any_action(game: Game) -> re.Pattern[str]:
    longest_first = "|".join(map(re.escape, sorted(game.actions, key=len, reverse=True)))
    return re.compile(rf"(?<!\w)(?:{longest_first})(?![\w+])", re.IGNORECASE)
