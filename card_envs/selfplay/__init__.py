"""Self-play for your own training loop: every seat's decisions, each with its own seat's return."""

from card_envs.engine.rewards import Reward, Transition
from card_envs.selfplay.collector import Collector
from card_envs.selfplay.policy import Context, Policy
from card_envs.selfplay.rollout import Rollout

__all__ = ["Collector", "Context", "Policy", "Reward", "Rollout", "Transition"]
