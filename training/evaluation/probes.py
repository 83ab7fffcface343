"""Short fixed games that show how a user's agent plays."""

import pickle

import numpy as np

from card_envs.agents.text import TextAgent
from card_envs.engine.decisions import Agent
from card_envs.engine.options import Rules
from card_envs.engine.registry import GameRef
from card_envs.training.evaluation.matches import Match
from card_envs.training.evaluation.parts import is_users
from card_envs.training.parallel.jobs import packed


def probe(agent: Agent, ref: GameRef, rules: Rules, games: int, steps: int) -> str | None:
    """The agent's actions in every seat of the first steps of some games, or None if it fails."""
    short = rules | {"max_steps": min(rules["max_steps"], steps)}
    everywhere = np.zeros((1, rules["players"]), np.int64)
    batch = Match(ref, short, [agent], everywhere, seed=0, recorded=True).play(range(games))
    return None if batch.failure else repr([record.actions for record in batch.records])


def can_probe(agent: Agent) -> bool:
    """Whether it is a user's own agent, other than a language model, whose replies cost money."""
    return is_users(agent) and not isinstance(agent, TextAgent)


def carries_state(agent: Agent, ref: GameRef, rules: Rules) -> bool:
    """Whether earlier games change the agent's play: fresh copies agree, and a used one differs."""
    if not can_probe(agent):
        return False
    try:
        parcel = packed(agent, "The agent")
    except ValueError:
        return False

    def play(copy: Agent) -> str | None:
        return probe(copy, ref, rules, games=2, steps=24)

    copy = pickle.loads(parcel)
    fresh = play(copy)
    return play(copy) not in (fresh, None) and play(pickle.loads(parcel)) == fresh
