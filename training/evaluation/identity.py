"""Telling whether an agent is the one that played before."""

import re

from card_envs.agents import Agent, AgentLike, load_agent
from card_envs.agents.networks.agent import NetworkAgent
from card_envs.engine.decisions import name_of

_VERSION = re.compile(r"-v\d+")


def identity(agent: Agent) -> str:
    """An agent's name, and for a network a hash of its weights, which may change under one name."""
    return f"{agent.name} {agent.digest()}" if isinstance(agent, NetworkAgent) else name_of(agent)


def fingerprint(agent: Agent) -> str | None:
    """What else decides an agent's play, if it tells: a hash of a model's parameters, say."""
    value = getattr(agent, "fingerprint", None)
    return value if isinstance(value, str) else None


def as_it_began(agent: AgentLike, stored: object, game: str) -> AgentLike:
    """A baseline such as `ppo` or `search:20`, in the version that has the stored identity."""
    then = str(stored).split(" ")[0]
    if not isinstance(agent, str) or not re.match(r"[a-z]+-v\d", then):
        return agent
    now = name_of(load_agent(agent, game))
    only_versions_differ = now != then and _VERSION.sub("", now) == _VERSION.sub("", then)
    return then if only_versions_differ and not _VERSION.search(agent) else agent
