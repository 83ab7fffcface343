"""Gymnasium's vector API and NumPy alone: REINFORCE learns one preference for each action."""

import gymnasium
import numpy as np
from gymnasium.wrappers.vector import RecordEpisodeStatistics

import card_envs  # noqa: F401 (it registers the ids)
from card_envs.training.evaluate import evaluate

GAME, RULES = "truckin", {"players": 2, "routes": 1}
TABLES, STEPS, LEARNING_RATE = 256, 600, 0.005


class Preferences:
    def __init__(self, actions):
        self.logits = np.zeros(actions)
        self.random = np.random.default_rng(0)

    def decide(self, masks):
        """Sample an action for each mask. Also returns the gradients of their log-probabilities."""
        logits = np.where(masks, self.logits, -1e9)
        actions = (logits + self.random.gumbel(size=logits.shape)).argmax(axis=1)
        weights = np.exp(logits - logits.max(axis=1, keepdims=True))
        chances = weights / weights.sum(axis=1, keepdims=True)
        return actions, np.eye(len(self.logits))[actions] - chances

    def act(self, decisions):
        """With this, it is an agent."""
        return self.decide(decisions.masks)[0]


def train():
    envs = gymnasium.make_vec(f"card_envs/{GAME}-v0", TABLES, on_illegal="raise", **RULES)
    envs = RecordEpisodeStatistics(envs, buffer_length=1000)
    agent = Preferences(envs.single_action_space.n)
    traces = np.zeros((TABLES, len(agent.logits)))
    over = np.zeros(TABLES, bool)
    _, infos = envs.reset(seed=0)
    for _ in range(STEPS):
        actions, gradients = agent.decide(infos["action_mask"])
        traces += gradients
        traces[over] = 0  # a table whose game just ended ignores this action, and deals again
        _, rewards, terminated, truncated, infos = envs.step(actions)
        agent.logits += LEARNING_RATE * rewards @ traces
        over = terminated | truncated
    print(f"Mean return of the last 1,000 games: {np.mean(envs.return_queue):+.2f}")
    envs.close()
    return agent


if __name__ == "__main__":
    print(evaluate(GAME, train(), "random", games=2000, **RULES))
