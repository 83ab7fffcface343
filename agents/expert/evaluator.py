"""A network as search asks it: about many observations at once, of which many are alike."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from card_envs.agents.networks.fused_network import FusedNetwork
from card_envs.agents.networks.numpy_network import Floats, Network
from card_envs.agents.networks.sampling import Masks, Order, sample
from card_envs.core.chance import mix_many
from card_envs.core.compiler.jit import kernel
from card_envs.engine.registry import find_game
from card_envs.engine.tables import Numbers


class ActorCritic(Protocol):
    """A network, whatever runs it. `Network` says what its members mean."""

    @property
    def game(self) -> str: ...

    def logits(self, observations: NDArray[np.int8]) -> tuple[Floats, Order]: ...

    def values(self, observations: NDArray[np.int8]) -> Floats: ...


class Evaluator:
    """Works out each distinct row once, and with a fused kernel where that suits the network.

    A seat sees the same in many worlds, so a quarter to a half of a rollout's rows are repeats.
    """

    def __init__(self, network: ActorCritic) -> None:
        self.network, game = network, find_game(network.game)
        self._keys = mix_many(0, np.arange(game.layout.size + len(game.actions)))
        self._policy: FusedNetwork | None = None
        self._value: FusedNetwork | ActorCritic = network
        if isinstance(network, Network) and FusedNetwork.suits(network, network.policy):
            self._policy = FusedNetwork(network)
        if isinstance(network, Network) and FusedNetwork.suits(network, network.value):
            self._value = FusedNetwork(network)

    def choose(self, observations: NDArray[np.int8], masks: Masks, seeds: Numbers) -> Numbers:
        """An action for each row, drawn from the policy."""
        distinct, back = self._distinct(observations, masks)
        seen = observations.take(distinct, axis=0)
        if self._policy:
            logits, order = self._policy.logits(seen, masks.take(distinct, axis=0))
        else:
            logits, order = self.network.logits(seen)
        return sample(logits.take(back, axis=0), order.take(back, axis=0), masks, seeds)[0]

    def values(self, observations: NDArray[np.int8]) -> Floats:
        distinct, back = self._distinct(observations)
        return self._value.values(observations.take(distinct, axis=0))[back]

    def _distinct(self, *columns: NDArray[np.int8]) -> tuple[Numbers, Numbers]:
        """One row of each kind, told apart by a 64-bit hash, and each row's place among those."""
        hashes, start = np.zeros(len(columns[0]), np.int64), 0
        for rows in columns:
            _add_hashes(rows, self._keys[start:], hashes)
            start += rows.shape[1]
        return np.unique(hashes, return_index=True, return_inverse=True)[1:]


@kernel("agents")
def _add_hashes(rows: Any, keys: Any, hashes: Any) -> None:
    for row in range(len(rows)):
        total = hashes[row]
        for column in range(rows.shape[1]):
            total += rows[row, column] * keys[column]
        hashes[row] = total
