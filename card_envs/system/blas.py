"""Matrix products that round the same way in every process."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy  # noqa: F401  # loads the BLAS that the controller has to find
from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)  # its search for libraries takes milliseconds


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep BLAS to one thread, as in a worker: how it rounds depends on their number."""
    with _controller().limit(limits=1, user_api="blas"):
        yield
