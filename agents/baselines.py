"""The built-in agents by name. A name with a version means the same agent in every release."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from card_envs.agents.expert import agent as expert
from card_envs.agents.heuristics import styles
from card_envs.agents.heuristics.agent import HeuristicAgent
from card_envs.agents.networks.agent import NetworkAgent
from card_envs.agents.networks.sb3_model import as_network_agent
from card_envs.agents.networks.weights import load_weights
from card_envs.agents.search import agent as search
from card_envs.agents.simple.random import RandomAgent
from card_envs.engine.checks import shown
from card_envs.engine.decisions import Agent, name_of

_NETWORKS = ("ppo", "dmc", "ppo-sibling", "qv-learning", "ppo-exploiter")
NAMES = ("random", "heuristic", "search", "expert", *_NETWORKS, *styles.NAMES)
_RESERVED = "A file of your own by that name takes ./ before it, and a module needs another name."
_SHIPPED = Path(__file__).with_name("shipped")
_UNBEATEN = {("ppo", "trading_poker-v0"): 2}
"""What a name without a version means, where the latest version is weaker."""
_NAME = re.compile(
    rf"(?P<kind>{'|'.join(NAMES)})(-v(?P<version>\d{{1,6}}))?(:(?P<option>[^@]*))?(@(?P<network>.*))?",
    re.DOTALL | re.IGNORECASE,
)
_Named = TypeVar("_Named")


def is_baseline(name: str) -> bool:
    """Whether a name is reserved for a baseline, as it is in any case, version and option."""
    return _NAME.fullmatch(name.strip()) is not None


def baseline(name: str, game: str, load: Callable[[str, str], Agent]) -> Agent:
    """The baseline of that name. `load` finds the network that an expert names after its `@`."""
    match = _NAME.fullmatch(name)
    assert match
    kind, option, network = match["kind"].lower(), match["option"], match["network"]
    version = int(match["version"]) if match["version"] else None
    agent: Agent
    match kind, option and option.lower(), network:
        case "random", None, None:
            agent = RandomAgent()
        case "heuristic", None, None:
            agent = HeuristicAgent(game)
        case _, None, None if kind in styles.NAMES:
            agent = HeuristicAgent(game, kind)
        case _, None | "greedy", None if kind in _NETWORKS:
            shipped, about = load_weights(shipped_weights(game, version, kind), game)
            agent = NetworkAgent(shipped, f"{kind}-v{about['version']}", greedy=bool(option))
        case "search", _, None:
            playouts = _size(kind, option, "playouts", search.DEFAULT_PLAYOUTS, search.MAX_PLAYOUTS)
            agent = search.SearchAgent(game, playouts)
        case "expert", _, _:
            rollouts = _size(kind, option, "rollouts", expert.DEFAULT_ROLLOUTS, expert.MAX_ROLLOUTS)
            own, searcher = ("ppo-v2", 1) if version == 1 else ("ppo", expert.VERSION)
            policy = as_network_agent(load(own if network is None else network, game))
            agent = expert.ExpertAgent(policy, rollouts, version=searcher)
        case _:
            extra = f":{option}" if network is None else f"@{network}"
            raise ValueError(f"The baseline {kind} takes no option {shown(extra)}. {_RESERVED}")
    known = re.split("[:@]", name_of(agent))[0]
    if version is not None and known != f"{kind}-v{version}":
        raise ValueError(f"There is no agent {shown(name)}. This release has {known}.")
    return agent


def as_it_began(agent: _Named, stored: str) -> _Named | str:
    """A baseline such as `ppo` or `expert:9@ppo`, in the versions that a stored name has."""
    match = _NAME.fullmatch(agent.strip()) if isinstance(agent, str) else None
    if not match:
        return agent
    then = re.search(rf"(?:^|[ @]){match['kind']}-v(\d+)", stored, re.IGNORECASE)
    parts = {
        "-v": match["version"] or (then and then[1]),
        ":": match["option"],
        "@": match["network"] and as_it_began(match["network"], stored),
    }
    return match["kind"] + "".join(sign + text for sign, text in parts.items() if text is not None)


def _size(kind: str, text: str | None, unit: str, default: int, most: int) -> int:
    """The budget that follows a colon, as people type numbers."""
    if text is None:
        return default
    if not (digits := re.fullmatch(r"(\d{1,20}|\d{1,3}([,_]\d{3}){1,5})(\.0{1,2})?", text.strip())):
        hint = f" {_RESERVED}" if text.isidentifier() else ""
        raise ValueError(
            f"{kind} takes 1 to {most:,} {unit}, as in {kind}:2000, not {shown(text)}.{hint}"
        )
    return int(digits[1].replace(",", ""))


def shipped_weights(game: str, version: int | None = None, kind: str = "ppo") -> Path:
    """The file of one version of a network such as `ppo`, by default the game's best."""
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
    return files[_UNBEATEN.get((kind, game), max(files)) if version is None else version]
