"""Tianshou: DQN in self-play on the PettingZoo environment. Run `make example-tianshou`.

Tianshou's DQN honours masks, and its PPO does not.
"""

import logging

import numpy as np
import torch
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.multiagent.marl import MultiAgentOffPolicyAlgorithm
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv, PettingZooEnv
from tianshou.utils.net.common import Net
from tianshou.utils.torch_utils import policy_within_training_step

import card_envs
from card_envs.training.evaluate import evaluate

GAME, RULES = "truckin", {"players": 2, "routes": 1, "max_steps": 100}
TABLES, ROUNDS, GAMES_A_ROUND, UPDATES_A_ROUND = 32, 8, 96, 15


def make_env():
    return PettingZooEnv(card_envs.env(GAME, on_illegal="raise", **RULES))


def train():
    logging.getLogger("tianshou.data.stats").setLevel(logging.ERROR)  # it expects a single seat
    np.random.seed(0)
    torch.manual_seed(0)
    env = make_env()
    inputs = env.observation_space["observation"].shape
    network = Net(state_shape=inputs, action_shape=env.action_space.n, hidden_sizes=[64])
    policy = DiscreteQLearningPolicy(model=network, action_space=env.action_space, eps_training=0.5)
    # Tianshou bootstraps from the next observation, though it may be another seat's. A horizon as
    # long as the game avoids that: each decision's target is its own seat's final reward.
    dqn = DQN(
        policy=policy,
        optim=AdamOptimizerFactory(lr=1e-3),
        n_step_return_horizon=RULES["max_steps"],
    )
    seats = MultiAgentOffPolicyAlgorithm(algorithms=[dqn] * RULES["players"], env=env)
    envs = DummyVectorEnv([make_env] * TABLES)
    envs.seed(0)
    collector = Collector(seats, envs, VectorReplayBuffer(50_000, TABLES), exploration_noise=True)
    with policy_within_training_step(seats.policy), policy_within_training_step(policy):
        for _ in range(ROUNDS):
            collector.collect(n_episode=GAMES_A_ROUND, reset_before_collect=True)
            for _ in range(UPDATES_A_ROUND):
                seats.update(collector.buffer, sample_size=512)
    return network


class Greedy:
    def __init__(self, network):
        self.network = network

    @torch.no_grad()
    def act(self, decisions):
        values, _ = self.network(decisions.observations)
        return np.where(decisions.masks, values, -np.inf).argmax(axis=1)


if __name__ == "__main__":
    print(evaluate(GAME, Greedy(train()), "random", games=2000, **RULES))
