"""A round robin on common deals."""

import os
from collections.abc import Sequence
from typing import Any, SupportsIndex

from card_envs.agents import AgentLike
from card_envs.agents.baselines import as_it_began
from card_envs.engine.checks import checked_seed
from card_envs.engine.registry import GameRef, find_game
from card_envs.system.extras import require_extra
from card_envs.training.evaluation.folder import ResultFolder
from card_envs.training.evaluation.journal import stored_header
from card_envs.training.evaluation.matches import entrants, whole_deals
from card_envs.training.evaluation.nash import NashAverage
from card_envs.training.evaluation.ratings import Rating
from card_envs.training.evaluation.round_robin import RoundRobin
from card_envs.training.evaluation.standings import Tournament
from card_envs.training.parallel.workers import Workers

__all__ = ["NashAverage", "Rating", "Tournament", "tournament"]

MAX_AGENTS = 32


def tournament(
    game: str,
    agents: Sequence[AgentLike],
    games: SupportsIndex = 2_000,
    seed: SupportsIndex | None = 0,
    *,
    out: str | os.PathLike[str] | None = None,
    resume: bool = False,
    overwrite: bool = False,
    workers: SupportsIndex | None = None,
    ray: bool | str = False,
    **rules: Any,
) -> Tournament:
    """Evaluate each agent against each other for `games` games, and rank them in two ways.

    The folder `out` gets the progress, from which `resume` carries on, and then the results.
    If an agent fails, `Stopped` has the matrix so far.
    """
    if not isinstance(agents, list | tuple) or not 2 <= len(agents) <= MAX_AGENTS:
        raise ValueError(f"A tournament takes a list of 2 to {MAX_AGENTS} agents.")
    require_extra("tournament", "A tournament", "choix", "scipy", *(["matplotlib"] if out else []))
    folder = ResultFolder.of("tournament", out, resume, overwrite)
    game, agents = _versions_of(stored_header(folder), game, agents)
    ref, pool = GameRef(game), Workers(workers, ray)
    settled = ref.game.rules(rules)
    deals, field = whole_deals(games, settled["players"]), entrants(agents, game, pool)
    return RoundRobin(ref, settled, field, deals, checked_seed(seed)).run(folder, pool)


def _versions_of(
    header: dict[str, Any], game: str, agents: Sequence[AgentLike]
) -> tuple[str, Sequence[AgentLike]]:
    """The game and the agents, with each name that has no version as the header resolved it."""
    name, names = find_game(game).name, header.get("agents")
    if game.strip().lower() == name and str(header.get("game")).startswith(f"{name}-v"):
        game = header["game"]
    if isinstance(names, list) and len(names) == len(agents):
        agents = [as_it_began(each, str(then)) for each, then in zip(agents, names, strict=True)]
    return game, agents


if __name__ == "__main__":
    from card_envs.training.cli import run_script

    run_script("tournament")
