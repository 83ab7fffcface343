"""PPO in self-play, in one file: one network sits in every seat and learns from all of them."""

import torch
from torch import nn
from torch.distributions import Categorical

import card_envs
from card_envs.selfplay import Collector
from card_envs.training.evaluate import evaluate

GAME, RULES = "truckin", {"players": 2, "routes": 1}
TABLES, STEPS, ROLLOUTS = 128, 32, 12
EPOCHS, MINIBATCH, LEARNING_RATE = 2, 512, 3e-3
CLIP, VALUE_WEIGHT, ENTROPY_WEIGHT = 0.2, 0.5, 0.05


class Network(nn.Module):
    def __init__(self, inputs, actions, width=64):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(inputs, width), nn.Tanh())
        self.logits, self.value = nn.Linear(width, actions), nn.Linear(width, 1)

    def forward(self, observations, masks):
        hidden = self.body(torch.as_tensor(observations).float())
        logits = self.logits(hidden).masked_fill(~torch.as_tensor(masks).bool(), -1e9)
        return Categorical(logits=logits, validate_args=False), self.value(hidden).squeeze(1)

    @torch.no_grad()
    def decide(self, observations, masks):
        """What the collector asks for."""
        policy, values = self(observations, masks)
        actions = policy.sample()
        return actions, policy.log_prob(actions), values

    def act(self, decisions):
        """With this, the network is an agent."""
        return self.decide(decisions.observations, decisions.masks)[0]


def loss(network, rollout, rows):
    actions, old_log_probs, returns, advantages = (
        torch.as_tensor(column[rows])
        for column in (rollout.actions, rollout.log_probs, rollout.returns, rollout.advantages)
    )
    policy, values = network(rollout.observations[rows], rollout.masks[rows])
    advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
    ratios = (policy.log_prob(actions) - old_log_probs).exp()
    gain = torch.min(ratios * advantages, ratios.clamp(1 - CLIP, 1 + CLIP) * advantages)
    return (
        VALUE_WEIGHT * (values - returns) ** 2 - gain - ENTROPY_WEIGHT * policy.entropy()
    ).mean()


def train():
    torch.manual_seed(0)
    tables = card_envs.Tables(GAME, TABLES, seed=0, **RULES)  # an illegal move raises
    collector = Collector(tables, gamma=1.0, gae_lambda=0.9)
    network = Network(tables.observations.shape[1], len(tables.action_names))
    optimizer = torch.optim.Adam(network.parameters(), LEARNING_RATE)
    for _ in range(ROLLOUTS):
        rollout = collector.collect(network.decide, STEPS)
        for _ in range(EPOCHS):
            for rows in torch.randperm(len(rollout)).tensor_split(-(-len(rollout) // MINIBATCH)):
                optimizer.zero_grad()
                loss(network, rollout, rows.numpy()).backward()
                nn.utils.clip_grad_norm_(network.parameters(), 0.5)
                optimizer.step()
    return network


if __name__ == "__main__":
    print(evaluate(GAME, train(), "random", games=2000, **RULES))
