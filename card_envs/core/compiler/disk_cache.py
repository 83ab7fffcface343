"""Keeping kernels on disk, so that what is loaded is what compiling would give.

Numba's own cache sees changes to a kernel's own file only, ignores the bounds-check flag, and
confuses closures that share a name. It also numbers a function's builds without a lock, so two
processes can store code for different processors or types under one number. Here each build has a
name of its own, for its files and its symbols, which holds a hash of all that it depends on.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from numba.core.caching import FunctionCache, NullCache

from card_envs.core.compiler.fingerprint import Fingerprint

_log = logging.getLogger("card_envs.compile")


class KernelCache(NullCache):
    """One kernel's builds. A disk that fails costs only the time to compile.

    Numba holds its compiler's lock from asking for a build until it has saved the new one.
    """

    def __init__(self, function: Callable[..., Any], label: str, options: dict[str, Any]) -> None:
        self._function, self._label, self._options = function, label, options
        self._files: Any = NullCache()

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        function, config = self._function, vars(numba.config)
        processor = target_context.codegen().magic_tuple()
        settings = numba.__version__, self._options, config["BOUNDSCHECK"], config["OPT"]
        fingerprint = Fingerprint(function, sig, processor, settings)
        function.__qualname__ = f"{self._label}_{function.__name__}_{fingerprint.digest}"
        self._files = NullCache()
        try:
            if fingerprint.is_reliable:
                self._files = FunctionCache(function)
            return self._files.load_overload(sig, target_context)
        except Exception as error:  # no folder to write to; a damaged pickle can raise anything
            _log.debug("Can't read the cache of %s: %r", function.__qualname__, error)
            with suppress(OSError):
                self._files.flush()  # saving reads the index first
            return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        try:
            self._files.save_overload(sig, cres)
        except Exception as error:
            _log.debug("Can't write the cache of %s: %r", self._function.__qualname__, error)
