"""Who plays the suite's games, and at what size."""

import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path

from card_envs.agents import Agent, AgentLike
from card_envs.agents.expert.agent import ExpertAgent
from card_envs.agents.networks.provenance import provenance_of
from card_envs.agents.search.agent import SearchAgent
from card_envs.agents.text import TextAgent
from card_envs.engine.decisions import name_of
from card_envs.engine.registry import find_game
from card_envs.training.suite.protocol import GAMES, HELD_OUT, Suite


def agents_by_game(
    agent: AgentLike | Mapping[str, AgentLike], only: str | Collection[str] | None
) -> dict[str, AgentLike]:
    """The agent for each game that is to be played, by the game's id and in the suite's order."""
    given = agent.items() if isinstance(agent, Mapping) else [(game, agent) for game in GAMES]
    agents = {suite_game(game): each for game, each in given}
    if len(agents) < len(given):
        raise ValueError("A game is named twice. Give one agent for each.")
    games = set(agents if only is None else map(suite_game, one_or_many(only)))
    if missing := games - set(agents):
        raise ValueError(f"No agent is given for {', '.join(sorted(missing))}.")
    if not games:
        raise ValueError("There is nothing to score. Name at least one game.")
    return {game: _for_game(agents[game], game) for game in GAMES if game in games}


def suite_game(name: str) -> str:
    """A game's id in the suite, which need not be its latest version."""
    ids = {game.rpartition("-")[0]: game for game in GAMES}
    if (found := find_game(name).name) not in ids:
        raise ValueError(f"The suite has no game {found}. Its games are {', '.join(ids)}.")
    return ids[found]


def _for_game(agent: AgentLike, game: str) -> AgentLike:
    if isinstance(agent, str | os.PathLike) and "{game}" in os.fspath(agent):
        text = os.fspath(agent).replace("{game}", find_game(game).name)
        return text if isinstance(agent, str) else Path(text)
    return agent


def one_or_many(names: str | Collection[str]) -> Collection[str]:
    """One name, or several, as a collection."""
    return [names] if isinstance(names, str) else names


def default_name(agents: Collection[Agent]) -> str:
    """The name of a method that was given none."""
    return ", ".join(dict.fromkeys(map(name_of, agents)))


def held_out_among(agents: Collection[Agent], suite: Suite) -> str:
    """The suite's held-out agents, in any version, that these have met in training."""
    tables = (each.opponents for each in suite.setups if each.track == HELD_OUT)
    kinds = {_kind(name) for opponents in tables for name in opponents}
    met = {name for agent in agents for name in provenance_of(agent).get("met", ())}
    return ", ".join(sorted(name for name in met if _kind(name) in kinds))


def _kind(name: str) -> str:
    return re.sub(r"(-v\d+)?(:greedy)?$", "", name.strip().lower().rpartition("@")[2])


def default_size(agents: Collection[Agent]) -> str:
    """The size that the slowest of these agents can afford."""
    for size, slow in ("tiny", TextAgent), ("small", SearchAgent | ExpertAgent):
        if any(isinstance(agent, slow) for agent in agents):
            return size
    return "full"
