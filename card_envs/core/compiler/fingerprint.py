"""A hash of all that goes into a kernel: the functions that it reaches, and their constants.

It follows names as the compiler does, from the objects in this process, so it makes no difference
which file or folder a helper or a constant comes from.
"""

import hashlib
import inspect
import re
import sys
import time
from collections.abc import Iterator
from enum import EnumType
from pathlib import Path
from types import CodeType, FunctionType, ModuleType

import numpy as np

_LIBRARIES = {"llvmlite", "numba", "numpy", *sys.stdlib_module_names}
_STARTED = time.time()


class Fingerprint:
    """The hash of some values, which is the same in every process that has the same code."""

    def __init__(self, *values: object) -> None:
        self._hash = hashlib.sha256()
        self._functions: list[FunctionType] = []
        self._add(values)
        # Their files count too, for an `overload` beside a function is not reachable from it.
        files = dict.fromkeys(Path(each.__code__.co_filename) for each in self._functions)
        for file in filter(Path.is_file, files):
            self._hash.update(file.read_bytes())
        self.digest = self._hash.hexdigest()[:16]
        self.is_reliable = all(map(_is_as_imported, files))
        """Whether it is safe to keep machine code under this hash."""

    def _add(self, value: object) -> None:
        if callable(value):
            value = inspect.unwrap(value)  # what Numba's own decorators hold
        if isinstance(value, FunctionType) and not _is_library(value.__module__):
            self._add_function(value)
        elif isinstance(value, CodeType):
            self._add((value.co_code, value.co_names, value.co_varnames, value.co_consts))
        elif isinstance(value, np.ndarray):
            self._add((value.dtype, value.shape, value.tobytes()))
        elif isinstance(value, tuple | EnumType):
            self._add(f"{len(value)} items {getattr(value, '_fields', '')}")
            for item in value:
                self._add(item)
        else:
            self._hash.update(f"{_described(value)}\n".encode())

    def _add_function(self, function: FunctionType) -> None:
        if function in self._functions:
            self._add(f"function {self._functions.index(function)}")
            return
        self._functions.append(function)
        names = _names_in(function.__code__)
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        named = [function.__globals__[name] for name in names if name in function.__globals__]
        self._add((function.__code__, function.__defaults__, vars(function).get("lowering")))
        self._add(tuple(_with_attributes([*cells, *named], names, set())))


def _names_in(code: CodeType) -> list[str]:
    """The globals and attributes that some code names, its inner functions included."""
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return [*code.co_names, *(name for each in inner for name in _names_in(each))]


def _with_attributes(values: list[object], names: list[str], seen: set[object]) -> Iterator[object]:
    """The values, with a module giving way to those of its attributes that are named."""
    for value in values:
        if not isinstance(value, ModuleType):
            yield value
        elif _is_library(value.__name__):
            yield value.__name__
        elif value not in seen:
            attributes = [vars(value)[name] for name in names if name in vars(value)]
            yield from _with_attributes(attributes, names, seen | {value})


def _described(value: object) -> str:
    """A value's `repr`, without what differs between processes: addresses, and a set's order."""
    if isinstance(value, set | frozenset):
        return str(sorted(map(repr, value)))
    return re.sub(r" at 0x\w+", "", repr(value))


def _is_library(module: str | None) -> bool:
    return str(module).partition(".")[0] in _LIBRARIES


def _is_as_imported(file: Path) -> bool:
    """Whether a file exists, and has not changed while this process ran."""
    return file.is_file() and not _STARTED < file.stat().st_mtime <= time.time()
