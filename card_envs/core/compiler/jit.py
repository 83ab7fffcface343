"""Compiling with Numba, and keeping its disk cache honest."""

import hashlib
import inspect
import logging
import re
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable

from card_envs.core.compiler.disk_cache import ForgivingCache
from card_envs.core.compiler.pipelines import HelperCompiler, KernelCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

JIT = not numba.config.DISABLE_JIT  # type: ignore[attr-defined]
_BOUNDS_CHECKED = bool(numba.config.BOUNDSCHECK)  # type: ignore[attr-defined]
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_STARTED = time.time()
_log = logging.getLogger("card_envs.compile")


def compiled(function: Function) -> Function:
    """Let compiled code call this function. Called from Python, it runs as plain Python.

    It may not allocate arrays: without reference counts, passing a state around costs nothing.
    It is always inlined, so no two games can ever share one of its symbols.
    """
    return register_jitable(forceinline=True, pipeline_class=HelperCompiler, **_OPTIONS)(function)


def arguments_apart(function: Function) -> Function:
    """Promise that no two arguments of a `compiled` function share memory.

    Otherwise a byte written to one array might have changed any other, which is then read again.
    """
    vars(function)["arguments_apart"] = True
    return function


def kernel(label: str, *calls: Callable[..., Any]) -> Callable[[Function], Function]:
    """Compile an entry point on its first call, and keep it on disk.

    Numba's cache notices changes to the kernel's own file only, ignores the bounds-check flag, and
    confuses closures that share a name. So the name takes in `label`, that flag, and a hash of this
    folder, of the file of each function in `calls`, and of the files beside it that it may import.
    """

    def decorate(function: Function) -> Function:
        files = [Path(inspect.getfile(call)) for call in calls]
        fingerprint, current = _fingerprint(*files)
        function.__qualname__ = f"{label}_{function.__name__}_{fingerprint}"
        stored = current and all(map(_is_current, (Path(inspect.getfile(function)), *files)))
        entry: Any = numba.njit(nogil=True, pipeline_class=KernelCompiler, **_OPTIONS)(function)
        if JIT and stored:
            with suppress(RuntimeError, OSError):  # no folder can be written to
                entry._cache = ForgivingCache(function)  # noqa: SLF001 (as `cache=True` does)
        if JIT:
            _Announcer.labels[entry] = label
        return cast(Function, entry)

    return decorate


def built_for(entry: Any, *examples: object) -> Callable[..., Any]:
    """A kernel for arguments like these, which no longer asks for their types.

    For an array of records, finding the type takes several times as long as a step of a game.
    """
    built: Callable[..., Any] = entry.compile(tuple(map(numba.typeof, examples))) if JIT else entry
    return built


def _is_current(file: Path) -> bool:
    """A file that changed while this process ran may not be the code that the process imported."""
    return file.is_file() and not _STARTED < file.stat().st_mtime <= time.time()


@cache
def _fingerprint(*files: Path) -> tuple[str, bool]:
    """The hash of the sources, and whether it is safe to keep a kernel under it."""
    digest = hashlib.sha256(str(_BOUNDS_CHECKED).encode())
    sources: dict[Path, bytes] = {}
    waiting = {*Path(__file__).parents[1].rglob("*.py"), *filter(Path.is_file, files)}
    while waiting:
        file = waiting.pop()
        sources[file] = text = file.read_bytes()
        imports = b" ".join(re.findall(rb"(?m)^.*\bimport\b(?:\s*\([^)]*\)|.*)", text))
        beside = (other for other in file.parent.glob("*.py") if other.stem.encode() in imports)
        waiting.update(other for other in beside if other not in sources)
    for text in sorted(sources.values()):
        digest.update(text)
    return digest.hexdigest()[:12], all(map(_is_current, sources))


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
