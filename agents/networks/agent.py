"""A trained network as an agent."""

import hashlib

import numpy as np
from numpy.typing import NDArray

from card_envs.agents.networks.history import network_arrays
from card_envs.agents.networks.numpy_network import Floats, Network
from card_envs.agents.networks.onnx_network import OnnxNetwork
from card_envs.agents.networks.provenance import Provenance
from card_envs.agents.networks.runtime import Runtime
from card_envs.agents.networks.sampling import Masks, probabilities
from card_envs.agents.networks.trained_on import warn_of_unseen_rules
from card_envs.agents.networks.weights import to_tensors
from card_envs.engine.decisions import Decisions
from card_envs.engine.game_batch import GameBatch, Numbers
from card_envs.engine.policies import CompiledPolicy


class NetworkAgent:
    """Samples from a network's policy, or if `greedy` takes the likeliest action."""

    def __init__(self, network: Network | OnnxNetwork, name: str, greedy: bool = False) -> None:
        self.name, self.greedy = name + ":greedy" * greedy, greedy
        self._runtime = Runtime(network)
        self._checked_variants: object = None

    @property
    def network(self) -> Network | OnnxNetwork:
        """The network that it plays."""
        return self._runtime.network

    @property
    def provenance(self) -> Provenance:
        """What its training has been."""
        return self.network.provenance

    def digest(self) -> str:
        """A hash of the weights, which may change under one name."""
        if isinstance(self.network, OnnxNetwork):
            weights = self.network.content
        else:
            weights = b"".join(array.tobytes() for array in to_tensors(self.network).values())
        return hashlib.sha256(weights).hexdigest()[:12]

    def act(self, decisions: Decisions) -> Numbers:
        """A legal action for each row."""
        return self._runtime.choose(*self.arrays(decisions), self.greedy)

    def assess(self, decisions: Decisions) -> tuple[Floats, Floats]:
        """Each action's probability under the policy, and the return that the network expects."""
        observations, masks, _ = self.arrays(decisions)
        policy = probabilities(*self.network.logits(observations), masks)
        return policy, as_returns(self._runtime.values(observations).clip(0, 1), decisions)

    def compiled_policy(self, games: GameBatch) -> CompiledPolicy | None:
        """Its policy for the engine's kernels to call, if the network is fused."""
        fused = self._runtime.fused_policy
        if fused is None or games.ref.game.id != self.network.game:
            return None
        self._check_rules(games)
        return fused.compiled_policy(self.greedy)

    def arrays(self, decisions: Decisions) -> tuple[NDArray[np.int8], Masks, Numbers]:
        """The checked observations, masks and seeds, with a warning for rules that it never saw."""
        arrays = network_arrays(decisions, self.network.game, self.network.history)
        self._check_rules(decisions.games)
        return arrays

    def _check_rules(self, games: GameBatch) -> None:
        if self._checked_variants is not games.variants:
            self._checked_variants = games.variants
            for rules in games.variants:
                warn_of_unseen_rules(self.name, self.network.trained_on, rules)


def as_returns(shares: Floats, decisions: Decisions) -> Floats:
    """Convert shares of the win, with a row for each decision, to the game's returns."""
    players = decisions.games.states["players"][decisions.tables].astype(np.float32)
    return np.asarray((players * shares.T - 1) / (players - 1), np.float32).T


def has_history(agent: object) -> bool:
    """Whether an agent is a network that is given events."""
    return isinstance(agent, NetworkAgent) and bool(agent.network.history)
