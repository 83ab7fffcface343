"""Your own network with a memory: a GRU reads the last moves, anew at each decision.

card-envs train traffic --history 8 --network examples.history_gru:HistoryGRU
"""

from typing import Any

import torch
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import Tensor, nn

WIDTH = 32


class HistoryGRU(BaseFeaturesExtractor):
    def __init__(self, observation_space: Any) -> None:
        self.start = observation_space.segments["history"].start  # it is the last segment
        self.shape = observation_space.shapes["history"]  # moves, and the width of one
        super().__init__(observation_space, self.start + WIDTH)
        self.gru = nn.GRU(self.shape[1], WIDTH, batch_first=True)

    def forward(self, inputs: Tensor) -> Tensor:
        _, memory = self.gru(inputs[:, self.start :].unflatten(1, self.shape))
        return torch.cat([inputs[:, : self.start], memory[0]], 1)
