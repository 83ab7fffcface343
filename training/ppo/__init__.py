"""Self-play PPO, as a Stable-Baselines3 algorithm. It needs the extra `train`."""

from card_envs.training.parallel.data_parallel import data_parallel
from card_envs.training.parallel.ranks import Ranks
from card_envs.training.ppo.algorithm import SelfPlayPPO
from card_envs.training.ppo.env import SelfPlayEnv
from card_envs.training.ppo.minibatches import Minibatch

__all__ = ["Minibatch", "Ranks", "SelfPlayEnv", "SelfPlayPPO", "data_parallel"]
