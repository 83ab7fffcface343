"""Deep Monte Carlo, as in DouZero (Zha and others, 2021), on the loop of `SelfPlayPPO`."""

from typing import Any

import numpy as np
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor

from card_envs.agents.networks.numpy_network import Floats
from card_envs.agents.networks.sampling import Masks, Order, sample
from card_envs.core.chance import SEEDS
from card_envs.engine.game_batch import Numbers
from card_envs.training.ppo import SelfPlayPPO
from card_envs.training.ppo.legal import LegalActions
from card_envs.training.ppo.minibatches import Minibatch

_LOGITS_A_WIN = 64.0  # a power of two, so that a checkpoint gives back the very same weights


class DeepMonteCarlo(SelfPlayPPO):
    """Plays epsilon-greedily on action values, and fits them to the results of whole games.

    The policy head gives the action values. Scaled up they serve as logits, so its weights play
    like any other. The value head learns beside it, for `assess` and `expert`.
    """

    whole_games = True

    def __init__(self, *args: Any, epsilon: Schedule, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.epsilon = epsilon
        self.policy.logit_scale = self.average_policy.logit_scale = _LOGITS_A_WIN

    def choose(
        self, logits: Floats, order: Order, masks: Masks, seeds: Numbers
    ) -> tuple[Numbers, Floats]:
        best, unused = sample(logits, order, masks, seeds, greedy=True)
        any_legal, _ = sample(np.zeros_like(logits), order, masks, seeds)
        return np.where(seeds < self.now(self.epsilon) * SEEDS, any_legal, best), unused

    def loss(self, batch: Minibatch) -> tuple[Tensor, dict[str, Tensor]]:
        inputs, order = self.policy.encode(batch.observations)
        legal = LegalActions(order, batch.masks, self.device)
        action_values, values = self.policy.outputs(inputs)
        taken = legal.pick(legal.entries(action_values), batch.actions)
        figures = {
            "action_value_loss": (taken - batch.returns).square(),
            "value_loss": (values - batch.returns).square(),
        }
        return (batch.weights * sum(figures.values())).sum(), figures
