"""Distilled search: a step of policy iteration, by rollouts from the positions of self-play."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from card_envs.agents.networks.numpy_network import Floats
from card_envs.agents.networks.runtime import Runtime
from card_envs.agents.networks.sampling import Masks, Order
from card_envs.engine.game_batch import Numbers
from card_envs.training.ppo import SelfPlayPPO
from card_envs.training.ppo.algorithm import Loss
from card_envs.training.ppo.legal import LegalActions
from card_envs.training.ppo.minibatches import Minibatch

_TRIED = 3  # actions at a decision
_FLATTENING = 4  # of the logits, or an action that the policy rules out would get no gradient
_UNIT = 0.1  # of a win, which is about the spread of two rollouts' difference


class DistilledSearch(SelfPlayPPO):
    """Rolls out several actions at each decision, and moves the policy towards the better ones.

    All start from the table as it is and share their random numbers, as in the *vine* sampling of
    Schulman and others (2015). The network plays every seat, and its value ends each rollout, as
    for the expert. So it starts from a finished run, whose value is calibrated, and leaves that
    value as it is: one that learns from these rollouts soon tells no positions apart.
    """

    def _play(self) -> list[dict[str, Any]]:
        network = self.policy.to_network()
        if network.extractor or network.history or not network.value[-1][0].any():
            raise ValueError(
                "Distilled search needs init: a trained network, with no history or extractor."
            )
        self._searcher = Runtime(network)
        return super()._play()

    def _lesson(self, actions: Numbers, logits: Floats, order: Order, masks: Masks) -> NDArray[Any]:
        """The share of the win after the likeliest action and some drawn ones, and else NaN."""
        legal = np.take_along_axis(masks, order, axis=1) != 0
        logits = np.where(legal, logits, -np.inf)
        keys = logits / _FLATTENING + self._sampling.gumbel(size=logits.shape)
        keys[np.arange(len(keys)), logits.argmax(axis=1)] = np.inf
        places = np.argsort(-keys, axis=1)[:, :_TRIED]
        rows, turns = np.nonzero(np.take_along_axis(legal, places, axis=1))
        tried = order[rows, places[rows, turns]].astype(np.int64)
        shares = np.full(masks.shape, np.nan, np.float32)
        shares[rows, tried] = self.env.rolled_out(self._searcher, rows, tried)
        return shares

    def loss(self, batch: Minibatch) -> Loss:
        """The expected share of the win among the tried actions, negated, less their entropy."""
        inputs, order = self.policy.encode(batch.observations)
        shares = self._taught[batch.rows]
        tried = LegalActions(order, np.isfinite(shares).view(np.int8), self.device)
        leads = np.take_along_axis(shares - np.nanmean(shares, 1, keepdims=True), order, axis=1)
        logs = tried.log_softmax(self.policy.logits(inputs) / _FLATTENING)
        chances, gains = logs.exp(), tried.entries(torch.as_tensor(leads, device=self.device))
        figures = {
            "policy_gradient_loss": -tried.sum(chances * gains) / _UNIT,
            "entropy_loss": tried.sum(chances * logs),
        }
        losses = figures["policy_gradient_loss"] + self.now(self.ent_coef) * figures["entropy_loss"]
        return (batch.weights * losses).sum(), figures

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "_searcher"]
