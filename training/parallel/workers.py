"""Choosing where jobs run, and collecting their results in order."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future
from typing import SupportsIndex, TypeVar

from card_envs.engine.checks import whole_number
from card_envs.training.parallel.jobs import packed
from card_envs.training.parallel.local import on_processes

Job = TypeVar("Job")
Result = TypeVar("Result")

MAX_WORKERS = 1024


class Workers:
    """Where jobs run. `ray` is True for a Ray on this machine, or the address of a cluster."""

    def __init__(self, count: SupportsIndex | None = None, ray: bool | str = False) -> None:
        self.count = None if count is None else whole_number("workers", count, 1, MAX_WORKERS)
        self._ray = ray
        if ray is not False:
            from card_envs.training.parallel.cluster import check_ray

            check_ray(ray)

    @property
    def elsewhere(self) -> bool:
        """Whether jobs leave this process."""
        return self._ray is not False or (self.count or 1) > 1

    def run(
        self, function: Callable[[Job], Result], jobs: Iterable[Job]
    ) -> Generator[Result, None, None]:
        """Each job's result, once, in the order of the jobs. Close it to stop early."""
        if not self.elsewhere:
            yield from map(function, jobs)
            return
        parcel = packed(function, "The work")
        if self._ray is False:
            pool = on_processes(self.count or 1)
        else:
            from card_envs.training.parallel.cluster import on_ray

            pool = on_ray(self._ray, self.count)
        with pool as (submit, most):
            waiting: deque[Future[Result]] = deque()
            for job in jobs:
                waiting.append(submit(parcel, job))
                if len(waiting) >= most:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
