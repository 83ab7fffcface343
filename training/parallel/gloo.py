"""Joining the processes of a run into a group of `torch.distributed`, and summing over it.

The group is our own and not the default one, which stays free for the user's program.
"""

import os
import socket
import time
from collections.abc import Callable
from datetime import timedelta
from ipaddress import ip_address
from typing import Any

import psutil
import torch
from numpy.typing import NDArray

from card_envs.training.parallel.jobs import LOOPBACK, environment
from card_envs.training.parallel.ranks import LostWorkerError, Ranks

dist: Any = torch.distributed  # its names are not all declared
PATIENCE = 45.0
"""Seconds to wait for another process, or twice as long as our own part of the work took."""
_TO_START = timedelta(seconds=120)
_POLL = 0.01


class Group(Ranks):
    """Processes that sum over Gloo. Each listens at its `address`, or where Gloo chooses."""

    def __init__(self, store: Any, rank: int, size: int, address: str | None) -> None:
        self.rank, self.size = rank, size
        with environment({"GLOO_SOCKET_IFNAME": _interface(address)} if address else {}):
            try:
                self._group: Any = dist.ProcessGroupGloo(store, rank, size, _TO_START)
            except RuntimeError as error:
                raise LostWorkerError(f"The workers can't reach each other: {error}") from None
        self._since = time.monotonic()

    def sum(self, values: NDArray[Any]) -> NDArray[Any]:
        began, options = time.monotonic(), dist.AllreduceOptions()
        patience = max(PATIENCE, 2 * (began - self._since))
        options.timeout = timedelta(seconds=patience)
        try:
            self._group.allreduce([torch.from_numpy(values)], options).wait()
        except RuntimeError as error:
            if time.monotonic() - began >= patience:
                raise LostWorkerError(f"A worker has hung for {patience:.0f} seconds.") from error
            raise LostWorkerError("A worker, or its machine, has gone.") from error
        self._since = time.monotonic()
        return values

    def close(self) -> None:
        """Hang up, so that nobody waits for this process."""
        self._group = None


def lead(listener: socket.socket, size: int, check: Callable[[], None]) -> Group:
    """Wait for the others at a socket. `check` raises if one of them has failed."""
    host, port = listener.getsockname()[:2]
    # Left to itself, the store would listen on every interface. It closes the socket in the end.
    own: dict[str, Any] = {"master_listen_fd": listener.detach(), "use_libuv": False}
    store = dist.TCPStore(host, port, size, True, _TO_START, wait_for_workers=False, **own)
    deadline = time.monotonic() + _TO_START.seconds
    while (joined := store.add("joined", 0) + 1) < size:
        check()
        if time.monotonic() > deadline:
            raise LostWorkerError(
                f"Only {joined} of {size} workers started within {_TO_START.seconds} seconds. "
                f"Check that the others have a free core each, and can reach {host}."
            )
        time.sleep(_POLL)
    return Group(store, 0, size, host)


def follow(host: str, port: int, rank: int, size: int) -> Group:
    """Join the process that leads at this address."""
    store = dist.TCPStore(host, port, size, False, _TO_START, use_libuv=False)
    with socket.create_connection((host, port), _TO_START.seconds) as probe:
        own = probe.getsockname()[0]
    store.add("joined", 1)
    return Group(store, rank, size, own)


def join_torchrun(name: str) -> Group:
    """Join the processes that `torchrun` started, in a group of a name that is new to them."""
    store, rank, size = next(dist.rendezvous("env://", timeout=_TO_START))
    address = LOOPBACK if os.environ["LOCAL_WORLD_SIZE"] == str(size) else None
    prefix = f"card_envs/{os.environ['TORCHELASTIC_RESTART_COUNT']}/{name}"
    return Group(dist.PrefixStore(prefix, store), rank, size, address)


def _interface(address: str) -> str:
    """The name of the network interface that has this address."""
    wanted = LOOPBACK if ip_address(address).is_loopback else address
    owners = {each.address: name for name, own in psutil.net_if_addrs().items() for each in own}
    return str(owners[wanted])
