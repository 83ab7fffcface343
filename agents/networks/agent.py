"""A trained network as an agent."""

import hashlib
from typing import cast

import numpy as np
from numpy.typing import NDArray

from card_envs.agents.checks import checked_arrays
from card_envs.agents.networks.fused_network import FusedNetwork
from card_envs.agents.networks.numpy_network import Floats, Network
from card_envs.agents.networks.onnx_network import OnnxNetwork
from card_envs.agents.networks.sampling import Masks, probabilities, sample
from card_envs.agents.networks.trained_on import note_new_rules
from card_envs.agents.networks.weights import to_tensors
from card_envs.engine.decisions import Decisions
from card_envs.engine.game_batch import GameBatch
from card_envs.engine.policies import CompiledPolicy
from card_envs.engine.tables import Numbers


class NetworkAgent:
    """Samples from its policy, or if `greedy` takes the likeliest action."""

    def __init__(self, network: Network | OnnxNetwork, name: str, greedy: bool = False) -> None:
        self.network, self.name, self.greedy = network, name + ":greedy" * greedy, greedy
        self._noted: object = None
        self._kept: FusedNetwork | None = None

    def digest(self) -> str:
        """A hash of the weights, which may change under one name."""
        if isinstance(self.network, OnnxNetwork):
            weights = self.network.content
        else:
            weights = b"".join(array.tobytes() for array in to_tensors(self.network).values())
        return hashlib.sha256(weights).hexdigest()[:12]

    def arrays(self, decisions: Decisions) -> tuple[NDArray[np.int8], Masks, Numbers]:
        """The checked observations, masks and seeds. New rules are remarked on."""
        arrays = checked_arrays(decisions, self.network.game)
        self._note(decisions.games)
        return arrays

    def _note(self, games: GameBatch) -> None:
        if self._noted is not games.variants:
            self._noted = games.variants
            for rules in games.variants:
                note_new_rules(self.name, self.network.trained_on, rules)

    def _fused(self) -> FusedNetwork | None:
        """It follows `network`, which a trainer may replace."""
        network, fused = self.network, self._kept
        if fused is None or fused.network is not network:
            suited = isinstance(network, Network) and FusedNetwork.suits(network, network.policy)
            self._kept = fused = FusedNetwork(cast(Network, network)) if suited else None
        return fused

    def compiled_policy(self, games: GameBatch) -> CompiledPolicy | None:
        fused = self._fused()
        if fused is None or games.ref.game.id != self.network.game:
            return None
        self._note(games)
        return fused.policy(self.greedy)

    def act(self, decisions: Decisions) -> Numbers:
        observations, masks, seeds = self.arrays(decisions)
        if fused := self._fused():
            return fused.choose(observations, masks, seeds, self.greedy)
        actions: Numbers = masks.argmax(axis=1)
        if len(rows := np.flatnonzero(np.count_nonzero(masks, axis=1) > 1)):
            logits = self.network.logits(observations.take(rows, axis=0))
            actions[rows] = sample(*logits, masks.take(rows, axis=0), seeds[rows], self.greedy)[0]
        return actions

    def assess(self, decisions: Decisions) -> tuple[Floats, Floats]:
        """Each action's probability, and the return that the network expects."""
        observations, masks, _ = self.arrays(decisions)
        chances = probabilities(*self.network.logits(observations), masks)
        return chances, as_returns(self.network.values(observations).clip(0, 1), decisions)


def as_returns(shares: Floats, decisions: Decisions) -> Floats:
    """Shares of the win, with a row for each decision, as the game's returns."""
    players = decisions.games.states["players"][decisions.tables].astype(np.float32)
    return np.asarray((players * shares.T - 1) / (players - 1), np.float32).T
