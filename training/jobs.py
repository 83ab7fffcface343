"""Running independent jobs: in this process, on local processes, or on Ray."""

import multiprocessing
import multiprocessing.connection
import os
import pickle
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import Any, SupportsIndex, TypeVar

import cloudpickle

from card_envs.engine.checks import whole_number

Job = TypeVar("Job")
Result = TypeVar("Result")

MAX_WORKERS = 1024
_AHEAD = 4  # jobs sent out for each worker, which bounds the results that wait for their turn
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


class Workers:
    """Where jobs run. `ray` is True for a Ray on this machine, or the address of a cluster."""

    def __init__(self, count: SupportsIndex | None = None, ray: bool | str = False) -> None:
        self._count = None if count is None else whole_number("workers", count, 1, MAX_WORKERS)
        self._ray = ray
        if ray is not False:
            from card_envs.training.cluster import check_ray

            check_ray(ray)

    @property
    def elsewhere(self) -> bool:
        """Whether jobs leave this process."""
        return self._ray is not False or (self._count or 1) > 1

    def run(
        self, function: Callable[[Job], Result], jobs: Iterable[Job]
    ) -> Generator[Result, None, None]:
        """Each job's result, once, in the order of the jobs. Close it to stop early."""
        if not self.elsewhere:
            yield from map(function, jobs)
            return
        parcel = packed(function, "The work")
        if self._ray is False:
            pool = _processes(self._count or 1)
        else:
            from card_envs.training.cluster import on_ray

            pool = on_ray(self._ray, self._count)
        with pool as (submit, size):
            waiting: deque[Future[Result]] = deque()
            for job in jobs:
                waiting.append(submit(parcel, job))
                if len(waiting) >= _AHEAD * size:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()


Pool = tuple[Callable[[bytes, Any], Future[Any]], int]
"""A way to start `work` on a job, and the number of jobs that can run at once."""


def packed(value: object, what: str) -> bytes:
    try:
        return bytes(cloudpickle.dumps(value))
    except Exception as error:
        raise ValueError(
            f"{what} can't be sent to workers: {error}. Let it open files, locks and connections "
            "on first use, or run it without workers."
        ) from error


def work(parcel: bytes, job: Any) -> Any:
    """Unpack afresh for each job, so that no result depends on what a worker did before."""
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


@contextmanager
def _processes(count: int) -> Iterator[Pool]:
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _start_worker)

    def submit(parcel: bytes, job: Any) -> Future[Any]:
        with environment({name: os.environ.get(name, "1") for name in _THREAD_LIMITS}):
            return pool.submit(_work_until_interrupted, parcel, job)

    try:
        yield submit, count
    except BrokenProcessPool:
        raise ChildProcessError(
            "A worker died: it was killed, ran out of memory, or could not start. A script that "
            'uses workers must be a file, with its work under `if __name__ == "__main__":`.'
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


_interrupted = threading.Event()


def _start_worker() -> None:
    signal.signal(signal.SIGINT, lambda *_: _interrupted.set())  # an idle worker leaves quietly
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        multiprocessing.connection.wait([parent.sentinel])
        os._exit(1)


def _work_until_interrupted(parcel: bytes, job: Any) -> Any:
    """After Ctrl-C a worker also gives up the jobs that were already queued for it."""
    idle = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        if _interrupted.is_set():
            raise KeyboardInterrupt
        return work(parcel, job)
    except KeyboardInterrupt:
        _interrupted.set()
        raise
    finally:
        signal.signal(signal.SIGINT, idle)
