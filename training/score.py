"""One score for an agent, on a fixed suite of tables."""

import os
from collections.abc import Collection, Mapping
from typing import SupportsIndex

from card_envs.agents import AgentLike
from card_envs.agents.baselines import as_it_began
from card_envs.engine.checks import checked_seed, choice
from card_envs.training.evaluation.folder import ResultFolder
from card_envs.training.evaluation.journal import stored_header
from card_envs.training.evaluation.matches import entrants
from card_envs.training.parallel.workers import Workers
from card_envs.training.suite.entries import agents_by_game, default_name, default_size, one_or_many
from card_envs.training.suite.protocol import MAIN, SIZES, SUITE, SUITES, TRACKS
from card_envs.training.suite.scores import Cell, Estimate, Score
from card_envs.training.suite.scoring import Scoring

__all__ = ["Cell", "Estimate", "Score", "score"]


def score(
    agent: AgentLike | Mapping[str, AgentLike],
    size: str | None = None,
    seed: SupportsIndex = 0,
    *,
    suite: str | None = None,
    only: str | Collection[str] | None = None,
    tracks: str | Collection[str] = TRACKS,
    name: str | None = None,
    out: str | os.PathLike[str] | None = None,
    resume: bool = False,
    overwrite: bool = False,
    workers: SupportsIndex | None = None,
    ray: bool | str = False,
) -> Score:
    """Play the suite with one agent, or with a dict of one for each game. `only` picks games.

    In an agent's name, `{game}` stands for each game's: `"runs/{game}-seed-0"`.
    `suite` is `cards-v1` or `cards-v2`. Left out, it is the latest, or the one that is resumed.
    `size` is `full`, `quick`, `small` or `tiny`. Left out, it is `tiny` for a `TextAgent`, `small`
    for `search` and `expert`, and otherwise `full`. The main track is always among `tracks`.
    Publish `seed` 0, and tune on others. Results with one `name` count as runs of one method.
    The folder `out` gets the progress, from which `resume` carries on, and then `score.json`.
    If an agent fails, `Stopped` has the score of the games that were finished.
    """
    folder, pool = ResultFolder.of("score", out, resume, overwrite), Workers(workers, ray)
    named, header = agents_by_game(agent, only), stored_header(folder)
    suite = choice("suite", header.get("suite", SUITE) if suite is None else suite, SUITES)
    began = dict(zip(named, header.get("agents", ()), strict=False))
    agents = {
        game: entrants([as_it_began(each, str(began.get(game)))], game, pool)[0]
        for game, each in named.items()
    }
    size = default_size(agents.values()) if size is None else choice("size", size, SIZES)
    chosen = {MAIN, *(choice("track", each, TRACKS) for each in one_or_many(tracks))}
    name = name or default_name(agents.values())
    return Scoring(str(name), agents, suite, chosen, size, checked_seed(seed)).run(folder, pool)


if __name__ == "__main__":
    from card_envs.training.cli import run_script

    run_script("score")
