"""Loading an agent from a name, a path, a model or a function."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol, SupportsIndex

from card_envs.agents.baselines import NAMES, baseline, is_baseline
from card_envs.agents.expert.response import with_its_search
from card_envs.agents.networks.agent import NetworkAgent
from card_envs.agents.networks.numpy_network import Network
from card_envs.agents.networks.onnx_network import OnnxNetwork
from card_envs.agents.networks.sb3_model import ModelAgent, as_network_agent, is_model
from card_envs.agents.networks.weights import load_weights
from card_envs.agents.simple.function import FunctionAgent
from card_envs.engine.agent_batch import ask
from card_envs.engine.checks import shown, unknown
from card_envs.engine.decisions import Agent, Decisions
from card_envs.engine.registry import find_game
from card_envs.engine.table import Table
from card_envs.system.files import user_path
from card_envs.system.importing import import_named


class _Model(Protocol):
    def predict(self, *args: Any, **kwargs: Any) -> Any: ...


AgentLike = str | os.PathLike[str] | Agent | _Model | Callable[[dict[str, Any]], Any]
"""Whatever `load_agent` takes: a name, a path, an agent, a model or a function."""

_GREEDY = ":greedy"


def load_agent(agent: AgentLike, game: str) -> Agent:
    """The agent that a name, a path, an object or a function stands for.

    - `random`, `heuristic`, `ppo`, or `search`, which takes a number of playouts: `search:2000`
    - `dmc`, and the suite's held-out networks: `ppo-sibling`, `qv-learning` and `ppo-exploiter`
    - the heuristic's styles: `cautious`, `greedy`, and in Trading Poker `loner`
    - `expert`, which takes a number of rollouts and a network: `expert:2000@runs/first`
    - any of these with its version, as results print it: `ppo-v1`, `search-v1:1000`
    - the path of a run, a weights file, an ONNX file or a saved model; `:greedy` after it, or
      after a shipped network, makes it take its likeliest action instead of sampling
    - the folder of a response that `exploit` has found
    - `package.module:name`, naming one of the next three or a class of them
    - an object with a method `act(decisions)`
    - a SelfPlayPPO, MaskablePPO, PPO, A2C or DQN model, or its policy
    - a function from one PettingZoo observation to an action

    A baseline's name always means the baseline. A folder of that name is `./ppo-v2`, or a `Path`.
    """
    game = find_game(game).id
    if isinstance(agent, os.PathLike):
        return _from_file(user_path(agent), game, greedy=False)
    if isinstance(agent, str):
        return _from_name(agent.strip(), game)
    if isinstance(agent, type):
        agent = agent()
    if isinstance(agent, Agent):
        return agent
    if is_model(agent):
        return ModelAgent.live(agent, game)
    if callable(agent):
        return FunctionAgent(agent)
    raise ValueError(f"An agent is a name, a path, a function or has act(), not {shown(agent)}.")


def choose(agent: AgentLike, table: Table, seed: SupportsIndex | None = None) -> int:
    """The action that an agent takes at a table. The table is left as it is."""
    decisions = Decisions.at(table, seed)
    return int(ask(load_agent(agent, decisions.definition.id), decisions)[0])


def load_network(agent: AgentLike, game: str) -> Network:
    """The layers of a run, a weights file, a shipped network or a SelfPlayPPO model."""
    loaded = as_network_agent(load_agent(agent, game))
    if loaded.greedy:
        raise ValueError(f"Weights can't hold the option of {loaded.name}. Leave out :greedy.")
    if not isinstance(loaded.network, Network):
        raise ValueError(f"{loaded.name} has no weights to take. Name what it was exported from.")
    return loaded.network


def path_name(path: str | os.PathLike[str]) -> str:
    """A path as text that `load_agent` takes for that path, and never for a baseline."""
    text = os.fspath(path)
    return f"./{text}" if is_baseline(text) else text


def _from_name(name: str, game: str) -> Agent:
    if is_baseline(name):
        return baseline(name, game, load_agent)
    greedy = name.lower().endswith(_GREEDY)
    stem = name[: -len(_GREEDY)] if greedy else name
    if stem and os.path.exists(user_path(stem)):  # noqa: PTH110 (it never raises)
        return _from_file(user_path(stem), game, greedy)
    if re.fullmatch(r"\w[\w.]+:[^\W\d][\w.]*", name):
        return _from_module(name, game)
    if re.search(r"[/\\]|\.(safetensors|onnx|zip)$", stem):
        raise ValueError(f"There is no run or weights file at {shown(stem)}. Check the path.")
    others = "A run, a weights file or package.module:name works too."
    raise ValueError(f"{unknown('agent', name, NAMES)} {others}")


def _from_file(path: Path, game: str, greedy: bool) -> Agent:
    name = path_name(path)
    if path.suffix.lower() == ".zip" and path.is_file():
        return ModelAgent.saved(path, name, game, greedy)
    if path.suffix.lower() == ".onnx":
        return NetworkAgent(OnnxNetwork(path, game), name, greedy)
    network, about = load_weights(path, game)
    agent = NetworkAgent(network, name, greedy)
    return with_its_search(agent, path, about) if path.is_dir() else agent


def _from_module(name: str, game: str) -> Agent:
    try:
        found = import_named(name)
        found = found() if isinstance(found, type) else found
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise ValueError(f"Can't load the agent {name!r}. {cause}") from error
    if isinstance(found, Agent) or is_model(found) or not callable(found):
        return load_agent(found, game)
    return FunctionAgent(found, name)
