"""Your own algorithm: PPO whose policy also learns to guess the other seats' cards.

card-envs train truckin --algorithm examples.guess_hands:GuessHands --algorithm-kwargs weight=2
"""

from typing import Any

from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, linear

from card_envs.training.ppo import Minibatch, SelfPlayPPO


class GuessHands(SelfPlayPPO):
    needs_hands = True

    def __init__(self, *args: Any, weight: float = 1.0, **kwargs: Any) -> None:
        self.weight = weight
        super().__init__(*args, **kwargs)

    def make_auxiliary(self, features_dim: int) -> nn.Module:
        """A logit for each card of each other seat that the game can have."""
        game = self.policy.game
        return nn.Linear(features_dim, (max(game.player_counts) - 1) * len(game.cards))

    def auxiliary_loss(self, batch: Minibatch, features: Tensor) -> Tensor:
        assert batch.hands is not None
        held = batch.hands[:, 1:].flatten(1).clamp(max=1)  # seat 0 is the one that decides
        weight, bias = (each[: held.shape[1]] for each in self.auxiliary.parameters())
        losses = binary_cross_entropy_with_logits(
            linear(features, weight, bias), held, reduction="none"
        )
        return self.weight * losses.mean(1)
