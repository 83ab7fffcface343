"""Telling whether the agents and the code that a run's settings name have changed."""

from collections.abc import Mapping

from card_envs.agents import Agent
from card_envs.agents.networks.canonicalizer import Canonicalizer
from card_envs.agents.networks.extractor import InputSpace, build_extractor
from card_envs.engine.registry import find_game
from card_envs.training.evaluation.identity import code_hash, signature, source_hash
from card_envs.training.runs.own_code import find_algorithm, find_reward
from card_envs.training.settings import Settings


def signatures(settings: Settings, agents: Mapping[str, Agent]) -> dict[str, str | None]:
    """A hash of each of these agents and of the user's code, under the words for it."""
    game, rules = find_game(settings.game), settings.variants()[0]
    hashes: dict[str, str | None] = {
        f"agent {name}": signature(agent, game.id, rules) for name, agent in agents.items()
    }
    if settings.network:
        extractor = build_extractor(settings.network, input_space(settings))
        hashes[f"network {settings.network}"] = source_hash(extractor)
    if ":" in settings.algorithm:
        hashes[f"algorithm {settings.algorithm}"] = code_hash([find_algorithm(settings)])
    if reward := find_reward(settings):
        hashes[f"reward {settings.reward}"] = code_hash([reward])
    return hashes


def input_space(settings: Settings) -> InputSpace:
    """The inputs of the run's network."""
    game = find_game(settings.game)
    view = settings.symmetric, settings.ignore, settings.history
    return InputSpace(game, Canonicalizer.of(game, *view))
