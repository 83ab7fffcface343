"""The checkpoint: all that a run needs to carry on, in one safetensors file."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch

from card_envs.agents.network import Network
from card_envs.agents.weights import Tensors, from_tensors, read_tensors, to_tensors, write_tensors
from card_envs.engine.registry import find_game
from card_envs.training.ppo.model import Model

FORMAT = 1
_COUNTERS = ("steps", "seconds", "curve", "best_score", "best_steps")
_MOMENTS = ("step", "exp_avg", "exp_avg_sq")


@dataclass
class Checkpoint:
    """Games in progress are not kept: a resumed run deals new ones."""

    current: Network
    best: Network
    anchor: Network | None = None
    pool: list[Network] = field(default_factory=list)
    optimiser: Tensors = field(default_factory=dict)
    steps: int = 0
    seconds: float = 0.0
    curve: list[dict[str, Any]] = field(default_factory=list)
    best_score: float = -1.0
    best_steps: int = 0

    def take_from(self, model: Model) -> None:
        self.current = model.network()
        self.optimiser = {
            f"{name}.{moment}": state[moment].numpy(force=True).copy()
            for name, parameter in model.named_layers().items()
            if (state := model.policy.optimizer.state.get(parameter))
            for moment in _MOMENTS
        }

    def give_to(self, model: Model) -> None:
        weights = to_tensors(self.current)
        for name, parameter in model.named_layers().items():
            with torch.no_grad():
                parameter.copy_(torch.as_tensor(weights[name].T))
            if self.optimiser:
                model.policy.optimizer.state[parameter] = {
                    moment: torch.tensor(self.optimiser[f"{name}.{moment}"], device=model.device)
                    for moment in _MOMENTS
                }
        model.num_timesteps = self.steps

    def save(self, path: Path) -> None:
        networks = {"current": self.current, "best": self.best}
        networks |= {"anchor": self.anchor} if self.anchor else {}
        networks |= {f"pool{index}": network for index, network in enumerate(self.pool)}
        groups = {name: to_tensors(network) for name, network in networks.items()}
        groups["optimiser"] = self.optimiser
        tensors = {
            f"{group}/{key}": each for group in groups for key, each in groups[group].items()
        }
        counters = {name: getattr(self, name) for name in _COUNTERS}
        about = {"format": FORMAT, "game": self.current.game, "pool": len(self.pool), **counters}
        write_tensors(path, "checkpoint", tensors, about)

    @classmethod
    def load(cls, path: Path, game: str) -> Checkpoint:
        tensors, about = read_tensors(path, "checkpoint", FORMAT)
        found = find_game(game)
        groups: dict[str, Tensors] = {}
        for name, array in tensors.items():
            group, _, key = name.partition("/")
            groups.setdefault(group, {})[key] = array
        try:
            if about["game"] != found.id:
                raise ValueError(f"it is for {about['game']}")
            return cls(
                current=from_tensors(groups["current"], found),
                best=from_tensors(groups["best"], found),
                pool=[
                    from_tensors(groups[f"pool{index}"], found) for index in range(about["pool"])
                ],
                anchor=from_tensors(groups["anchor"], found) if "anchor" in groups else None,
                optimiser=groups.get("optimiser", {}),
                **{name: about[name] for name in _COUNTERS},
            )
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError(f"{path} is no whole checkpoint for {found.id}: {error}.") from None
