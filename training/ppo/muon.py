"""Muon (Jordan and others, 2024) for the hidden layers, and Adam for all else, as one optimiser.

PyTorch's own Muon takes matrices only, and always multiplies in bfloat16, which most processors
emulate slowly.
"""

import math
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.9
_GAIN = 0.8  # the root mean square of a step, over the learning rate
_DECAY = 0.05  # a step's size does not shrink with its gradient, so weights would grow for ever
# An idle unit's momentum decays until its products are subnormal numbers, which Intel's processors
# multiply many times more slowly. Below this it counts as zero.
_NEGLIGIBLE = 1e-10
_QUINTIC = 3.4445, -4.775, 2.0315  # pushes every singular value from 0 to 1 towards 1


class Muon(torch.optim.Adam):
    """Adam, but for the matrices that are given to `orthogonalise`. Saved models name it."""

    def __init__(self, params: Iterable[Tensor], lr: float, **kwargs: Any) -> None:
        super().__init__(params, lr, **kwargs)
        self._matrices: list[Tensor] = []

    def orthogonalise(self, matrices: Iterable[Tensor]) -> None:
        """From now on, these take Muon's steps."""
        self._matrices = list(matrices)

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_matrices": self._matrices}

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        rate = self.param_groups[0]["lr"]
        for matrix in self._matrices:
            gradient, matrix.grad = matrix.grad, None  # Adam passes over what has no gradient
            if gradient is None:
                continue
            state = self.state[matrix]
            if not state:  # Adam expects a step in every state that it loads
                state.update(step=torch.zeros(()), momentum=torch.zeros_like(matrix))
            momentum = state["momentum"].lerp_(gradient, 1 - _MOMENTUM)
            momentum.masked_fill_(momentum.abs() < _NEGLIGIBLE, 0)
            direction = _orthogonal(gradient.lerp_(momentum, _MOMENTUM))
            size = rate * _GAIN * math.sqrt(max(matrix.shape))
            matrix.mul_(1 - rate * _DECAY).sub_(direction, alpha=size)
        super().step()


def _orthogonal(matrix: Tensor) -> Tensor:
    """The matrix with all its singular values near 1, by Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    first, second, third = _QUINTIC
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(4):
        gram = matrix @ matrix.T
        factor = torch.addmm(gram, gram, gram, beta=second, alpha=third)
        matrix = torch.addmm(matrix, factor, matrix, beta=first)
    return matrix
