"""What the processes of a data-parallel run share: their gradients, and the first one's weights."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from card_envs.training.parallel.ranks import Ranks

_DECISIVE = ("loss", "approx_kl", "kl_to_average")  # figures that all must act on alike


def average_gradients(
    ranks: Ranks, parameters: Sequence[Tensor], figures: dict[str, float], rows: int
) -> dict[str, float]:
    """Replace each gradient by its mean over all processes' rows, and give the figures likewise.

    A gradient that no process has stays missing, so that the optimiser passes over it.
    """
    if ranks.size == 1:
        return figures
    learning = [each for each in parameters if each.requires_grad]
    values = [figures.get(name, 0.0) for name in _DECISIVE]
    present = [each.grad is not None for each in learning] + [n in figures for n in _DECISIVE]
    gradients = [torch.zeros_like(each) if each.grad is None else each.grad for each in learning]
    tail = torch.tensor([*values, *present, 1.0], device=gradients[0].device)
    flat = torch.cat([*(each.reshape(-1) for each in gradients), tail]).numpy(force=True)
    flat *= rows
    summed = ranks.sum(flat)
    summed /= max(summed[-1], 1)
    found = summed[-1 - len(present) : -1] > 0
    sizes = [each.numel() for each in learning]
    *means, rest = torch.from_numpy(summed).to(tail.device).split([*sizes, len(tail)])
    for parameter, mean, exists in zip(learning, means, found, strict=False):
        parameter.grad = mean.view_as(parameter).to(parameter.dtype) if exists else None
    agreed = zip(_DECISIVE, rest.tolist(), found[len(learning) :], strict=False)
    return figures | {name: mean for name, mean, exists in agreed if exists}


@torch.no_grad()
def take_over_weights(ranks: Ranks, *modules: nn.Module) -> None:
    """Give every process the first one's weights. Unlike processors would let them drift apart."""
    if ranks.size == 1:
        return
    tensors = [t for each in modules for t in each.state_dict().values() if t.is_floating_point()]
    flat = torch.cat([each.reshape(-1) for each in tensors]).numpy(force=True)
    firsts = torch.from_numpy(ranks.sum(np.zeros_like(flat) if ranks.rank else flat))
    for own, first in zip(tensors, firsts.split([t.numel() for t in tensors]), strict=True):
        own.copy_(first.view_as(own))
