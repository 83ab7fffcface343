"""A best response in a folder: its weights, and for its search a model of its opponent."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from card_envs.agents.expert.agent import ExpertAgent
from card_envs.agents.networks.agent import NetworkAgent
from card_envs.agents.networks.numpy_network import Network
from card_envs.agents.networks.weights import WEIGHTS_FILE, load_weights, save_weights
from card_envs.engine.decisions import Agent

OPPONENT_FILE = "opponent.safetensors"


def searching(policy: NetworkAgent, rollouts: int, opponent: Network) -> ExpertAgent:
    """The policy with search on top, which expects `opponent` in the other seats."""
    return ExpertAgent(policy, rollouts, opponent=NetworkAgent(opponent, "model"))


def save_response(folder: Path, network: Network, rollouts: int, opponent: Network) -> None:
    """Write the response. With no rollouts it does not search, and needs no opponent."""
    if rollouts:
        save_weights(folder / OPPONENT_FILE, opponent)
    save_weights(folder / WEIGHTS_FILE, network, rollouts=rollouts)


def with_its_search(policy: NetworkAgent, folder: Path, about: Mapping[str, Any]) -> Agent:
    """The agent that a folder stands for, given its weights and their metadata."""
    if not about.get("rollouts"):
        return policy
    opponent = load_weights(folder / OPPONENT_FILE, policy.network.game)[0]
    response = searching(policy, about["rollouts"], opponent)
    response.name = policy.name
    return response
