"""Numba's decorators as we use them: `compiled` for rules, and `kernel` for entry points."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable

from card_envs.core.compiler.disk_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

JIT = not numba.config.DISABLE_JIT  # type: ignore[attr-defined]
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_log = logging.getLogger("card_envs.compile")


def compiled(function: Function) -> Function:
    """Let compiled code call this function. Called from Python, it runs as plain Python.

    It may not allocate arrays: without reference counts, passing a state around costs nothing.
    It is always inlined, so no two games can ever share one of its symbols.
    """
    return register_jitable(forceinline=True, **_OPTIONS)(function)


def kernel(label: str) -> Callable[[Function], Function]:
    """Compile an entry point on its first call, and keep it on disk.

    `label`, such as a game's name, stands in the log and in the names of the cache's files.
    """

    def decorate(function: Function) -> Function:
        entry: Any = numba.njit(nogil=True, **_OPTIONS)(function)
        if JIT:
            entry._cache = KernelCache(function, label, _OPTIONS)  # noqa: SLF001 (as `cache=True` does)
            _Announcer.labels[entry] = label
        return cast(Function, entry)

    return decorate


def built_for(entry: Any, *examples: object) -> Callable[..., Any]:
    """Compile a kernel for arguments like these, so that a call no longer looks up their types.

    For an array of records, finding the type takes several times as long as a step of a game.
    """
    built: Callable[..., Any] = entry.compile(tuple(map(numba.typeof, examples))) if JIT else entry
    return built


class _Announcer(event.Listener):
    """Logs the first compilation in this process, so that a pause has an explanation."""

    labels: dict[object, str] = {}  # noqa: RUF012
    announced = False

    def on_start(self, started: event.Event) -> None:
        label = self.labels.get(started.data["dispatcher"])
        if label and not self.announced:
            self.announced = True
            _log.info("Compiling %s. Each part takes some seconds on its first use.", label)

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())
