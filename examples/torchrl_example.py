"""TorchRL: PPO's clipped loss in self-play on the PettingZoo environment.

Run `make example-torchrl`.
"""

import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torch import nn
from torchrl.envs import MarlGroupMapType, PettingZooWrapper
from torchrl.modules import MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss

import card_envs
from card_envs.training.evaluate import evaluate

GAME, RULES = "truckin", {"players": 2, "routes": 1}
ROUNDS, GAMES_A_ROUND, EPOCHS = 12, 20, 4
OBSERVATION = ("observation", "observation")


class Network(nn.Module):
    def __init__(self, inputs, actions):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(inputs, 16), nn.Tanh(), nn.Linear(16, actions))

    def forward(self, observations):
        return self.layers(observations.float())

    @torch.no_grad()
    def act(self, decisions):
        """With this, the network is an agent."""
        logits = self(torch.as_tensor(decisions.observations))
        return MaskedCategorical(logits, mask=torch.as_tensor(decisions.masks).bool()).sample()


def play(env, actor):
    """One game's decisions, each with the final reward of the seat that made it."""

    def policy(tensordict):
        return tensordict.set("agents", actor(tensordict["agents"]))

    with torch.no_grad():
        game = env.rollout(10_000, policy)
    rows = game["agents"]  # one for each step and seat; "mask" marks the seat that moved
    rows["advantage"] = game["next", "agents", "reward"][-1].expand(*rows.shape, 1)
    return rows[rows["mask"]]


def train():
    torch.manual_seed(0)
    env = PettingZooWrapper(
        card_envs.env(GAME, on_illegal="raise", **RULES),
        group_map=MarlGroupMapType.ALL_IN_ONE_GROUP,
        use_mask=True,
        seed=0,
    )
    seats = env.observation_spec["agents"]
    network = Network(seats[OBSERVATION].shape[-1], seats["action_mask"].shape[-1])
    actor = ProbabilisticActor(
        TensorDictModule(network, in_keys=[OBSERVATION], out_keys=["logits"]),
        in_keys={"logits": "logits", "mask": "action_mask"},
        distribution_class=MaskedCategorical,
        default_interaction_type="random",
        return_log_prob=True,
    )
    objective = ClipPPOLoss(actor, None, critic_coeff=None, entropy_bonus=False, functional=False)
    optimizer = torch.optim.Adam(network.parameters(), 1e-2)
    for _ in range(ROUNDS):
        decisions = TensorDict.cat([play(env, actor) for _ in range(GAMES_A_ROUND)])
        for _ in range(EPOCHS):
            optimizer.zero_grad()
            objective(decisions)["loss_objective"].backward()
            optimizer.step()
    return network


if __name__ == "__main__":
    print(evaluate(GAME, train(), "random", games=2000, **RULES))
