"""The agent that seats a language model."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, SupportsIndex

import numpy as np

from card_envs.agents.text.cache import ReplyCache
from card_envs.agents.text.calling import Caller, Rows
from card_envs.agents.text.prompts import Messages, Prompter, as_text
from card_envs.agents.text.replies import read_move
from card_envs.engine.checks import IllegalMove, choice, flag, real_number, shown, whole_number
from card_envs.engine.decisions import FORFEIT, Decisions, FailedAt
from card_envs.engine.table import Table
from card_envs.system.files import user_path

_MOST_IN_FLIGHT, _MOST_RETRIES = 4096, 1000
_USUAL_SEATS = 4


@dataclass
class Exchange:
    """A prompt, a model's reply to it, and the game in which it was asked."""

    prompt: str
    """The prompt as plain text."""
    reply: str
    """The reply, whole."""
    move: str | None
    """The name of the move that the reply chose, or None if it was unusable."""
    messages: Messages
    """The prompt as chat messages."""
    game: str
    """The game's id."""
    seed: int | None
    """The seed of the deal, or None if the game began at a position."""
    seat: int
    """The seat that was asked."""
    step: int
    """How many decisions the game had seen by then."""
    result: float | None = None
    """That seat's return, or None if the game has not been played out."""


class TextAgent:
    """An agent that asks a language model at each decision that has several legal moves.

    `function` takes a prompt, or with `chat` a list of messages, and returns the reply. It may be
    async. If `batched`, it takes a list of those, all of different deals, and returns a list.
    At most `in_flight` prompts wait at once. `rules` and `moves` are as for `prompt`.

    After a reply that `read_move` refuses, the model is asked once more, with the reason. If it
    fails again, `on_unusable` decides: `forfeit` the game, `raise`, or move at `random`.
    A service's error is retried `retries` times in a row, and so is an async call that takes over
    `timeout` seconds. `cache` names a file that keeps each reply, so that none is asked for twice.
    With `keep`, each `Exchange` is added to `transcript`.
    """

    def __init__(
        self,
        function: Callable[[Any], Any],
        name: str | None = None,
        *,
        rules: bool = True,
        moves: SupportsIndex = 0,
        chat: bool = False,
        batched: bool = False,
        in_flight: SupportsIndex = 16,
        on_unusable: str = "forfeit",
        retries: SupportsIndex = 8,
        timeout: float = 600,
        cache: str | os.PathLike[str] | None = None,
        keep: bool = False,
    ) -> None:
        if not callable(function):
            raise ValueError(
                f"TextAgent takes a function from text to text, not {shown(function)}."
            )
        self.name = name or str(getattr(function, "__name__", type(function).__name__))
        self.counts = Counter(replies=0, unusable_replies=0, forfeits=0, service_errors=0)
        self.cache = ReplyCache(None if cache is None else user_path(cache).absolute(), self.name)
        self.on_unusable = choice("on_unusable", on_unusable, ("forfeit", "raise", "random"))
        self._function, self._prompter = function, Prompter(rules, moves)
        self._chat, self._batched = flag("chat", chat), flag("batched", batched)
        self._in_flight = whole_number("in_flight", in_flight, 1, _MOST_IN_FLIGHT)
        self.least_batch_games = _USUAL_SEATS * self._in_flight  # so many deals, from every seat
        self._retries = whole_number("retries", retries, 0, _MOST_RETRIES)
        self._timeout = real_number("timeout", timeout, 0.001, np.inf)
        self._keeps, self._transcript = flag("keep", keep), list[Exchange]()
        self._unfinished: list[tuple[Exchange, Table]] = []

    @property
    def transcript(self) -> list[Exchange]:
        """With `keep`, every exchange so far."""
        for exchange, table in self._unfinished:
            exchange.result = table.returns[exchange.seat] if table.done else None
        self._unfinished = [each for each in self._unfinished if each[0].result is None]
        return self._transcript

    @property
    def wording(self) -> str:
        """The settings that change what the model is asked, or what its replies lead to."""
        return repr([vars(self._prompter), self._chat, self.on_unusable])

    def __getstate__(self) -> dict[str, Any]:
        if self._keeps:
            raise TypeError("a copy of a TextAgent with keep=True would keep its own transcript")
        return vars(self)

    def act(self, decisions: Decisions) -> list[int]:
        """The move that the model chooses for each row, or `FORFEIT`."""
        actions: list[int] = decisions.masks.argmax(axis=1).tolist()
        rows: list[int] = np.flatnonzero(np.count_nonzero(decisions.masks, axis=1) > 1).tolist()
        complaints = self._ask(decisions, dict.fromkeys(rows, ""), actions)
        for row, complaint in self._ask(decisions, complaints, actions).items():
            if self.on_unusable == "raise":
                raise FailedAt(row) from ValueError(f"two replies were unusable. {complaint}")
            if self.on_unusable == "random":
                legal = np.flatnonzero(decisions.masks[row])
                actions[row] = int(np.random.default_rng(decisions.seeds[row]).choice(legal))
            else:
                actions[row] = FORFEIT
                self.counts["forfeits"] += 1
        return actions

    def _ask(
        self, decisions: Decisions, rows: dict[int, str], actions: list[int]
    ) -> dict[int, str]:
        """Ask at these rows, each with its complaint. Fill in `actions`, and return new ones."""
        tables = {row: decisions.true_table(row) for row in rows}
        chats = {row: self._prompter.messages(tables[row], rows[row]) for row in rows}
        asked = {row: chat if self._chat else as_text(chat) for row, chat in chats.items()}
        keys = {row: self.cache.key(asked[row], int(decisions.seeds[row])) for row in rows}
        replies, complaints = self.cache.read(keys.values()) if rows else {}, {}

        def receive(called: Rows, answer: object) -> None:
            texts = _texts(answer if self._batched else [answer], len(called))
            new = {keys[row]: text for row, text in zip(called, texts, strict=True)}
            self.cache.write(new)
            replies.update(new)

        unpaid = {keys[row]: row for row in rows if keys[row] not in replies}.values()
        at_once = 1 if self._batched else self._in_flight
        caller = Caller(self._function, at_once, self._retries, self._timeout, self.counts)
        try:
            caller.call(self._calls({row: tables[row] for row in unpaid}, asked), receive)
        finally:  # what was answered before a failure is counted and kept too
            for row in (row for row in rows if keys[row] in replies):
                try:
                    actions[row] = self._read(tables[row], chats[row], replies[keys[row]])
                except IllegalMove as error:
                    self.counts["unusable_replies"] += 1
                    complaints[row] = str(error)
        return complaints

    def _calls(self, tables: dict[int, Table], asked: Mapping[int, object]) -> dict[Rows, object]:
        """The rows and the argument of each call. No batch has two prompts of one deal."""
        if not self._batched:
            return {(row,): asked[row] for row in tables}
        seen, layers = Counter[object](), defaultdict[int, list[int]](list)
        for row, table in tables.items():
            seen[deal := _deal_of(table)] += 1
            layers[seen[deal]].append(row)
        size = self._in_flight
        batches = (
            rows[at : at + size] for rows in layers.values() for at in range(0, len(rows), size)
        )
        return {tuple(batch): [asked[row] for row in batch] for batch in batches}

    def _read(self, table: Table, chat: Messages, reply: str) -> int:
        self.counts["replies"] += 1
        where = table.definition.id, table.origin.dealt_with, table.seat, table.steps
        exchange = Exchange(as_text(chat), reply, None, chat, *where)
        if self._keeps:
            self._transcript.append(exchange)
            self._unfinished.append((exchange, table))
        action = read_move(table, reply)
        exchange.move = table.action_names[action]
        return action


def _deal_of(table: Table) -> object:
    """What is the same for all games that began with the same cards, whoever sits where."""
    origin = table.origin
    if origin.dealt_with is None:
        return str(table.definition.hands(origin.states[0]))
    return origin.dealt_with


def _texts(answers: object, count: int) -> list[str]:
    """The replies of one call. None is an empty one: clients give it when a model says nothing."""
    if not isinstance(answers, list | tuple) or len(answers) != count:
        raise ValueError(f"a batch of {count} prompts needs as many replies, not {shown(answers)}.")
    for answer in answers:
        if not isinstance(answer, str | None):
            raise TypeError(f"a reply must be text, not {shown(answer)}.")
    return [answer or "" for answer in answers]
