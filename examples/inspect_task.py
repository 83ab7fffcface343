"""Inspect: the puzzles as a task. Run `inspect eval examples/inspect_task.py --model MODEL`."""

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageSystem, ChatMessageUser
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import TaskState, generate

from card_envs.agents.text import messages
from card_envs.training.puzzles import Puzzle, load_puzzles


def sample(puzzle: Puzzle) -> Sample:
    rules, question = (message["content"] for message in messages(puzzle.table()))
    return Sample(
        input=[ChatMessageSystem(content=rules), ChatMessageUser(content=question)],
        target=max(puzzle.values, key=puzzle.score),
        id=f"{puzzle.game}-{puzzle.seed}",
        metadata=vars(puzzle),
    )


@scorer(metrics={"score": [mean(), stderr()], "unusable": [mean()]})
def scaled_regret() -> Scorer:
    """Random play gets 0 and the best move 1. An unusable reply counts as the worst move."""

    async def score(state: TaskState, target: Target) -> Score:
        puzzle = Puzzle(**state.metadata)
        move = puzzle.read(state.output.completion)
        return Score(value={"score": puzzle.score(move), "unusable": move is None}, answer=move)

    return score


@task
def card_puzzles(game: str | None = None) -> Task:
    """All 400 puzzles, or with `-T game=traffic` those of one game."""
    dataset = [sample(puzzle) for puzzle in load_puzzles(game)]
    return Task(dataset, solver=generate(), scorer=scaled_regret(), version="puzzles-v1")
