"""The checkpoint: all that a run needs to carry on, in one safetensors file."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from card_envs.agents.baselines import as_it_began
from card_envs.agents.networks.numpy_network import Network
from card_envs.agents.networks.weights import (
    Tensors,
    from_tensors,
    read_tensors,
    to_tensors,
    write_tensors,
)
from card_envs.engine.registry import find_game

FORMAT = 3
"""Format 2 adds the average policy, its damping and an extractor.

Format 3 adds signatures, spans, the agents' names, the workers, and an algorithm's own layers.
"""
_BASELINES = {1: "ppo-v1", 2: "expert-v1 ppo-v2"}  # of the formats that keep no names
_COUNTERS = ("steps", "seconds", "curve", "best_score", "best_steps")


@dataclass
class Checkpoint:
    """A run's state. Games in progress are not kept: a resumed run deals new ones."""

    current: Network
    best: Network
    average: Network
    anchor: Network | None = None
    pool: list[Network] = field(default_factory=list)
    optimiser: Tensors = field(default_factory=dict)
    auxiliary: Tensors = field(default_factory=dict)
    met: list[str] = field(default_factory=list)
    damping: dict[str, Any] = field(default_factory=dict)
    signatures: dict[str, str | None] = field(default_factory=dict)
    """A hash of each agent and extractor that the run was trained with."""
    names: dict[str, str] = field(default_factory=dict)
    """Each agent's name with its version, under the name that the settings give it."""
    workers: list[int] = field(default_factory=list)
    """Each number of workers that it has been trained on, which the weights depend on."""
    steps: int = 0
    seconds: float = 0.0
    curve: list[dict[str, Any]] = field(default_factory=list)
    best_score: float = -1.0
    best_steps: int = 0

    def save(self, path: Path) -> None:
        """Replace the file, whole."""
        networks = {"current": self.current, "best": self.best, "average": self.average}
        networks |= {"anchor": self.anchor} if self.anchor else {}
        networks |= {f"pool{index}": network for index, network in enumerate(self.pool)}
        groups = {name: to_tensors(network) for name, network in networks.items()}
        groups |= {"optimiser": self.optimiser, "auxiliary": self.auxiliary}
        tensors = {
            f"{group}/{key}": each for group in groups for key, each in groups[group].items()
        }
        about = {"format": FORMAT, "game": self.current.game, "pool": len(self.pool)}
        notes = (*_COUNTERS, "damping", "signatures", "names", "met", "workers")
        about |= {name: getattr(self, name) for name in notes}
        write_tensors(path, "checkpoint", tensors, about)

    @classmethod
    def load(cls, path: Path, game: str, extractor_class: str = "") -> Checkpoint:
        """Read a checkpoint of any format."""
        tensors, about = read_tensors(path, "checkpoint", FORMAT)
        found = find_game(game)
        groups: dict[str, Tensors] = {}
        for name, array in tensors.items():
            group, _, key = name.partition("/")
            groups.setdefault(group, {})[key] = array

        def network(group: str) -> Network:
            return from_tensors(groups[group], found, extractor_class)

        try:
            if about["game"] != found.id:
                raise ValueError(f"it is for {about['game']}")
            return cls(
                current=network("current"),
                best=network("best"),
                average=network("current" if about["format"] == 1 else "average"),
                pool=[network(f"pool{index}") for index in range(about["pool"])],
                anchor=network("anchor") if "anchor" in groups else None,
                damping=about["damping"] if about["format"] > 1 else {},
                signatures=dict(about["signatures"]) if about["format"] > 2 else {},
                met=list(about["met"]) if about["format"] > 2 else [],
                names=dict(about.get("names", {})),
                workers=list(about.get("workers", [1])),
                auxiliary=groups.get("auxiliary", {}),
                optimiser=groups.get("optimiser", {}),
                **{name: about[name] for name in _COUNTERS},
            )
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError(f"{path} is no whole checkpoint for {found.id}: {error}.") from None


def as_trained_with(path: Path, name: str) -> str:
    """An agent's name, with the versions of baselines that a checkpoint was trained with."""
    about = read_tensors(path, "checkpoint", FORMAT)[1]
    return as_it_began(name, about.get("names", {}).get(name, _BASELINES.get(about["format"], "")))
