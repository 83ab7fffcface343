"""Between a PyTorch policy and a `Network`, which is what files hold and agents run."""

from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from torch import Tensor, nn

from card_envs.adapters.shared import observation_box
from card_envs.agents.networks.extractor import find_extractor
from card_envs.agents.networks.numpy_network import Network
from card_envs.agents.networks.weights import Tensors, from_tensors, to_tensors
from card_envs.engine.registry import find_game
from card_envs.training.ppo.policy import SelfPlayPolicy
from card_envs.training.ppo.sparse import InputLayer


def policy_kwargs(architecture: dict[str, Any]) -> dict[str, Any]:
    """From settings, or from `Network.architecture`."""
    kwargs = {
        "net_arch": {"pi": list(architecture["layers"]), "vf": list(architecture["value_layers"])},
        "symmetric": architecture["symmetric"],
        "ignore": architecture["ignore"],
    }
    source = architecture["network"]
    return kwargs | ({"features_extractor_class": find_extractor(source)} if source else {})


def _named(policy: SelfPlayPolicy) -> dict[str, tuple[Tensor, bool]]:
    """Each tensor under its name in a weights file, and whether it is transposed there."""
    hidden = policy.mlp_extractor
    own = policy.features_extractor.state_dict(keep_vars=True)
    named = {f"extractor.{name}": (tensor, False) for name, tensor in own.items()}
    for stack, modules in (
        ("policy", [*hidden.policy_net, policy.action_net]),
        ("value", [*hidden.value_net, policy.value_net]),
    ):
        layers = [each for each in modules if isinstance(each, nn.Linear | InputLayer)]
        for depth, layer in enumerate(layers):
            named[f"{stack}.{depth}.weights"] = layer.weight, isinstance(layer, nn.Linear)
            named[f"{stack}.{depth}.biases"] = layer.bias, False
    return named


def _copied(tensor: Tensor, transposed: bool) -> Any:
    array = tensor.numpy(force=True)
    return np.array(array.T if transposed else array, order="C")


def to_network(policy: SelfPlayPolicy, extractor_class: str) -> Network:
    """A copy of the policy as it is now."""
    tensors = {name: _copied(*each) for name, each in _named(policy).items()}
    frames = Network(policy.game.id, policy.relabel.canonicalizer, (), ())
    network = from_tensors(tensors | to_tensors(frames), policy.game, extractor_class)
    return network.scaled(policy.logit_scale)


def load_network_into(policy: SelfPlayPolicy, network: Network) -> None:
    tensors = to_tensors(network.scaled(1 / policy.logit_scale))
    with torch.no_grad():
        for name, (tensor, transposed) in _named(policy).items():
            tensor.copy_(torch.as_tensor(tensors[name].T if transposed else tensors[name]))
    policy.relabel.rescale(network.canonicalizer.scale)


def to_policy(network: Network) -> SelfPlayPolicy:
    """A policy on the CPU that plays as the network does, and never learns."""
    game = find_game(network.game)
    observations = observation_box(game, np.dtype(np.int8))
    vars(observations)["game"] = game.id
    actions: Any = spaces.Discrete(len(game.actions))
    with torch.random.fork_rng(devices=[]):
        policy = SelfPlayPolicy(
            observations, actions, lambda _: 0.0, **policy_kwargs(network.architecture())
        )
    load_network_into(policy, network)
    return policy.requires_grad_(False).eval()


def _moments(policy: SelfPlayPolicy) -> list[tuple[str, Tensor, bool]]:
    """Checkpoints hold a layer's moments as (outputs, inputs), however the layer is laid out."""
    return [
        (name, tensor, name.startswith(("policy.", "value.")) and not transposed)
        for name, (tensor, transposed) in _named(policy).items()
    ]


def optimiser_tensors(policy: SelfPlayPolicy) -> Tensors:
    return {
        f"{name}.{moment}": _copied(value, transposed)
        for name, parameter, transposed in _moments(policy)
        for moment, value in policy.optimizer.state.get(parameter, {}).items()
    }


def load_optimiser(policy: SelfPlayPolicy, tensors: Tensors) -> None:
    for name, parameter, transposed in _moments(policy):
        for key, array in tensors.items():
            owner, _, moment = key.rpartition(".")
            if owner == name:
                value = torch.tensor(np.array(array.T if transposed else array, order="C"))
                if value.shape not in ((), parameter.shape):  # the fused optimiser trusts them
                    raise ValueError(f"The checkpoint is damaged: {key} does not fit its layer.")
                policy.optimizer.state[parameter][moment] = value.to(parameter.device)
