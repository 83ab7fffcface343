"""Being told to stop: by Ctrl-C, by a scheduler's SIGTERM, or by a terminal's SIGHUP."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

_SIGHUP = getattr(signal, "SIGHUP", None)  # Windows has none
SIGNALS = tuple(filter(None, (signal.SIGINT, signal.SIGTERM, _SIGHUP)))

SAVING = threading.RLock()
"""Held while stops are deferred. A thread that would end the process takes it first."""


class Interrupted(KeyboardInterrupt):
    """Raised for any of the signals, so that what tidies up after Ctrl-C does so after each."""

    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.number = number


@contextmanager
def raise_on_signals() -> Iterator[None]:
    """Make each signal raise `Interrupted`. Only Ctrl-C cuts the tidying up short."""
    usual_hook = sys.unraisablehook

    def interrupt(number: int, frame: object) -> None:
        if number == signal.SIGINT or not isinstance(sys.exception(), KeyboardInterrupt):
            raise Interrupted(number)

    def try_again(lost: Any) -> None:
        """Send a signal again: Python drops what is raised in a callback, and Numba runs many."""
        if isinstance(lost.exc_value, Interrupted):
            threading.Timer(0.05, signal.raise_signal, [lost.exc_value.number]).start()
        else:
            usual_hook(lost)

    with ExitStack() as stack:
        if _handle(stack, interrupt):
            stack.callback(setattr, sys, "unraisablehook", usual_hook)
            sys.unraisablehook = try_again
        yield


@contextmanager
def defer_signals() -> Iterator[threading.Event]:
    """Make a signal only set the event, so that the work can reach a safe point and save.

    On leaving, the signal has the effect that it would have had. A second Ctrl-C does not wait.
    """
    told, received = threading.Event(), list[int]()

    def note(number: int, frame: object) -> None:
        if number == signal.SIGINT and number in received:
            raise Interrupted(number)
        received.append(number)
        if len(received) == 1:  # a handler can interrupt itself, and `set` takes a lock
            told.set()

    with ExitStack() as stack:
        if _handle(stack, note):
            stack.enter_context(SAVING)
        yield told
    if received:
        signal.raise_signal(received[0])
        raise Interrupted(received[0])


def _handle(stack: ExitStack, handler: Callable[[int, Any], None]) -> bool:
    """Install a handler, if this is the main thread. Under `nohup`, a hang-up stays ignored."""
    if threading.current_thread() is not threading.main_thread():
        return False
    for number in SIGNALS:
        before = signal.getsignal(number)  # None if it was set outside Python
        if before is not None and (number, before) != (_SIGHUP, signal.SIG_IGN):
            stack.callback(signal.signal, number, before)
            signal.signal(number, handler)
    return True
