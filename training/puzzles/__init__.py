"""Single decisions with each move's value: a cheap test for any agent, and rewards for training."""

from card_envs.training.puzzles.files import load_puzzles, read_puzzles, write_puzzles
from card_envs.training.puzzles.making import make_puzzles
from card_envs.training.puzzles.puzzle import Puzzle
from card_envs.training.puzzles.results import PuzzleScore
from card_envs.training.puzzles.scoring import score_puzzles

__all__ = [
    "Puzzle",
    "PuzzleScore",
    "load_puzzles",
    "make_puzzles",
    "read_puzzles",
    "score_puzzles",
    "write_puzzles",
]
