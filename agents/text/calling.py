"""Making many calls of a plain or an async function, and making them again if a service fails."""

import asyncio
import inspect
import logging
import os
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from queue import SimpleQueue
from typing import Any

from card_envs.engine.checks import shown
from card_envs.engine.decisions import FailedAt

_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 60  # in seconds
_BUGS = (
    *(ArithmeticError, AssertionError, AttributeError, FileNotFoundError, ImportError),
    *(LookupError, NameError, NotImplementedError, TypeError),
)
_PASSING_REFUSALS = (408, 409, 425, 429)  # the HTTP statuses below 500 that waiting can cure
_log = logging.getLogger("card_envs.agents")

Rows = tuple[int, ...]
Receive = Callable[[Rows, object], None]


@dataclass(frozen=True)
class Caller:
    """Calls a function, `at_once` times side by side if it is async, and counts service errors."""

    function: Callable[[Any], Any]
    at_once: int
    retries: int
    timeout: float
    counts: Counter[str]

    def call(self, arguments: Mapping[Rows, object], receive: Receive) -> None:
        """Make a call for each entry, and hand each answer to `receive` as it arrives.

        After a service's error, all calls pause, for twice as long each time that none got through.
        """
        waiting, setbacks = dict(arguments), 0
        while errors := self._until_an_error(waiting, receive):
            setbacks = 1 + (setbacks if len(waiting) == len(arguments) else 0)
            arguments = dict(waiting)
            self.counts["service_errors"] += sum(map(_may_pass, errors.values()))
            rows, error = min(errors.items(), key=lambda each: _may_pass(each[1]))
            if isinstance(error, SystemExit):
                raise error
            if setbacks > self.retries or not _may_pass(error):
                raise FailedAt(rows[0]) from error
            pause = min(_FIRST_PAUSE * 2 ** (setbacks - 1), _LONGEST_PAUSE)
            level = logging.WARNING if setbacks > 1 else logging.INFO
            cause = f"{type(error).__name__}: {shown(str(error))}"
            _log.log(level, "Asking the model again in %g s, after %s", pause, cause)
            time.sleep(pause)

    def _until_an_error(
        self, waiting: dict[Rows, object], receive: Receive
    ) -> dict[Rows, BaseException]:
        """Take calls off `waiting` as they succeed. Those under way at an error are seen out."""
        due, errors = deque(waiting), dict[Rows, BaseException]()
        flying, arrived = dict[Future[Any], Rows](), SimpleQueue[Future[Any]]()
        try:
            while flying or (due and not errors):
                if due and not errors and len(flying) < self.at_once and arrived.empty():
                    rows = due.popleft()
                    flying[future := self._start(waiting[rows])] = rows
                    future.add_done_callback(arrived.put)
                    continue
                rows = flying.pop(future := arrived.get())
                try:
                    receive(rows, future.result())
                    del waiting[rows]
                except (Exception, SystemExit) as error:
                    errors[rows] = error
        finally:
            for future in flying:  # on Ctrl-C
                future.cancel()
        return errors

    def _start(self, argument: object) -> Future[Any]:
        """Begin a call. Whether the function is async shows in its answer, also behind a lambda."""
        future = Future[Any]()
        try:
            answer = self.function(argument)
        except Exception as error:
            future.set_exception(error)
            return future
        if inspect.isawaitable(answer):
            timed = asyncio.wait_for(answer, self.timeout)
            return asyncio.run_coroutine_threadsafe(timed, _loop(os.getpid()))
        future.set_result(answer)
        return future


def _may_pass(error: BaseException) -> bool:
    """Whether an error may be the service's: it is no bug in the function, and no HTTP refusal."""
    for holder in error, getattr(error, "response", None):
        for name in "status_code", "status", "code":
            if isinstance(status := getattr(holder, name, None), int) and 400 <= status < 600:
                return status >= 500 or status in _PASSING_REFUSALS
    if isinstance(error, ValueError):  # its subclasses are what clients raise for a garbled body
        return type(error) is not ValueError
    return isinstance(error, Exception) and not isinstance(error, _BUGS)


@cache
def _loop(process: int) -> asyncio.AbstractEventLoop:
    """An event loop for good, since clients keep their connections on it."""
    loop = asyncio.new_event_loop()

    def run() -> None:
        while True:  # these two stop the loop, which has yet to hand them to the caller
            with suppress(SystemExit, KeyboardInterrupt):
                loop.run_forever()

    threading.Thread(target=run, daemon=True).start()
    return loop
