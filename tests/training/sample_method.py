"""The sample `run-3` was trained with this, and holds a hash of it, so it must stay as it is."""

from torch import nn

from card_envs.training.ppo import SelfPlayPPO


class CountsCards(SelfPlayPPO):
    needs_hands = True

    def make_auxiliary(self, features_dim):
        return nn.Linear(features_dim, 1)

    def auxiliary_loss(self, batch, features):
        return (self.auxiliary(features)[:, 0] - batch.hands[:, 1].sum(1)).abs()
