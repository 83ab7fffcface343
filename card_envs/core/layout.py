"""An observation's segments, from which its offsets, bounds and docs follow."""

import math
from collections import namedtuple
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Segment:
    """A stretch of the observation, with values from 0 to `high`."""

    name: str
    """The key under which a layout gives its place."""
    axes: dict[str, int]
    """The name and length of each axis, the slowest first. A single number has none."""
    high: int
    """The highest value, 127 at most."""
    meaning: str
    """What it tells, for the manual."""

    @property
    def shape(self) -> tuple[int, ...]:
        """The length of each axis."""
        return tuple(self.axes.values())

    @property
    def size(self) -> int:
        """How many places it takes up."""
        return math.prod(self.shape)


class Layout:
    """Segments laid end to end. `at.hand` is where `hand` starts, also in compiled code."""

    def __init__(self, *segments: Segment) -> None:
        self.segments = segments
        self.slices: dict[str, slice] = {}
        self.size = 0
        for segment in segments:
            self.slices[segment.name] = slice(self.size, self.size + segment.size)
            self.size += segment.size

    @property
    def at(self) -> Any:
        """Where each segment starts, as a named tuple."""
        starts = namedtuple("Starts", list(self.slices))  # type: ignore[misc]
        return starts(*(where.start for where in self.slices.values()))

    @property
    def high(self) -> NDArray[np.int8]:
        """The highest value of each place in an observation."""
        highs = np.array([segment.high for segment in self.segments], np.int8)
        return np.repeat(highs, [segment.size for segment in self.segments])
