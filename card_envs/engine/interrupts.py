"""Keeping Ctrl-C from leaving half a step, in an object that its user will go on with."""

# `signal` wraps these functions in enums, which takes ten times as long.
import _signal  # type: ignore[import-not-found]  # noqa: PLC2701
from collections.abc import Callable
from functools import wraps
from threading import get_ident, main_thread
from typing import Any, ParamSpec, TypeVar

_P = ParamSpec("_P")
_T = TypeVar("_T")


def uninterrupted(function: Callable[_P, _T]) -> Callable[_P, _T]:
    """Make Ctrl-C wait until the function is done. A second one does not wait.

    It is for steps of some microseconds. `defer_signals` is for work that saves and then exits.
    """

    @wraps(function)
    def whole(*args: _P.args, **kwargs: _P.kwargs) -> _T:
        usual, presses = _signal.getsignal(_signal.SIGINT), []
        if not callable(usual) or get_ident() != main_thread().ident:  # nothing would raise here
            return function(*args, **kwargs)

        def note(*press: Any) -> None:
            presses.append(press)
            if len(presses) > 1:
                usual(*press)

        _signal.signal(_signal.SIGINT, note)
        try:
            return function(*args, **kwargs)
        finally:
            _signal.signal(_signal.SIGINT, usual)
            if len(presses) == 1:
                usual(*presses[0])

    return whole
