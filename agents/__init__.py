"""Agents: the protocol that they follow, and the baselines by name."""

from card_envs.agents.loading import AgentLike, choose, load_agent
from card_envs.engine.decisions import Agent, AgentError, Decisions

__all__ = ["Agent", "AgentError", "AgentLike", "Decisions", "choose", "load_agent"]
