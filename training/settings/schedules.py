"""The settings that fall over a run, and that never rise unless they are told to."""

from contextlib import suppress
from typing import Any

MATURING = 10_000_000, 30_000_000
"""The timesteps over which a beginner's games become an adept's."""
SCHEDULES = {name: f"final_{name}" for name in ("learning_rate", "entropy", "epsilon")}
"""Each one's start, and its end."""


class Floor(float):
    """The end of a falling schedule. A start that is later set below it takes it along.

    The type marks an end that was chosen for another start: by default, by a file that a flag
    overrides, or by the settings that `dataclasses.replace` or a sweep copies.
    """


def with_floors(values: dict[str, Any]) -> dict[str, Any]:
    """The same settings, in which each end that lies at or below its start is a `Floor`."""
    marked = dict(values)
    for start, end in SCHEDULES.items():
        with suppress(KeyError, TypeError, OverflowError):  # they may be missing, or no numbers
            if values[end] <= values[start] and not isinstance(values[end], bool):
                marked[end] = Floor(values[end])
    return marked
