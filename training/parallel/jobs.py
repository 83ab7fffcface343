"""How a job travels to a worker, wherever that is."""

import os
import pickle
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, NamedTuple

import cloudpickle

Pool = tuple[Callable[[bytes, Any], Future[Any]], int]
"""A way to start `work` on a job, and how many jobs to have started at a time."""
AHEAD = 4
"""Jobs sent out for each worker, which bounds the results that wait for their turn."""
LOOPBACK = "127.0.0.1"

Help = Callable[[int], str | None]
"""One process's part in a data-parallel run, by its rank. It gives the cause if it fails."""


class Helpers(NamedTuple):
    """A place for all processes of a data-parallel run but this one. Leaving it ends them."""

    host: str
    """The address at which they reach this process."""
    size: int
    """The number of processes, with this one."""
    start: Callable[[Help], None]
    check: Callable[[float], None]
    """Raises the cause, if one of them has failed or does within so many seconds."""


def packed(value: object, what: str) -> bytes:
    """A value as bytes for a worker. `what` names it in the error."""
    try:
        return bytes(cloudpickle.dumps(value))
    except Exception as error:
        raise ValueError(
            f"{what} can't be sent to workers: {error}. Let it open files, locks and connections "
            "on first use, or run it without workers."
        ) from error


def work(parcel: bytes, job: Any) -> Any:
    """Run a packed function on a job. Unpacking it afresh keeps a worker's jobs independent."""
    try:
        function = pickle.loads(parcel)
    except Exception as error:
        raise ValueError(
            f"A worker can't load what it was sent. {type(error).__name__}: {error}. "
            "Your agents and games must be importable on every machine."
        ) from error
    return function(job)


@contextmanager
def environment(values: Mapping[str, str]) -> Iterator[None]:
    """Set variables for the processes that start meanwhile."""
    before = {name: os.environ.get(name) for name in values}
    os.environ.update(values)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
