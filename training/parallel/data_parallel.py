"""One function in several processes at once, of which the caller is the first."""

import itertools
import os
import socket
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from typing import SupportsIndex, TypeVar

from card_envs.system.extras import require_extra
from card_envs.training.parallel.jobs import packed, work
from card_envs.training.parallel.local import helpers_on_processes
from card_envs.training.parallel.ranks import ALONE, LostWorkerError, Ranks
from card_envs.training.parallel.workers import Workers

Result = TypeVar("Result")

_FOR_A_CAUSE = 3  # seconds to wait for the last words of a process that has hung up
_groups = itertools.count()


def data_parallel(
    function: Callable[[Ranks], Result],
    workers: SupportsIndex | None = None,
    ray: bool | str = False,
) -> Result:
    """Call `function(ranks)` in `workers` processes, and give its result in this one, the first.

    The others run on this machine, or with `ray` on Ray. Under `torchrun`, leave both out: its
    processes are the workers. If one fails or hangs, all stop, with a `ChildProcessError`.
    """
    pool, launched = Workers(workers, ray), _torchrun_size()
    if launched > 1 and (pool.count, ray) != (1, False):
        if ray is not False or pool.count not in (None, launched):
            raise ValueError(f"torchrun has started {launched} workers. Leave out workers and ray.")
        from card_envs.training.parallel.gloo import join_torchrun

        with closing(join_torchrun(str(next(_groups)))) as ranks:
            return function(ranks)
    if not pool.elsewhere:
        return function(ALONE)

    require_extra("train", "Data-parallel training", "torch", "psutil")
    parcel = packed(function, "The run")
    if ray is False:
        place = helpers_on_processes(pool.count or 1)
    else:
        from card_envs.training.parallel.cluster import helpers_on_ray

        place = helpers_on_ray(ray, pool.count)
    with place as (host, size, start, check), ExitStack() as stack:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = stack.enter_context(socket.create_server((host, 0), family=family, backlog=size))
        start(partial(_help, parcel, host, listener.getsockname()[1], size))
        from card_envs.training.parallel.gloo import lead  # the others import PyTorch meanwhile

        try:
            ranks = stack.enter_context(closing(lead(listener, size, partial(check, 0))))
            result = function(ranks)
            ranks.any(True)  # the others are ended on leaving, so they must have finished
        except LostWorkerError:
            check(_FOR_A_CAUSE)
            raise
    return result


def is_first() -> bool:
    """False in all but one of the processes that `torchrun` starts."""
    return _torchrun_size() == 1 or os.environ["RANK"] == "0"


def _torchrun_size() -> int:
    return int(os.environ["WORLD_SIZE"]) if "TORCHELASTIC_RUN_ID" in os.environ else 1


def _help(parcel: bytes, host: str, port: int, size: int, rank: int) -> str | None:
    """Do one process's part, and give the cause if it fails of itself."""
    try:
        from card_envs.training.parallel.gloo import follow

        with closing(follow(host, port, rank, size)) as ranks:
            work(parcel, ranks)
            ranks.any(True)
    except LostWorkerError:
        return None
    except KeyboardInterrupt:
        return "was told to stop."
    except Exception as error:
        return f"failed. {type(error).__name__}: {error}"
    return None
