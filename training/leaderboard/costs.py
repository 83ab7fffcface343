"""How long an agent takes over a decision."""

import time
from typing import Any

import numpy as np

from card_envs.engine.decisions import Agent, Decisions
from card_envs.training.evaluate import evaluate


class _Timed:
    def __init__(self, agent: Agent) -> None:
        self._agent, self.counts = agent, {"nanoseconds": 0, "choices": 0}

    def act(self, decisions: Decisions) -> Any:
        began = time.process_time_ns()
        actions = self._agent.act(decisions)
        self.counts["nanoseconds"] += time.process_time_ns() - began
        self.counts["choices"] += int((np.count_nonzero(decisions.masks, axis=1) > 1).sum())
        return actions


def seconds_a_decision(game: str, agent: Agent, players: int, games: int) -> float:
    """Processor time among heuristics, over the decisions that have more than one legal action."""
    evaluate(game, _Timed(agent), "heuristic-v1", 1, players=players)  # it may compile or learn
    counts = evaluate(game, _Timed(agent), "heuristic-v1", games, players=players).agent_counts
    return counts["nanoseconds"] / counts["choices"] / 1e9
