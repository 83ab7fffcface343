"""What a collector tells a policy, and what it takes for an answer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from card_envs.engine.checks import integers, one_for_each, shown
from card_envs.engine.game_batch import Flags, Numbers
from card_envs.engine.moves import Events
from card_envs.selfplay.trajectories import Columns

Policy = Callable[..., Sequence[Any]]
"""A function from observations and masks to actions, their log-probabilities, and values.

With `context=True` it also gets a `Context`. It may return a fourth thing: a dict of arrays with a
row for each decision, which become the rollout's `extras`.
"""

Shapes = dict[str, tuple[int, ...]]


@dataclass(frozen=True)
class Context:
    """Where each of a policy's decisions is made, with the arrays that the collector was to add."""

    tables: Numbers
    """The table of each row."""
    seats: Numbers
    """The seat that decides. With `tables`, it is the key for a recurrent policy's state."""
    starts: Flags
    """Whether this is the seat's first decision of a new game: if so, forget the last one."""
    events: Events | None = None
    """The last moves as that seat saw them, as `Tables.events` gives them."""
    hands: NDArray[np.int8] | None = None
    """Every seat's cards, as `Tables.hands` gives them."""
    state: NDArray[np.int8] | None = None
    """Every seat's observation, as `Tables.state` gives them."""


def checked_answer(answer: object, count: int, before: Shapes | None) -> tuple[Columns, Columns]:
    """Copies of the usual outputs, and of the extra ones, which must be shaped as they were."""
    if not isinstance(answer, tuple | list) or len(answer) not in (3, 4):
        raise ValueError(
            "A policy returns (actions, log_probs, values), and perhaps a dict of extra arrays "
            f"after them, not {shown(answer)}."
        )
    usual: Columns = {
        "actions": integers("The policy's actions", answer[0], count),
        "log_probs": _finite("The policy's log_probs", answer[1], count),
        "values": _finite("The policy's values", answer[2], count),
    }
    extras = _extras(answer[3] if len(answer) == 4 else {}, count)
    if before is not None and shapes_of(extras) != before:
        raise ValueError(
            f"The policy's extra outputs must keep their names and shapes: {before} before, but "
            f"{shapes_of(extras)} now."
        )
    return usual, extras


def shapes_of(extras: Columns) -> Shapes:
    """The shape of each extra output, by name."""
    return {name: array.shape for name, array in extras.items()}


def _finite(name: str, values: object, count: int) -> NDArray[np.float32]:
    numbers = np.array(one_for_each(name, values, count, "fiu", "numbers"), np.float32)
    if not np.isfinite(numbers).all():
        raise ValueError(f"{name} must be finite, not {numbers[~np.isfinite(numbers)][0]}.")
    return numbers


def _extras(given: object, count: int) -> Columns:
    if not isinstance(given, Mapping) or not all(isinstance(name, str) for name in given):
        raise ValueError(f"A policy's extra outputs are a dict of arrays, not {shown(given)}.")
    extras = {}
    for name, values in given.items():
        try:
            extras[name] = array = np.asarray(values).copy()
        except (RuntimeError, TypeError, ValueError) as error:
            raise ValueError(f"The policy's output {name!r} is no array: {error}") from None
        if array.shape[:1] != (count,) or array.dtype.kind not in "biuf":
            raise ValueError(
                f"The policy's output {name!r} must be numbers with a row for each of {count} "
                f"tables, not {array.dtype} of shape {array.shape}."
            )
    return extras
