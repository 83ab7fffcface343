"""The built-in agents by name. A name with a version means the same agent in every release."""

import re
from collections.abc import Callable
from pathlib import Path

from card_envs.agents.expert import agent as expert
from card_envs.agents.heuristics import styles
from card_envs.agents.heuristics.agent import HeuristicAgent
from card_envs.agents.networks.agent import NetworkAgent
from card_envs.agents.networks.weights import load_weights
from card_envs.agents.search import agent as search
from card_envs.agents.simple.random import RandomAgent
from card_envs.engine.checks import shown
from card_envs.engine.decisions import Agent, name_of

NAMES = ("random", "heuristic", "search", "ppo", "expert", "dmc", *styles.NAMES)
_SHIPPED = Path(__file__).with_name("shipped")
_NAME = re.compile(
    r"(?P<kind>[a-z]+)(-v(?P<version>\d{1,6}))?(:(?P<option>[^@]*))?(@(?P<network>.+))?", re.DOTALL
)


def baseline(name: str, game: str, load: Callable[[str, str], Agent]) -> Agent | None:
    """The agent of that name, or None if it is no baseline's. `load` finds an expert's network."""
    match = _NAME.fullmatch(name)
    if not match or (match["network"] and match["kind"] != "expert"):
        return None
    option, version = match["option"], int(match["version"]) if match["version"] else None
    agent: Agent
    match match["kind"], option:
        case "random", None:
            agent = RandomAgent()
        case "heuristic", None:
            agent = HeuristicAgent(game)
        case style, None if style in styles.NAMES:
            agent = HeuristicAgent(game, style)
        case "ppo" | "dmc" as kind, None | "greedy":
            network, about = load_weights(shipped_weights(game, version, kind), game)
            agent = NetworkAgent(network, f"{kind}-v{about['version']}", greedy=bool(option))
        case "search", _:
            playouts = _size(name, option, "playouts", search.DEFAULT_PLAYOUTS, search.MAX_PLAYOUTS)
            agent = search.SearchAgent(game, playouts)
        case "expert", _:
            rollouts = _size(name, option, "rollouts", expert.DEFAULT_ROLLOUTS, expert.MAX_ROLLOUTS)
            policy = load(match["network"] or "ppo", game)
            if not isinstance(policy, NetworkAgent):
                raise ValueError(
                    f"An expert needs a network with a value, not {shown(name_of(policy))}. "
                    "Name a run, a weights file, an ONNX file or ppo after the @."
                )
            agent = expert.ExpertAgent(policy, rollouts)
        case _:
            return None
    known = re.split("[:@]", name_of(agent))[0]
    if version is not None and known != f"{match['kind']}-v{version}":
        raise ValueError(f"There is no agent {shown(name)}. This release has {known}.")
    return agent


def _size(name: str, text: str | None, unit: str, default: int, most: int) -> int:
    if text is None:
        return default
    if not (digits := re.fullmatch(r"(\d{1,20}|\d{1,3}([,_]\d{3}){1,5})(\.0{1,2})?", text.strip())):
        kind = re.split("[-:]", name)[0]
        raise ValueError(
            f"{kind} takes 1 to {most:,} {unit}, as in {kind}:2000, not {shown(text)}."
        )
    return int(digits[1].replace(",", ""))


def shipped_weights(game: str, version: int | None = None, kind: str = "ppo") -> Path:
    """The file of one version of `ppo` or `dmc`, by default the game's latest."""
    files = {
        int(file.parent.name.removeprefix(f"{kind}-v")): file
        for file in _SHIPPED.glob(f"{kind}-v*/{game}.safetensors")
    }
    if not files:
        raise ValueError(f"No {kind} agent ships for {game}. Train one with: card-envs train")
    if version is not None and version not in files:
        known = ", ".join(f"{kind}-v{each}" for each in sorted(files))
        raise ValueError(
            f"There is no agent '{kind}-v{version}' for {game}. This release has {known}."
        )
    return files[max(files) if version is None else version]
