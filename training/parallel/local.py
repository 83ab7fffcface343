"""Jobs on processes of this machine."""

import multiprocessing
import multiprocessing.connection
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import Any

from card_envs.system.signals import SAVING, SIGNALS, defer_signals, raise_on_signals
from card_envs.training.parallel.jobs import AHEAD, Pool, environment, work

_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_MOST_ON_WINDOWS = 61  # Python's pool takes no more
_GRACE = 2  # seconds for a job to notice that it should stop


@contextmanager
def on_processes(count: int) -> Iterator[Pool]:
    """A pool of spawned processes. On leaving, their jobs are told to stop, with time to save."""
    count = min(count, _MOST_ON_WINDOWS) if sys.platform == "win32" else count
    context = multiprocessing.get_context("spawn")
    listener, stop = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(count, context, _start_worker, (listener,))

    def submit(parcel: bytes, job: Any) -> Future[Any]:
        limits = {name: os.environ.get(name, "1") for name in _THREAD_LIMITS}
        with defer_signals(), environment(limits):  # it may be starting a worker
            return pool.submit(_work_until_stopped, parcel, job)

    try:
        yield submit, AHEAD * count
    except BrokenProcessPool:
        raise ChildProcessError(
            "A worker died: it was killed, ran out of memory, or could not start. A script that "
            'uses workers must be a file, with its work under `if __name__ == "__main__":`.'
        ) from None
    finally:
        with listener, stop, defer_signals():
            stop.send(None)
            pool.shutdown(cancel_futures=True)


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
    multiprocessing.connection.wait([listener])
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
