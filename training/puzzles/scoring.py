"""Putting the test's puzzles to an agent."""

import logging
import os
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import SupportsIndex

import numpy as np

import card_envs
from card_envs.agents import Agent, AgentLike, load_agent
from card_envs.agents.text.cache import caching
from card_envs.core.chance import mix
from card_envs.engine.agent_batch import ask, blame
from card_envs.engine.checks import checked_seed
from card_envs.engine.decisions import FORFEIT
from card_envs.engine.table import Table
from card_envs.system.blas import one_blas_thread
from card_envs.system.files import user_path
from card_envs.training.evaluation.generators import seeded
from card_envs.training.evaluation.matches import counts_of
from card_envs.training.evaluation.parts import text_agents
from card_envs.training.puzzles.files import TEST, load_puzzles
from card_envs.training.puzzles.puzzle import Puzzle, decisions_at
from card_envs.training.puzzles.results import PuzzleScore
from card_envs.training.suite.entries import agents_by_game, default_name

_log = logging.getLogger("card_envs.puzzles")


def score_puzzles(
    agent: AgentLike | Mapping[str, AgentLike],
    seed: SupportsIndex = 0,
    *,
    only: str | Collection[str] | None = None,
    cache: str | os.PathLike[str] | None = None,
) -> PuzzleScore:
    """Ask one agent, or a dict of one for each game, for a move in each of the test's puzzles.

    `only` picks games, and `{game}` in an agent's name stands for each game's. `seed` decides the
    agent's luck, and never the puzzles. The file `cache` keeps a language model's replies as they
    arrive, so that a second run asks for none of them again.
    """
    number, file = checked_seed(seed), None if cache is None else user_path(cache)
    agents = {game: load_agent(each, game) for game, each in agents_by_game(agent, only).items()}
    models = [model for each in agents.values() for model in text_agents(each)]
    if any(model.on_unusable == "random" for model in models):
        raise ValueError("The puzzles give no credit for random moves. Leave out on_unusable.")
    if file and all(model.cache.path for model in models):
        raise ValueError("A cache is for a TextAgent that has none of its own. Leave it out.")
    moves, scores, counts = {}, {}, Counter[str]()
    for game, each in agents.items():
        puzzles = load_puzzles(game)
        counts.subtract(counts_of(each))
        with caching(text_agents(each), file):
            moves[game] = _moves(each, puzzles, number)
        counts.update(counts_of(each))
        scores[game] = list(map(Puzzle.score, puzzles, moves[game]))
        _log.info("Answered %s.", game)
    name = default_name(agents.values())
    return PuzzleScore(name, TEST, number, moves, scores, dict(counts), card_envs.__version__)


@one_blas_thread()
def _moves(agent: Agent, puzzles: Sequence[Puzzle], seed: int) -> list[str | None]:
    """The agent's moves in one game's puzzles. As in the suite, a batch has one size of table."""
    moves: list[str | None] = [None] * len(puzzles)
    for players in sorted({puzzle.players for puzzle in puzzles}):
        places = [place for place, puzzle in enumerate(puzzles) if puzzle.players == players]
        tables = [puzzles[place].table() for place in places]
        seeds = np.array([mix(seed, puzzles[place].seed) for place in places])
        with seeded([agent], int(seeds[0])):
            actions = ask(agent, decisions_at(tables, seeds), may_forfeit=True).tolist()
        for place, table, action in zip(places, tables, actions, strict=True):
            moves[place] = _named(agent, table, action)
    return moves


def _named(agent: Agent, table: Table, action: int) -> str | None:
    if action == FORFEIT:
        return None
    if action not in table.legal_actions():
        raise blame(agent, table, "chose an illegal action.", action, table.refusal(action))
    return table.action_names[action]
