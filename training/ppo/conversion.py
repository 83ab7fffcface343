"""Building a PyTorch policy, and its optimiser's state, from what files hold."""

from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from torch import Tensor

from card_envs.agents.networks.extractor import find_extractor
from card_envs.agents.networks.numpy_network import Network
from card_envs.agents.networks.weights import Tensors
from card_envs.engine.registry import find_game
from card_envs.training.ppo import SelfPlayPPO
from card_envs.training.ppo.env import marked_space
from card_envs.training.ppo.policy import SelfPlayPolicy, copied


def policy_kwargs(architecture: dict[str, Any]) -> dict[str, Any]:
    """The policy's arguments, from settings or from `Network.architecture`."""
    kwargs = {
        "net_arch": {"pi": list(architecture["layers"]), "vf": list(architecture["value_layers"])},
        "symmetric": architecture["symmetric"],
        "ignore": architecture["ignore"],
    }
    source = architecture["network"]
    return kwargs | ({"features_extractor_class": find_extractor(source)} if source else {})


def to_policy(network: Network) -> SelfPlayPolicy:
    """A policy on the CPU that plays as the network does, and never learns."""
    game = find_game(network.game)
    observations = marked_space(game, network.history)
    actions: Any = spaces.Discrete(len(game.actions))
    with torch.random.fork_rng(devices=[]):
        policy = SelfPlayPolicy(
            observations, actions, lambda _: 0.0, **policy_kwargs(network.architecture())
        )
    policy.load_network(network)
    return policy.requires_grad_(False).eval()


def _moments(model: SelfPlayPPO) -> list[tuple[str, Tensor, bool]]:
    """Each parameter, and whether a checkpoint, which has (outputs, inputs), transposes it."""
    own = [(f"auxiliary.{name}", each, False) for name, each in model.auxiliary.named_parameters()]
    return [
        (name, tensor, name.startswith(("policy.", "value.")) and not transposed)
        for name, (tensor, transposed) in model.policy.named_tensors().items()
    ] + [*own]


def optimiser_tensors(model: SelfPlayPPO) -> Tensors:
    """The optimiser's state, as a checkpoint holds it."""
    return {
        f"{name}.{moment}": copied(value, transposed)
        for name, parameter, transposed in _moments(model)
        for moment, value in model.policy.optimizer.state.get(parameter, {}).items()
    }


def load_optimiser(model: SelfPlayPPO, tensors: Tensors) -> None:
    """Put back what `optimiser_tensors` gave."""
    for name, parameter, transposed in _moments(model):
        for key, array in tensors.items():
            owner, _, moment = key.rpartition(".")
            if owner == name:
                value = torch.tensor(np.array(array.T if transposed else array, order="C"))
                if value.shape not in ((), parameter.shape):  # the fused optimiser trusts them
                    raise ValueError(f"The checkpoint is damaged: {key} does not fit its layer.")
                model.policy.optimizer.state[parameter][moment] = value.to(parameter.device)
