"""Game records: one game on each line of a JSON Lines file."""

from __future__ import annotations

import json
import os
import zlib
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any

from card_envs.core.chance import SEEDS
from card_envs.engine.checks import IllegalMove, shown, unknown, whole_number
from card_envs.engine.registry import find_game
from card_envs.engine.snapshots import write_position
from card_envs.engine.table import Table, one_table
from card_envs.records.jsonlines import MAX_LINE, at_line, read_lines
from card_envs.system.files import user_path, write_atomically

FORMAT = 1


@dataclass(frozen=True, repr=False)
class Record:
    """All that it takes to replay one game, finished or not."""

    game: str
    """The game's name, without its version."""
    version: int
    """The game's version."""
    rules: dict[str, Any]
    """Every option's value."""
    seed: int
    """The seed that deals the game, or with a `position` decides the shuffles from there on."""
    actions: tuple[str, ...]
    """The names of the actions, in the order played."""
    result: dict[str, Any]
    """`done`, `truncated`, `winners` and `returns`, as the table has them at the end."""
    position: dict[str, Any] | None = None
    """Where the game began, or None if it began with a deal."""
    agents: tuple[str, ...] | None = None
    """Who sat in each seat."""

    @classmethod
    def of(cls, table: Table, agents: Sequence[str] | None = None) -> Record:
        """The game at a table so far: from its deal, its position or its resample."""
        game, origin = one_table(table).definition, table.origin
        seed, position = origin.dealt_with, None
        if seed is None:
            seed = int(origin.states["seed"][0])
            position = write_position(game, table.checked_rules, origin.states[0])
        actions = tuple(game.actions[action] for action in table.actions_played)
        names = _seated(agents, table.players)
        return cls(
            game.name, game.version, table.rules, seed, actions, _result(table), position, names
        )

    def table(self) -> Table:
        """The table after the last action."""
        (table,) = deque(self.replay(), maxlen=1)
        return table

    def tables(self) -> Iterator[Table]:
        """The table before each action, and after the last. Each is yours to keep."""
        return (table.copy() for table in self.replay())

    def replay(self) -> Iterator[Table]:
        """Yield one table as it moves on. Raise `ValueError` where record and rules disagree."""
        game = find_game(f"{self.game}-v{self.version}")
        rules = game.rules(self.rules)
        if self.position is None:
            table = Table(game.id, self.seed, **rules)
        else:
            table = Table.from_position(self.position, self.seed)
            if table.definition is not game or table.checked_rules != rules:
                raise ValueError("Its position is of another game, or has other rules.")
        yield table
        for number, action in enumerate(self.actions, 1):
            try:
                table.play(action)
            except IllegalMove as error:
                raise ValueError(f"Its action {number} does not replay. {error}") from None
            yield table
        if _result(table) != self.result:
            ending = json.dumps(_result(table))
            raise ValueError(f"Its result is not the one that its actions lead to: {ending}")

    def __repr__(self) -> str:
        return f"<Record {self.game}-v{self.version}, {len(self.actions)} actions>"


Records = Iterable[Record] | str | os.PathLike[str]


def read_records(path: str | os.PathLike[str]) -> Iterator[Record]:
    """The records in a file, one at a time, each checked by replaying it.

    A line that was edited, or is no record, raises `ValueError` with its number.
    """
    return (record for record, _ in _from_file(path))


def played_out(records: Records) -> Iterator[tuple[Record, Table]]:
    """Each of some records, or of a file of them, checked, with the table at its end."""
    return _from_file(records) if isinstance(records, str | os.PathLike) else _replayed(records)


def _from_file(path: str | os.PathLike[str]) -> Iterator[tuple[Record, Table]]:
    file = user_path(path)
    for number, value in read_lines(file):
        try:
            checked = _read(value)
        except ValueError as error:
            raise at_line(file, number, error) from None
        yield checked


def write_records(path: str | os.PathLike[str], records: Iterable[Record]) -> None:
    """Write a file of records, one at a time. It replaces an old one only once it is whole."""
    write_atomically(user_path(path), (as_line(each).encode() for each, _ in _replayed(records)))


def _replayed(records: Iterable[Record]) -> Iterator[tuple[Record, Table]]:
    """Records from memory, checked as those from a file are: their fields may have been edited."""
    if not isinstance(records, Iterable):
        raise ValueError(f"Expected a list of records, not {shown(records)}.")
    for index, record in enumerate(records):
        if not isinstance(record, Record):
            raise ValueError(f"Expected a Record, such as Record.of(table), not {shown(record)}.")
        try:
            checked = _read({"format": FORMAT, **vars(record)})
        except ValueError as error:
            raise ValueError(f"Record {index}: {error}") from None
        yield checked


def as_line(record: Record) -> str:
    """A record as its line of a file."""
    values = {"format": FORMAT} | {k: v for k, v in vars(record).items() if v is not None}
    line = json.dumps(values | {"check": _check(record)}, separators=(",", ":"))
    if len(line) > MAX_LINE:
        raise ValueError(f"This game is too long: a record holds {MAX_LINE:,} characters at most.")
    return line + "\n"


def _result(table: Table) -> dict[str, Any]:
    return {key: getattr(table, key) for key in ("done", "truncated", "winners", "returns")}


def _check(record: Record) -> str:
    """A checksum that shows an edit which still replays, such as to an agent's name."""
    content = {key: value for key, value in vars(record).items() if key != "result"}
    return f"{zlib.crc32(json.dumps(content, sort_keys=True).encode()):08x}"


def _seated(agents: object, players: int) -> tuple[str, ...] | None:
    if agents is None:
        return None
    names = _texts("agents", agents)
    if len(names) != players:
        raise ValueError(f"agents must name each of the {players} seats, not {len(names)}.")
    return names


def _texts(key: str, value: object) -> tuple[str, ...]:
    if not isinstance(value, list | tuple) or not all(isinstance(each, str) for each in value):
        raise ValueError(f"{key} must be a list of names, not {shown(value)}.")
    return tuple(value)


def _read(value: Any) -> tuple[Record, Table]:
    if not isinstance(value, dict) or not {"format", "game", "actions"} <= value.keys():
        raise ValueError("It is no card-envs record, which has a format, a game and actions.")
    if whole_number("format", value["format"], 1, 2**31) > FORMAT:
        raise ValueError(f"It is in format {value['format']}. Upgrade card-envs to open it.")
    keys = ["format", "check", *(each.name for each in fields(Record))]
    for key in value:
        if key not in keys:
            raise ValueError(unknown("key", key, keys))
    for key in ("rules", "result"):
        if not isinstance(value.get(key), dict):
            raise ValueError(f"{key} must be an object, not {shown(value.get(key))}.")
    version = whole_number("version", value.get("version"), 0, 999_999)
    game = find_game(f"{find_game(value['game']).name}-v{version}")
    rules = game.rules(value["rules"])
    record = Record(
        game=game.name,
        version=version,
        rules=rules,
        seed=whole_number("seed", value.get("seed"), 0, SEEDS - 1),
        actions=_texts("actions", value["actions"]),
        result=value["result"],
        position=value.get("position"),
        agents=_seated(value.get("agents"), rules["players"]),
    )
    table = record.table()
    if "check" in value and value["check"] != _check(record):
        raise ValueError("It was edited: its check does not match. If you meant to, remove check.")
    return record, table
