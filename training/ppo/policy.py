"""The actor-critic network, which takes a game's own observations and relabels them itself."""

import math
from collections.abc import Collection
from functools import cached_property
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from numpy.typing import NDArray
from sb3_contrib.common.maskable.distributions import (
    MaskableCategoricalDistribution,
    MaskableDistribution,
)
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor, FlattenExtractor
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from card_envs.agents.networks.canonicalizer import Canonicalizer, card_orders
from card_envs.agents.networks.extractor import InputSpace, find_extractor
from card_envs.agents.networks.history import layout_with
from card_envs.agents.networks.numpy_network import Network
from card_envs.agents.networks.sampling import Order
from card_envs.agents.networks.weights import from_tensors, to_tensors
from card_envs.engine.game import Game
from card_envs.engine.registry import find_game, working_games
from card_envs.training.ppo.muon import Muon
from card_envs.training.ppo.relabel import Relabel
from card_envs.training.ppo.sparse import InputLayer, SparseRows

Inputs = Tensor | SparseRows


class SelfPlayPolicy(MaskableActorCriticPolicy):
    """The policy of `SelfPlayPPO`. Saved models name its module and class, so both must stay.

    Training calls `encode`, `logits` and `outputs`, which work in the canonical frame. The methods
    of Stable-Baselines3 take and give the game's own observations and actions.
    """

    logit_scale = 1.0
    """A `Network`'s logits are this many times the outputs, which may be action values."""

    def __init__(
        self,
        observation_space: spaces.Space[Any],
        action_space: spaces.Space[Any],
        lr_schedule: Schedule,
        *,
        symmetric: bool = True,
        ignore: Collection[str] = (),
        **kwargs: Any,
    ) -> None:
        self.game = _game_of(observation_space, action_space)
        self._view = {"symmetric": symmetric, "ignore": tuple(ignore)}
        history = vars(observation_space).get("history", 0)
        canonicalizer = Canonicalizer.of(self.game, symmetric, ignore, history)
        self.input_space = InputSpace(self.game, canonicalizer)
        self._takes_sparse = False
        defaults: dict[str, Any] = {
            "net_arch": {"pi": [128, 128], "vf": [64, 64]},
            "activation_fn": nn.ReLU,
        }
        if kwargs.setdefault("optimizer_class", Muon) in (Muon, torch.optim.Adam):
            defaults["optimizer_kwargs"] = {"eps": 1e-5, "fused": True}
        super().__init__(observation_space, action_space, lr_schedule, **defaults | kwargs)
        self.relabel = Relabel(canonicalizer, layout_with(self.game, history).size)

    def make_features_extractor(self) -> BaseFeaturesExtractor:
        return self.features_extractor_class(self.input_space, **self.features_extractor_kwargs)

    def _build(self, lr_schedule: Schedule) -> None:
        super()._build(lr_schedule)
        # Before the first reward, random values would be all that the policy learns from. They can
        # lead it to where no game ends.
        nn.init.zeros_(self.value_net.weight)
        if isinstance(self.optimizer, Muon):
            self.optimizer.orthogonalise(p for p in self.mlp_extractor.parameters() if p.ndim == 2)

    def _build_mlp_extractor(self) -> None:
        super()._build_mlp_extractor()
        stacks: Any = self.mlp_extractor.policy_net, self.mlp_extractor.value_net
        self._takes_sparse = type(self.features_extractor) is FlattenExtractor and all(stacks)
        for stack in stacks if self._takes_sparse else ():
            if self.ortho_init:
                self.init_weights(stack[0], gain=math.sqrt(2))
            stack[0] = InputLayer(stack[0])
            for layer in stack:
                if isinstance(layer, nn.ReLU):
                    layer.inplace = True

    def _get_constructor_parameters(self) -> dict[str, Any]:
        shared = {"share_features_extractor": self.share_features_extractor}
        return super()._get_constructor_parameters() | self._view | shared

    def encode(self, observations: NDArray[np.int8]) -> tuple[Inputs, Order]:
        """The network's inputs, and the game's action for each of its outputs."""
        canonicalizer, device = self.relabel.canonicalizer, self.relabel.scale.device
        frames = canonicalizer.frames(observations)
        if self._takes_sparse and device.type == "cpu":
            rows = SparseRows(canonicalizer.sparse(observations, frames), len(canonicalizer.scale))
            return rows, canonicalizer.order(frames)
        inputs = torch.as_tensor(canonicalizer.dense(observations, frames), device=device)
        return inputs, canonicalizer.order(frames)

    def canonical_hands(self, observations: NDArray[np.int8], hands: NDArray[np.int8]) -> Tensor:
        """Hands of shape (rows, seats, cards), with the cards relabelled as each observation is."""
        orders = self._card_orders[self.relabel.canonicalizer.frames(observations)]
        cards = torch.as_tensor(orders, device=self.device)[:, None].expand(hands.shape)
        return torch.as_tensor(hands, device=self.device).gather(2, cards).float()

    @cached_property
    def _card_orders(self) -> NDArray[np.int64]:
        return card_orders(self.game, bool(self._view["symmetric"]))

    def _features(self, extractor: nn.Module, inputs: Inputs) -> Any:
        return inputs if self._takes_sparse else extractor(inputs)

    def logits(self, inputs: Inputs) -> Tensor:
        """The logits alone, in the canonical frame."""
        features = self._features(self.pi_features_extractor, inputs)
        return _head(self.action_net, self.mlp_extractor.forward_actor(features))

    def outputs(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """The logits and the values."""
        features = self._features(self.pi_features_extractor, inputs)
        logits = _head(self.action_net, self.mlp_extractor.forward_actor(features))
        if not self.share_features_extractor:
            features = self._features(self.vf_features_extractor, inputs)
        return logits, _head(self.value_net, self.mlp_extractor.forward_critic(features))[:, 0]

    def in_game_order(self, observations: Any) -> tuple[Tensor, Tensor, Tensor]:
        """The logits of the game's own actions, the values, and the order of the outputs."""
        inputs, order = self.relabel(observations)
        logits, values = self.outputs(inputs)
        return torch.zeros_like(logits).scatter(1, order, logits), values, order

    def _assess(self, obs: Any, action_masks: Any) -> tuple[MaskableDistribution, Tensor]:
        logits, values, _ = self.in_game_order(obs)
        # Not `action_dist`, which would keep the graph, and so stop the policy from being copied.
        distribution = MaskableCategoricalDistribution(logits.shape[1]).proba_distribution(logits)
        if action_masks is not None:
            distribution.apply_masking(action_masks)
        return distribution, values[:, None]

    def extract_features(self, obs: Any, features_extractor: Any = None) -> Any:
        """The features that the hidden layers get for the game's own observations."""
        return super().extract_features(self.relabel(obs)[0], features_extractor)

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        distribution, values = self._assess(obs, action_masks)
        actions = distribution.get_actions(deterministic)
        return actions, values, distribution.log_prob(actions)

    def evaluate_actions(
        self, obs: Any, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor | None]:
        distribution, values = self._assess(obs, action_masks)
        return values, distribution.log_prob(actions), distribution.entropy()

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        return self._assess(obs, action_masks)[0]

    def predict_values(self, obs: Any) -> Tensor:
        return self._assess(obs, None)[1]

    def to_network(self, extractor_class: str = "") -> Network:
        """A copy of the policy as a `Network`. A `ValueError` names what that can't hold.

        `extractor_class` is the name to import its extractor by, if not its own module's.
        """
        kind = type(self.features_extractor)
        if kind is not FlattenExtractor and not extractor_class:
            extractor_class = f"{kind.__module__}:{kind.__qualname__}"
        if misfit := self._misfit(extractor_class):
            raise ValueError(
                f"A weights file can't hold a policy with {misfit}. The model still plays as an "
                "agent, and learns on from SelfPlayPPO.load."
            )
        tensors = {name: copied(*each) for name, each in self.named_tensors().items()}
        frames = to_tensors(Network(self.game.id, self.relabel.canonicalizer, (), ()))
        return from_tensors(tensors | frames, self.game, extractor_class).scaled(self.logit_scale)

    def _misfit(self, extractor_class: str) -> str | None:
        for layer in (*self.mlp_extractor.policy_net, *self.mlp_extractor.value_net):
            if type(layer) not in (InputLayer, nn.Linear, nn.ReLU):
                return f"{type(layer).__name__} among its hidden layers, only ReLU"
        for method in ("encode", "logits", "outputs"):
            if getattr(type(self), method) is not getattr(SelfPlayPolicy, method):
                return f"its own method `{method}`"
        if not extractor_class:
            return None
        if self.features_extractor_kwargs:
            return "features_extractor_kwargs"
        if not self.share_features_extractor:
            return "share_features_extractor=False"
        importable = "<locals>" not in extractor_class
        if not importable or find_extractor(extractor_class) is not type(self.features_extractor):
            return f"the extractor {extractor_class}, which can't be imported by that name"
        return None

    def load_network(self, network: Network) -> None:
        """Take over the weights and the input scale of a network of the same shape."""
        tensors = to_tensors(network.scaled(1 / self.logit_scale))
        with torch.no_grad():
            for name, (tensor, transposed) in self.named_tensors().items():
                tensor.copy_(torch.as_tensor(tensors[name].T if transposed else tensors[name]))
        self.relabel.rescale(network.canonicalizer.scale)

    def named_tensors(self) -> dict[str, tuple[Tensor, bool]]:
        """Each tensor under its name in a weights file, and whether it is transposed there."""
        own = self.features_extractor.state_dict(keep_vars=True)
        named = {f"extractor.{name}": (tensor, False) for name, tensor in own.items()}
        for stack, modules in (
            ("policy", [*self.mlp_extractor.policy_net, self.action_net]),
            ("value", [*self.mlp_extractor.value_net, self.value_net]),
        ):
            layers = [each for each in modules if isinstance(each, nn.Linear | InputLayer)]
            for depth, layer in enumerate(layers):
                named[f"{stack}.{depth}.weights"] = layer.weight, isinstance(layer, nn.Linear)
                named[f"{stack}.{depth}.biases"] = layer.bias, False
        return named


def _game_of(observations: spaces.Space[Any], actions: spaces.Space[Any]) -> Game:
    """The game that `SelfPlayEnv` marked its space with, or else the only one with such spaces."""
    if marked := vars(observations).get("game"):
        return find_game(marked)
    fitting = [
        game
        for game in map(find_game, working_games())
        if observations.shape == (game.layout.size,)
        and actions == spaces.Discrete(len(game.actions))
    ]
    if len(fitting) != 1:
        raise ValueError("These spaces don't tell which game is meant. Use a SelfPlayEnv's.")
    return fitting[0]


def copied(tensor: Tensor, transposed: bool) -> NDArray[Any]:
    """A tensor as an array of its own."""
    array = tensor.numpy(force=True)
    return np.array(array.T if transposed else array, order="C")


def _head(layer: nn.Module, hidden: Tensor) -> Tensor:
    """Always in float32: one step of bfloat16 is as large as many an advantage."""
    with torch.autocast(hidden.device.type, enabled=False):
        outputs: Tensor = layer(hidden.float())
    return outputs
