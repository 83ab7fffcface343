"""How the test was made: `python -m card_envs.training.puzzles.freeze FOLDER`."""

import argparse
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from card_envs.training.puzzles.files import write_puzzles
from card_envs.training.puzzles.making import ROLLOUTS, deal_seeds, puzzles_from
from card_envs.training.puzzles.puzzle import Puzzle
from card_envs.training.suite.protocol import GAMES

PUZZLES_A_GAME = 100


def remade(game: str) -> Iterator[Puzzle]:
    """A game's puzzles in the test. Another processor's rounding may select a few others."""
    deals = deal_seeds(GAMES.index(game), training=False)
    return islice(puzzles_from(game, deals, ROLLOUTS), PUZZLES_A_GAME)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="gets a file for each game")
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    for each in GAMES:
        write_puzzles(folder / f"{each}.jsonl", remade(each))
