"""Sharing a batch among threads.

Numba's own `parallel=True` kills forked children, which is how many trainers start their workers.
Kernels release the interpreter lock instead, and plain threads run them over slices.
"""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

MAX_THREADS = 256
_FEW_ROWS = 512  # handing out fewer at a time costs more than it saves


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool for each process, since a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(MAX_THREADS, "card_envs")


def _slices(rows: int, threads: int) -> Iterator[tuple[int, int]]:
    """Ranges of rows, ever shorter, so that the threads end together even if one is slow."""
    start, least = 0, min(_FEW_ROWS, -(-rows // threads))
    while start < rows:
        stop = min(rows, start + max(least, (rows - start) // (threads + 1)))
        yield start, stop
        start = stop


def in_slices(
    kernel: Callable[..., Any], args: tuple[Any, ...], rows: int, threads: int
) -> list[Any]:
    """Call `kernel(*args, start, stop)` over all the rows, and return the results in order."""
    if threads == 1:
        return [kernel(*args, 0, rows)]
    slices = list(_slices(rows, threads))
    waiting, results = iter(slices), {}

    def work() -> None:
        for each in waiting:  # a list's iterator hands each item to one thread only
            results[each] = kernel(*args, *each)

    others = [_pool(os.getpid()).submit(work) for _ in range(1, threads)]
    try:
        work()
    finally:
        for other in others:
            other.result()
    return [results[each] for each in slices]
