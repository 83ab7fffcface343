"""Numba's disk cache, made to step aside when the disk fails it."""

import logging
from contextlib import suppress
from typing import Any

from numba.core.caching import FunctionCache

from card_envs.core.compiler.garbage import uncollected

_log = logging.getLogger("card_envs.compile")


class ForgivingCache(FunctionCache):
    """What can't be read is compiled again, and what can't be written lasts for this process."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            with uncollected():
                return super().load_overload(sig, target_context)
        except Exception as error:  # a damaged pickle can raise anything
            _log.debug("Can't read the cache in %s: %r", self.cache_path, error)
            with suppress(OSError):
                self.flush()  # saving reads the index first
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except Exception as error:
            _log.debug("Can't write the cache in %s: %r", self.cache_path, error)
