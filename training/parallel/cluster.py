"""Jobs on Ray: on a cluster, or on an instance of our own that keeps to the loopback interface."""

import logging
import os
import re
import socket
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, redirect_stdout
from functools import cache
from pathlib import Path
from typing import Any
from unittest import mock

from card_envs.engine.checks import shown
from card_envs.system.extras import require_extra
from card_envs.system.signals import defer_signals, raise_on_signals
from card_envs.training.parallel.jobs import AHEAD, Help, Helpers, Pool, environment, work

_ADDRESS = re.compile(r"(?:ray://)?(?:\[([\da-fA-F:]+)\]|([\w.-]+)):(\d{1,5})")
_PATIENCE = 3  # seconds; Ray itself retries for minutes
_RETRIES = 5  # of a job whose worker died
_GRACE = 10  # seconds for a cancelled job to save


def check_ray(address: object) -> None:
    """Refuse at once what Ray would refuse slowly."""
    require_extra("ray", "Running on Ray", "ray")
    if address is True or address == "auto":
        return
    match = _ADDRESS.fullmatch(address.strip()) if isinstance(address, str) else None
    if not match or int(match[3]) > 65_535:
        raise ValueError(
            f"A Ray address is HOST:PORT, ray://HOST:PORT or auto, not {shown(address)}."
        )
    if match[0].startswith("ray://"):
        require_extra("ray", "Ray Client", "grpc")
    try:
        socket.create_connection((match[1] or match[2], int(match[3])), _PATIENCE).close()
    except OSError as error:
        raise ConnectionError(
            f"No Ray answers at {match[0]} ({error}). Check the address, and that it is running."
        ) from None


@contextmanager
def _connected(address: bool | str, cores: int | None) -> Iterator[None]:
    """A connection that the caller has already made is used, and left open."""
    import ray

    with ExitStack() as stack:
        if not ray.is_initialized():
            stack.enter_context(redirect_stdout(sys.stderr))  # its notices are no results
            if isinstance(address, str):
                stack.callback(ray.shutdown)
                _connect(address.strip())
            else:
                stack.enter_context(_local_ray(cores))
            stack.enter_context(raise_on_signals())  # Ray has put in a handler that just exits
        yield


@contextmanager
def helpers_on_ray(address: bool | str, size: int | None) -> Iterator[Helpers]:
    """Tasks for a data-parallel run, which can't be retried one by one."""
    import ray

    if str(address).strip().startswith("ray://"):
        raise ValueError(
            "This process learns too, so Ray Client can't train one run. Start the command on a "
            "machine of the cluster, with HOST:PORT or auto as the address."
        )
    with _connected(address, size):
        cores = int(ray.cluster_resources().get("CPU", 0))
        count, running = size or max(cores, 1), dict[Any, int]()
        if count > cores + 1:
            raise ValueError(f"Ray has {cores} cores, which is too few for {count} workers.")
        remote: Any = ray.remote(num_cpus=1, max_retries=0, max_calls=1)(lambda task, n: task(n))

        def start(task: Help) -> None:
            stored = ray.put(task)
            running.update({remote.remote(stored, rank): rank for rank in range(1, count)})

        def check(seconds: float) -> None:
            deadline = time.monotonic() + seconds
            while ended := ray.wait([*running], timeout=max(deadline - time.monotonic(), 0))[0]:
                rank = running.pop(ended[0])
                try:
                    cause = ray.get(ended[0])
                except ray.exceptions.RayError as error:
                    cause = f"was lost on Ray: {error}"
                if cause:
                    raise ChildProcessError(f"Worker {rank} {cause}")

        host = ray.util.get_node_ip_address()  # type: ignore[no-untyped-call]
        try:
            yield Helpers(host, count, start, check)
        finally:
            with defer_signals():
                for task in running:
                    ray.cancel(task, force=True)


@contextmanager
def on_ray(address: bool | str, cores: int | None) -> Iterator[Pool]:
    """A pool on Ray."""
    import ray

    with _connected(address, cores):
        remote = ray.remote(num_cpus=1, max_retries=_RETRIES)(work)
        stored: dict[bytes, Any] = {}
        running: set[Any] = set()

        def submit(parcel: bytes, job: Any) -> Future[Any]:
            if parcel not in stored:
                stored[parcel] = ray.put(parcel)
            running.add(task := remote.remote(stored[parcel], job))
            future: Future[Any] = task.future()
            future.add_done_callback(lambda _: running.discard(task))
            return future

        try:
            # A cluster starts all that it is sent, so only this keeps to the cores asked for.
            yield submit, cores or AHEAD * max(int(ray.cluster_resources().get("CPU", 0)), 2)
        except ray.exceptions.RayTaskError as error:
            raise error.cause from error
        except ray.exceptions.RayError as error:
            raise ChildProcessError(f"Ray gave up on a job: {error}") from error
        finally:
            with defer_signals():
                unfinished = list(running.copy())
                for task in unfinished:
                    ray.cancel(task)
                if unfinished:
                    ray.wait(unfinished, num_returns=len(unfinished), timeout=_GRACE)


@cache
def _home() -> tempfile.TemporaryDirectory[str]:
    """Ray's home folder. It lasts as long as this process, since Ray keeps its token there."""
    home = tempfile.TemporaryDirectory()
    # Even with usage reports off, Ray asks the clouds' metadata services where it runs, unless it
    # finds this file.
    Path(home.name, "ray_bootstrap_config.yaml").write_text("{}")
    return home


def loopback_settings() -> dict[str, str]:
    """The variables under which a node uses the loopback address, and asks nothing of outside."""
    return {
        "HOME": _home().name,
        "USERPROFILE": _home().name,
        "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache")),
        "PYTHONPATH": os.pathsep.join(str(Path(each).absolute()) for each in sys.path),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_USAGE_STATS_REPORT_URL": "nowhere",  # a cluster's head reports that reports are off
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system
    }


@contextmanager
def _local_ray(cores: int | None) -> Iterator[None]:
    import ray

    # Ray read the variable for this when it was imported here.
    with mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False), ExitStack() as stack:
        stack.callback(ray.shutdown)
        with environment(loopback_settings()):
            # Ray would ask the metadata services about any TPU that it found.
            _connect("local", num_cpus=cores, resources={"TPU": 0}, include_dashboard=False)
        yield


def _connect(address: str, **options: Any) -> None:
    import ray

    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
    except Exception as error:  # Ray raises plain ones
        raise ConnectionError(
            f"Ray ({address}) could not be started or reached: {error}"
        ) from error
