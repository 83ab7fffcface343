"""RLlib: PPO in self-play on the PettingZoo environment. Run `make example-rllib`."""

import os
import tempfile
from pathlib import Path

# Ray reads these as it is imported: stay on loopback, and report nothing.
os.environ.update(RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", RAY_USAGE_STATS_ENABLED="0")

import ray
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from ray.tune.registry import register_env
from torch import nn

import card_envs
from card_envs.training.evaluate import evaluate

GAME, RULES = "truckin", {"players": 2, "routes": 1}
ITERATIONS, STEPS_AN_ITERATION = 5, 2000


class MaskedModule(TorchRLModule, ValueFunctionAPI):
    def setup(self):
        inputs, actions = self.observation_space["observation"].shape[0], self.action_space.n
        self.policy = nn.Sequential(nn.Linear(inputs, 32), nn.Tanh(), nn.Linear(32, actions))
        self.critic = nn.Sequential(nn.Linear(inputs, 32), nn.Tanh(), nn.Linear(32, 1))

    def logits(self, observations, masks):
        return self.policy(observations.float()).masked_fill(masks == 0, -1e9)

    def _forward(self, batch, **kwargs):
        seen = batch[Columns.OBS]
        return {Columns.ACTION_DIST_INPUTS: self.logits(seen["observation"], seen["action_mask"])}

    def compute_values(self, batch, embeddings=None):
        return self.critic(batch[Columns.OBS]["observation"]).squeeze(-1)

    @torch.no_grad()
    def act(self, decisions):
        """With this, the module is an agent."""
        logits = self.logits(torch.tensor(decisions.observations), torch.tensor(decisions.masks))
        return torch.distributions.Categorical(logits=logits).sample()


def train():
    register_env(GAME, lambda _: PettingZooEnv(card_envs.env(GAME, on_illegal="raise", **RULES)))
    algorithm = (
        PPOConfig()
        .environment(GAME, disable_env_checking=True)  # the check plays unmasked actions
        .env_runners(num_env_runners=0, num_envs_per_env_runner=16, batch_mode="complete_episodes")
        .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
        .rl_module(rl_module_spec=RLModuleSpec(module_class=MaskedModule))
        .training(lr=3e-3, gamma=1.0, lambda_=0.9, num_epochs=4, minibatch_size=512)
        .training(train_batch_size_per_learner=STEPS_AN_ITERATION)
        .debugging(seed=0)
        .build_algo()
    )
    for _ in range(ITERATIONS):
        algorithm.train()
    module = algorithm.get_module("shared")
    algorithm.stop()
    return module


if __name__ == "__main__":
    # Even with reporting off, Ray asks the clouds' metadata services where it is running, unless
    # it finds this file in the home folder.
    with tempfile.TemporaryDirectory() as home:
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        os.environ["HOME"] = home
        ray.init("local", num_cpus=1, include_dashboard=False, object_store_memory=100 * 2**20)
        try:
            print(evaluate(GAME, train(), "random", games=2000, **RULES))
        finally:
            ray.shutdown()
