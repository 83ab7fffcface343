"""Files of puzzles, with one on each line, and the frozen ones that are the test."""

import json
import os
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from statistics import fmean
from typing import Any

from card_envs.core.chance import SEEDS
from card_envs.engine.checks import IllegalMove, real_number, shown, unknown, whole_number
from card_envs.engine.registry import find_game
from card_envs.records.jsonlines import at_line, read_lines
from card_envs.system.files import user_path, write_atomically
from card_envs.training.puzzles.puzzle import Puzzle, legal_moves
from card_envs.training.suite.entries import suite_game
from card_envs.training.suite.protocol import GAMES

FORMAT = 1
TEST = "puzzles-v1"
"""Papers cite the test by name, so any change to its files or its score needs a new one."""
TEST_FOLDER = Path(__file__).with_name("shipped") / TEST
_KEYS = ["format", *(each.name for each in fields(Puzzle))]


def load_puzzles(game: str | None = None) -> list[Puzzle]:
    """The test's puzzles, of one game or of all four. Never train on them."""
    games = GAMES if game is None else [suite_game(game)]
    return [puzzle for each in games for puzzle in read_puzzles(TEST_FOLDER / f"{each}.jsonl")]


def read_puzzles(path: str | os.PathLike[str]) -> list[Puzzle]:
    """The puzzles in a file, each checked by replaying it."""
    file, puzzles = user_path(path), []
    for number, value in read_lines(file):
        try:
            puzzles.append(_checked(value))
        except ValueError as error:
            raise at_line(file, number, error) from None
    if not puzzles:
        raise ValueError(f"{file} holds no puzzles.")
    return puzzles


def write_puzzles(path: str | os.PathLike[str], puzzles: Iterable[Puzzle]) -> None:
    """Write puzzles as JSON Lines. The file replaces an old one only once it is whole."""
    write_atomically(user_path(path), map(_as_line, puzzles))


def _as_line(puzzle: Puzzle) -> bytes:
    if not isinstance(puzzle, Puzzle):
        raise ValueError(f"Expected a Puzzle, not {shown(puzzle)}.")
    values = {"format": FORMAT} | vars(_checked({"format": FORMAT} | vars(puzzle)))
    return f"{json.dumps(values, separators=(',', ':'))}\n".encode()


def _checked(value: Any) -> Puzzle:
    if not isinstance(value, dict) or not {"format", "values"} <= value.keys():
        raise ValueError("It is no card-envs puzzle, which has a format and values.")
    if whole_number("format", value["format"], 1, 2**31) > FORMAT:
        raise ValueError(f"It is in format {value['format']}. Upgrade card-envs to open it.")
    for key in sorted(value.keys() ^ _KEYS):
        raise ValueError(f"It has no {key}." if key in _KEYS else unknown("key", key, _KEYS))
    game, actions, values = find_game(value["game"]), value["actions"], value["values"]
    if not isinstance(actions, list | tuple) or not all(isinstance(each, str) for each in actions):
        raise ValueError(f"actions must be a list of names, not {shown(actions)}.")
    if not isinstance(values, dict):
        raise ValueError(f"values must be an object, not {shown(values)}.")
    puzzle = Puzzle(
        game=game.id,
        players=game.rules({"players": value["players"]})["players"],
        seed=whole_number("seed", value["seed"], 0, SEEDS - 1),
        actions=tuple(actions),
        values={k: real_number(f"The value of {shown(k)}", v, -1, 1) for k, v in values.items()},
        noise=real_number("noise", value["noise"], 0, 2),
    )
    _check_moves(puzzle)
    return puzzle


def _check_moves(puzzle: Puzzle) -> None:
    try:
        legal = legal_moves(puzzle.table())
    except IllegalMove as error:
        raise ValueError(f"Its actions do not replay. {error}") from None
    if not legal:
        raise ValueError("Its actions end the game, so there is nothing to decide.")
    if puzzle.values.keys() != set(legal):
        raise ValueError(f"Its values must be those of the legal moves: {', '.join(legal)}.")
    if max(puzzle.values.values()) - fmean(puzzle.values.values()) < 1e-9:
        raise ValueError("Its moves all have the same value, so none can be scored.")
