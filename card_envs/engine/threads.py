"""Sharing a batch among threads.

Numba's own `parallel=True` kills forked children, which is how many trainers start their workers.
Kernels release the interpreter lock instead, and plain threads run them over slices.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

MAX_THREADS = 256


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool for each process, since a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(MAX_THREADS, "card_envs")


def in_slices(
    kernel: Callable[..., Any], args: tuple[Any, ...], rows: int, threads: int
) -> list[Any]:
    """Call `kernel(*args, start, stop)` over all the rows, and return the results in order."""
    if threads == 1:
        return [kernel(*args, 0, rows)]
    cuts = [rows * part // threads for part in range(threads + 1)]
    pool = _pool(os.getpid())
    others = [pool.submit(kernel, *args, *cuts[part : part + 2]) for part in range(1, threads)]
    try:
        own = kernel(*args, *cuts[:2])
    finally:
        rest = [other.result() for other in others]
    return [own, *rest]
