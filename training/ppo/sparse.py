"""A first layer that skips the zeros, which most of an observation is."""

from functools import cached_property
from typing import Any

import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from card_envs.agents.networks.canonicalizer import CompressedRows


class SparseRows:
    """A matrix in compressed sparse rows, on the CPU."""

    def __init__(self, arrays: CompressedRows, width: int) -> None:
        self._arrays, self._width = arrays, width
        self._tensors = [torch.from_numpy(array) for array in arrays]

    def __matmul__(self, dense: Tensor) -> Tensor:
        values, columns, starts = self._tensors
        return nn.functional.embedding_bag(
            columns, dense, starts, mode="sum", per_sample_weights=values, include_last_offset=True
        )

    @cached_property
    def transposed(self) -> "SparseRows":
        rows = len(self._arrays[2]) - 1
        by_column = csr_array(self._arrays, (rows, self._width)).tocsc()
        return SparseRows((by_column.data, by_column.indices, by_column.indptr), rows)


class _Product(torch.autograd.Function):
    """Sparse rows times weights. `embedding_bag`'s own gradient would sort anew for each layer."""

    @staticmethod
    def forward(context: Any, inputs: SparseRows, weights: Tensor, biases: Tensor) -> Tensor:
        context.inputs = inputs
        return (inputs @ weights.detach()).add_(biases)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[None, Tensor, Tensor]:
        gradient = gradients[0].contiguous()
        return None, context.inputs.transposed @ gradient, gradient.sum(0)


class InputLayer(nn.Module):
    """A linear layer that takes sparse rows too. Its weights have shape (inputs, outputs)."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.weight = nn.Parameter(layer.weight.detach().T.contiguous())
        self.bias = layer.bias

    def forward(self, inputs: Tensor | SparseRows) -> Tensor:
        if isinstance(inputs, Tensor):
            return torch.addmm(self.bias, inputs, self.weight)
        outputs: Tensor = _Product.apply(inputs, self.weight, self.bias)  # type: ignore[no-untyped-call]
        return outputs
