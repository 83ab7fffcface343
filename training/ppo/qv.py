"""QV(λ)-learning (Wiering, 2005), on the loop of `SelfPlayPPO`."""

from typing import Any

import numpy as np

from card_envs.agents.networks.numpy_network import Floats
from card_envs.agents.networks.sampling import Masks, Order, sample
from card_envs.engine.game_batch import Numbers
from card_envs.training.ppo import SelfPlayPPO
from card_envs.training.ppo.algorithm import Loss
from card_envs.training.ppo.legal import LegalActions
from card_envs.training.ppo.minibatches import Minibatch

_OUTPUTS_A_WIN = 16.0
# A network is then about as sharp as the default schedule's end. A softer one is judged by its
# random moves. It is a power of two, so that a checkpoint gives back the very same weights.
_LOGITS_AN_OUTPUT = 16.0


class QVLearning(SelfPlayPPO):
    """Fits action values to the λ-returns of the state's value. It has no policy gradient.

    The policy head gives each action's lead over that value. It explores by a softmax of the leads,
    with `ent_coef` as the temperature, in shares of a win.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.policy.logit_scale = self.average_policy.logit_scale = _LOGITS_AN_OUTPUT

    def choose(
        self, logits: Floats, order: Order, masks: Masks, seeds: Numbers
    ) -> tuple[Numbers, Floats]:
        temperature = np.float32(_OUTPUTS_A_WIN * max(self.now(self.ent_coef), 1e-6))
        return sample(logits / temperature, order, masks, seeds)

    def loss(self, batch: Minibatch) -> Loss:
        inputs, order = self.policy.encode(batch.observations)
        legal = LegalActions(order, batch.masks, self.device)
        outputs, values = self.policy.outputs(inputs)
        leads = legal.pick(legal.entries(outputs), batch.actions) / _OUTPUTS_A_WIN
        errors = (leads + batch.values - batch.returns).square(), (values - batch.returns).square()
        losses = _OUTPUTS_A_WIN * errors[0] + self.vf_coef * errors[1]
        figures = {"action_value_loss": errors[0], "value_loss": errors[1]}
        return (batch.weights * losses).sum(), figures
