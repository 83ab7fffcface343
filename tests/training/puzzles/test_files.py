"""Files of puzzles, and the frozen test."""

import hashlib
import json
from collections import Counter
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import pytest

from card_envs.training.puzzles import load_puzzles, read_puzzles, write_puzzles
from card_envs.training.puzzles.files import TEST
from card_envs.training.suite.protocol import GAMES, table_sizes

SAMPLE = Path(__file__).parents[2] / "samples" / "puzzles-1.jsonl"


def test_the_test_is_frozen():
    content = json.dumps([vars(puzzle) for puzzle in load_puzzles()])
    assert (TEST, hashlib.sha256(content.encode()).hexdigest()[:16]) == (
        "puzzles-v1",
        "858799a55fb1d33a",
    )


def test_each_puzzle_has_a_deal_of_its_own_and_a_choice_that_matters():
    puzzles = load_puzzles()
    tables = {(game, players): 50 for game in GAMES for players in table_sizes(game)}
    assert Counter((each.game, each.players) for each in puzzles) == tables
    assert len({each.seed for each in puzzles}) == 400
    for puzzle in puzzles:
        values = puzzle.values.values()
        assert max(values) - fmean(values) > 5 * puzzle.noise


def test_the_stored_format_opens_and_is_written_the_same(tmp_path):
    puzzles = read_puzzles(SAMPLE)
    assert puzzles[0].values == {"play 2S": -0.0226, "play 4S": 0.2152, "play QS": 0.341}
    write_puzzles(tmp_path / "again.jsonl", puzzles)
    assert (tmp_path / "again.jsonl").read_text() == SAMPLE.read_text()


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({"format": 2}, "Upgrade card-envs"),
        ({"values": None}, "no card-envs puzzle"),
        ({"noise": None}, "has no noise"),
        ({"seeds": 1}, "Did you mean 'seed'"),
        ({"game": "chess"}, "Unknown game"),
        ({"players": 99}, "players"),
        ({"seed": 1}, "do not replay"),
        ({"actions": "draw"}, "list of names"),
        ({"values": [1]}, "must be an object"),
        ({"values": {"play 2S": "high"}}, "value of 'play 2S' must be a number"),
        ({"values": {"play 2S": 0, "play 4S": 1}}, "legal moves: play 2S, play 4S, play QS"),
        ({"values": dict.fromkeys(["play 2S", "play 4S", "play QS"], 0.1)}, "same value"),
    ],
)
def test_a_damaged_line_is_refused_by_its_number(edit, cause, tmp_path):
    line = SAMPLE.read_text().splitlines()[0]
    edited = {key: value for key, value in (json.loads(line) | edit).items() if value is not None}
    (file := tmp_path / "puzzles.jsonl").write_text(f"{line}\n{json.dumps(edited)}\n")
    with pytest.raises(ValueError, match=f"line 2: .*{cause}"):
        read_puzzles(file)


def test_an_empty_file_is_refused(tmp_path):
    (file := tmp_path / "puzzles.jsonl").touch()
    with pytest.raises(ValueError, match="holds no puzzles"):
        read_puzzles(file)


def test_a_puzzle_that_could_not_be_read_is_not_written(tmp_path):
    puzzle, file = read_puzzles(SAMPLE)[0], tmp_path / "puzzles.jsonl"
    for bad, cause in (replace(puzzle, seed=1), "do not replay"), ("play QS", "Expected a Puzzle"):
        with pytest.raises(ValueError, match=cause):
            write_puzzles(file, [puzzle, bad])
    assert not file.exists()
