"""Jobs on processes of this machine."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from multiprocessing.connection import wait
from typing import Any

from card_envs.system.signals import SAVING, SIGNALS, defer_signals, raise_on_signals
from card_envs.training.parallel.jobs import AHEAD, LOOPBACK, Help, Helpers, Pool, environment, work

_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_MOST_ON_WINDOWS = 61  # Python's pool takes no more
_GRACE = 2  # seconds for a job to notice that it should stop
_A_LEARNER = 2**28  # bytes that a process needs at least, once it has imported PyTorch
_SCRIPT = (
    'A script that uses workers must be a file, with its work under `if __name__ == "__main__":`.'
)


@contextmanager
def on_processes(count: int) -> Iterator[Pool]:
    """A pool of spawned processes. On leaving, their jobs are told to stop, with time to save."""
    count = min(count, _MOST_ON_WINDOWS) if sys.platform == "win32" else count
    context = multiprocessing.get_context("spawn")
    listener, stop = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(count, context, _start_worker, (listener,))

    def submit(parcel: bytes, job: Any) -> Future[Any]:
        with defer_signals(), environment(_thread_limits()):  # it may be starting a worker
            return pool.submit(_work_until_stopped, parcel, job)

    try:
        yield submit, AHEAD * count
    except BrokenProcessPool:
        raise ChildProcessError(
            f"A worker died: it was killed, ran out of memory, or could not start. {_SCRIPT}"
        ) from None
    finally:
        with listener, stop, defer_signals():
            stop.send(None)
            pool.shutdown(cancel_futures=True)


@contextmanager
def helpers_on_processes(size: int) -> Iterator[Helpers]:
    """Spawned processes for a data-parallel run. They have nothing to save, so they are killed."""
    import psutil

    if size > (most := psutil.virtual_memory().total // _A_LEARNER):
        raise ValueError(f"This machine's memory holds at most {most} workers, not {size}.")
    context = multiprocessing.get_context("spawn")
    # Each gets cores of its own, or one that is woken by another would often join it on its core.
    allowed = sorted(os.sched_getaffinity(0)) if sys.platform == "linux" else []
    cores = allowed if len(allowed) >= size else []
    started: list[Any] = []
    running: dict[Any, tuple[int, Any]] = {}

    def start(task: Help) -> None:
        for rank in range(1, size):
            listener, answer = context.Pipe(duplex=False)
            process = context.Process(target=_answer, args=(task, rank, answer))
            with answer, defer_signals(), environment(_thread_limits()):
                process.start()
                started.append(process)
            if cores:
                os.sched_setaffinity(process.pid or 0, cores[rank::size])
            running[listener] = rank, process
        if cores:
            os.sched_setaffinity(0, cores[::size])

    def check(seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while running and (ended := wait(running, deadline - time.monotonic())):
            rank, process = running.pop(ended[0])
            if cause := _last_words(ended[0], process):
                raise ChildProcessError(f"Worker {rank} {cause}")

    try:
        yield Helpers(LOOPBACK, size, start, check)
    finally:
        with defer_signals():
            if cores:
                os.sched_setaffinity(0, cores)
            for process in started:
                process.kill()
            for process in started:
                process.join()


def _last_words(listener: Any, process: Any) -> str | None:
    try:
        cause: str | None = listener.recv()
    except EOFError:
        process.join(_GRACE)
        if (code := process.exitcode or 0) < 0:
            name = signal.Signals(-code).name
            return f"died of {name}." + " It may have run out of memory." * (name == "SIGKILL")
        return f"died with status {code}. {_SCRIPT}"
    return cause


def _answer(task: Help, rank: int, answer: Any) -> None:
    def end_with_parent(parent: Any) -> None:
        parent.join()
        os._exit(1)

    parent = multiprocessing.parent_process()
    threading.Thread(target=end_with_parent, args=(parent,), daemon=True).start()
    with raise_on_signals():
        answer.send(task(rank))


def _thread_limits() -> dict[str, str]:
    return {name: os.environ.get(name, "1") for name in _THREAD_LIMITS}


_stops: list[int] = []  # no Event, since a signal's handler may not take a lock


def _start_worker(listener: Any) -> None:
    for number in SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _note_stop)
    threading.Thread(target=_stop_with_parent, args=(listener,), daemon=True).start()


def _note_stop(number: int, frame: object) -> None:
    """Only note a signal between jobs: dying could leave half a result in the shared pipe."""
    _stops.append(number)


def _stop_with_parent(listener: Any) -> None:
    """End this worker once the parent writes to the pipe, or dies. Nobody reads the pipe."""
    wait([listener])
    _stops.append(signal.SIGTERM)
    signal.raise_signal(signal.SIGTERM)
    time.sleep(_GRACE)
    with SAVING:
        os._exit(1)


def _work_until_stopped(parcel: bytes, job: Any) -> Any:
    """Run a job, unless this worker was told to stop while the job was queued."""
    try:
        with raise_on_signals():
            if _stops:
                raise KeyboardInterrupt
            return work(parcel, job)
    except KeyboardInterrupt:
        _stops.append(signal.SIGINT)
        raise
