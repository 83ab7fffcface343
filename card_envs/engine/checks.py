"""Checks on what users pass in. Nothing reaches compiled code without going through one."""

import difflib
import hashlib
import numbers
import operator
import reprlib
import secrets
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from card_envs.core.chance import SEEDS


class IllegalMove(ValueError):
    """An action that the seat to move may not take. The game is left as it was."""


def shown(value: object) -> str:
    """A value as an error message quotes it: escaped, short, and on one line."""
    if isinstance(value, int) and value.bit_length() > 256:
        return "a huge number"
    if isinstance(value, str):
        return repr(value if len(value) <= 200 else value[:200] + "...")
    try:
        return " ".join(reprlib.repr(value).split())
    except ValueError:  # it holds a number with too many digits to print
        return f"a {type(value).__name__}"


def unknown(kind: str, name: object, known: Iterable[str]) -> str:
    """The message for a name that is not known, with the nearest one that is."""
    names = list(known)
    typed = name[:100].lower() if isinstance(name, str) else ""
    lowered = {known_name.lower(): known_name for known_name in names}
    near = difflib.get_close_matches(typed, lowered, n=1)
    hint = f" Did you mean {lowered[near[0]]!r}?" if near else ""
    choices = f" Choose from: {', '.join(names)}." if 0 < len(names) <= 40 else ""
    return f"Unknown {kind} {shown(name)}.{hint}{choices}"


def as_integer(value: Any) -> int | None:
    """The value of a Python or NumPy integer or a 0-d array, and None for anything else."""
    if isinstance(value, bool | np.bool_):
        return None
    try:
        return operator.index(value)
    except TypeError:
        return None


def as_whole(value: object) -> int | None:
    """Also that of a float such as 1.0 or 1e6, unless it is so large that it may be rounded."""
    if isinstance(value, float | np.floating):
        return int(value) if abs(float(value)) < 2**53 and value == int(value) else None
    return as_integer(value)


def whole_number(name: str, value: object, low: int, high: int) -> int:
    """The value as an `int` from `low` to `high`, or a `ValueError` that names it."""
    number = as_whole(value)
    if number is None or not low <= number <= high:
        raise ValueError(
            f"{name} must be a whole number from {low:,} to {high:,}, not {shown(value)}."
        )
    return number


def real_number(name: str, value: Any, low: float, high: float) -> float:
    """The value as a `float` from `low` to `high`, or a `ValueError` that names it."""
    real = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not real or not low <= value <= high:
        raise ValueError(f"{name} must be a number from {low:g} to {high:g}, not {shown(value)}.")
    return float(value)


def flag(name: str, value: object) -> bool:
    """The value as a `bool`, or a `ValueError` that names it."""
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be true or false, not {shown(value)}.")
    return bool(value)


def choice(kind: str, value: object, known: Iterable[str]) -> str:
    """One of the known names, or a `ValueError` with the nearest."""
    names = list(known)
    if not isinstance(value, str) or value not in names:
        raise ValueError(unknown(kind, value, names))
    return value


def checked_seed(seed: object) -> int:
    """A seed below `SEEDS`. None draws one from the system, and a larger one is hashed."""
    if seed is None:
        return secrets.randbelow(SEEDS)
    number = as_whole(seed)
    if number is None or number < 0:
        raise ValueError(f"A seed must be a whole number from 0 up, not {shown(seed)}.")
    if number < SEEDS:
        return number
    return int.from_bytes(hashlib.sha256(hex(number).encode()).digest()[:8], "big") % SEEDS


def one_for_each(name: str, values: object, count: int, kinds: str, what: str) -> NDArray[Any]:
    """An array of shape `(count,)`, whose dtype is of one of NumPy's `kinds`."""
    if isinstance(values, range) and values[count:]:  # it may be too long to write out
        raise ValueError(f"{name} must have shape ({count},), one a table, not {shown(values)}.")
    try:
        array = np.asarray(values, object if kinds == "O" else None)
    except ValueError:
        raise ValueError(f"{name} must have shape ({count},), but is ragged.") from None
    if array.shape != (count,):
        raise ValueError(f"{name} must have shape ({count},), one a table, not {array.shape}.")
    if array.dtype.kind not in kinds:
        raise ValueError(f"{name} must be {what}, not {array.dtype}.")
    return array


def integers(name: str, values: object, count: int) -> NDArray[np.int64]:
    """A fresh `int64` array of shape `(count,)`, which no other thread can change once checked."""
    return np.array(one_for_each(name, values, count, "iu", "whole numbers"), np.int64)
