"""Copying objects whose arrays compiled code writes to."""

from typing import Any

import numpy as np


class OwnsArrays:
    """Gives a copy arrays of its own, which are never read-only as Ray's would be."""

    def __setstate__(self, stored: dict[str, Any]) -> None:
        for name, value in stored.items():
            vars(self)[name] = value.copy() if isinstance(value, np.ndarray) else value
