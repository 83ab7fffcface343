"""Checks on a batch of decisions, before an agent hands it to compiled code."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from card_envs.core.chance import SEEDS
from card_envs.engine.decisions import Decisions


def checked_arrays(
    decisions: Decisions, game: str | None = None
) -> tuple[NDArray[np.int8], NDArray[np.int8], NDArray[np.int64]]:
    """The observations, the masks and the seeds, as kernels take them."""
    found, rows = decisions.definition, len(decisions)
    if game not in (None, found.id):
        raise ValueError(f"This agent plays {game}, not {found.id}.")
    return (
        _shaped("observations", decisions.observations, np.int8, rows, found.layout.size),
        _shaped("masks", decisions.masks, np.int8, rows, len(found.actions)),
        _shaped("seeds", decisions.seeds, np.int64, rows) & (SEEDS - 1),
    )


def _shaped(name: str, values: Any, dtype: Any, *shape: int) -> NDArray[Any]:
    array = np.asarray(values, dtype, order="C")
    if array.shape != shape:
        raise ValueError(f"{name} must have shape {shape}, not {array.shape}.")
    return array if array.flags.writeable else array.copy()
