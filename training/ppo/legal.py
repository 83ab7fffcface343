"""A softmax over the legal actions alone, which are a few of the many that a game has."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from card_envs.agents.networks.sampling import Masks, Order, legal_outputs


class LegalActions:
    """The legal actions of some decisions, as one flat list: each decision's, then the next's."""

    def __init__(self, order: Order, masks: Masks, device: torch.device) -> None:
        places = legal_outputs(order, masks)
        self._rows, self._actions = places // masks.shape[1], order.reshape(-1)[places]
        self._places = torch.as_tensor(places, device=device)
        self._owners = torch.as_tensor(self._rows, device=device)
        self._count = len(masks)

    def entries(self, outputs: Tensor) -> Tensor:
        """The network's output for each entry."""
        return outputs.reshape(-1).index_select(0, self._places)

    def log_softmax(self, logits: Tensor) -> Tensor:
        """The log-probability of each entry."""
        legal = self.entries(logits)
        highest = legal.new_full((self._count,), -torch.inf)
        highest.scatter_reduce_(0, self._owners, legal.detach(), "amax")
        legal = legal - highest.index_select(0, self._owners)
        return legal - self.sum(legal.exp()).log().index_select(0, self._owners)

    def sum(self, entries: Tensor) -> Tensor:
        """The sum over each decision's entries."""
        return entries.new_zeros(self._count).scatter_add(0, self._owners, entries)

    def sum_by_kind(self, entries: Tensor, kinds: NDArray[np.int64]) -> Tensor:
        """The sums of shape (decisions, kinds), given each action's kind."""
        width = int(kinds.max()) + 1
        places = torch.as_tensor(self._rows * width + kinds[self._actions], device=entries.device)
        return (
            entries.new_zeros(self._count * width).scatter_add(0, places, entries).view(-1, width)
        )

    def pick(self, entries: Tensor, actions: NDArray[np.int64]) -> Tensor:
        """Each decision's entry for one of its legal actions."""
        found = np.flatnonzero(self._actions == actions[self._rows])
        return entries.index_select(0, torch.as_tensor(found, device=entries.device))
