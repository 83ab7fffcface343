"""The processes of a data-parallel run, as each of them sees the others."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


class Ranks:
    """The processes of one run. `data_parallel` gives each its own; `Ranks()` is a process alone.

    Every process must call `sum`, `any` and `gather` in the same order. Each call waits for all.
    """

    rank: int = 0
    """This process's number. The first, which is 0, is the one that writes files."""
    size: int = 1
    """How many processes there are."""

    def __repr__(self) -> str:
        return f"<rank {self.rank} of {self.size}>" if self.size > 1 else "Ranks()"

    def sum(self, values: NDArray[Any]) -> NDArray[Any]:
        """The sum of all processes' arrays, which have one shape and type. It overwrites this."""
        return values

    def any(self, value: object) -> bool:
        """Whether the value is true in any process."""
        return bool(self.sum(np.array([bool(value)], np.int64))[0])

    def gather(self, data: bytes) -> list[bytes]:
        """Each process's bytes, in the order of the ranks."""
        own = np.arange(self.size) == self.rank
        lengths = self.sum(own * len(data))
        ends = np.cumsum(lengths)
        joined = np.zeros(ends[-1], np.uint8)
        joined[ends[self.rank] - len(data) : ends[self.rank]] = np.frombuffer(data, np.uint8)
        return [each.tobytes() for each in np.split(self.sum(joined), ends[:-1])]

    def share(self, count: int) -> range:
        """This process's part of so many things."""
        return range(count * self.rank // self.size, count * (self.rank + 1) // self.size)


class LostWorkerError(ChildProcessError):
    """Another process of the run has gone, or does not answer."""


ALONE = Ranks()
