"""Running a network: on the fused kernels where its layers fit them, and otherwise by itself."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from card_envs.agents.networks.fused_network import FusedLayers, fuse
from card_envs.agents.networks.numpy_network import Floats, Network
from card_envs.agents.networks.onnx_network import OnnxNetwork
from card_envs.agents.networks.sampling import Masks, sample
from card_envs.engine.game_batch import Numbers


class Runtime:
    """Runs a network's policy and its value, each in the fastest way that it can.

    With `deduplicate`, layers that are not fused run once for each distinct row. That pays in
    search, where a quarter to a half of the rows are repeats. Fused ones cost less than sorting.
    """

    def __init__(self, network: Network | OnnxNetwork, deduplicate: bool = False) -> None:
        self.network, self._deduplicate = network, deduplicate

    @cached_property
    def fused_policy(self) -> FusedLayers | None:
        """The policy as kernels run it, if they can."""
        network = self.network
        return fuse(network, network.policy) if isinstance(network, Network) else None

    @cached_property
    def _fused_value(self) -> FusedLayers | None:
        network = self.network
        return fuse(network, network.value) if isinstance(network, Network) else None

    def choose(
        self, observations: NDArray[np.int8], masks: Masks, seeds: Numbers, greedy: bool = False
    ) -> Numbers:
        """A legal action for each row, drawn from the policy or else its likeliest."""
        if self.fused_policy:
            return self.fused_policy.choose(observations, masks, seeds, greedy)
        actions: Numbers = masks.argmax(axis=1)
        if len(rows := np.flatnonzero(np.count_nonzero(masks, axis=1) > 1)):
            distinct, inverse = self._distinct(observations.take(rows, axis=0))
            logits, order = self.network.logits(distinct)
            masks, seeds = masks.take(rows, axis=0), seeds[rows]
            actions[rows] = sample(logits[inverse], order[inverse], masks, seeds, greedy)[0]
        return actions

    def values(self, observations: NDArray[np.int8]) -> Floats:
        """The expected share of the win for each row."""
        if self._fused_value:
            return self._fused_value.values(observations)
        distinct, inverse = self._distinct(observations)
        return self.network.values(distinct)[inverse]

    def _distinct(self, observations: NDArray[np.int8]) -> tuple[NDArray[np.int8], Numbers | slice]:
        """The rows to run, and the index that spreads their results over all rows."""
        if not self._deduplicate:
            return observations, slice(None)
        rows = observations.view(f"V{observations.shape[1]}")[:, 0]
        _, first, inverse = np.unique(rows, return_index=True, return_inverse=True)
        return observations.take(first, axis=0), inverse

    def __reduce__(self) -> tuple[Any, ...]:
        return Runtime, (self.network, self._deduplicate)  # addresses mean nothing to a copy
