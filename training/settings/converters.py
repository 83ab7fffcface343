"""From a setting's annotation to its check, and to the way that it is typed on a command line.

Annotations are made of `bool`, `int`, `float`, `str`, `Any`, `tuple[X, ...]` and `Mapping[str, X]`.
"""

import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, get_args, get_origin

from card_envs.agents.loading import path_name
from card_envs.engine.checks import flag, real_number, shown, whole_number

MAX_LIST = 16
_TEXT = str, os.PathLike
_UNITS = {"k": "e3", "m": "e6", "b": "e9"}
_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def parse_count(text: str) -> int:
    """A whole number as people type it: 20000, 20,000, 20_000, 2e4, 20k or 1.5M."""
    plain = re.sub(r"(?<=\d) ?([kmb])$", lambda unit: _UNITS[unit[1]], text.strip().lower())
    if re.fullmatch(r"\d{1,3}(,\d{3})+", plain):
        plain = plain.replace(",", "")
    if re.fullmatch(r"[+-]?\d(_?\d){0,99}(\.\d{1,20})?([eE]\+?\d{1,2})?", plain):
        number = Decimal(plain)
        if number == int(number):
            return int(number)
    raise ValueError(f"{shown(text)} is not a whole number")


def parse_truth(text: str) -> bool:
    """A flag as people type it: true, yes, on or 1, and their opposites."""
    word = text.strip().lower()
    if word not in (*_WORDS, "0", "1"):
        raise ValueError(f"{shown(text)} is neither true nor false")
    return _WORDS.get(word, word == "1")


def _text(value: str | os.PathLike[str]) -> str:
    return value if isinstance(value, str) else path_name(value)


def _parse_number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise ValueError(f"{shown(text)} is not a number") from None


def _parse_any(text: str) -> Any:
    for parse in (parse_count, _parse_number, parse_truth):
        with suppress(ValueError):
            return parse(text)
    return text


_PARSERS: dict[Any, Callable[[str], Any]] = {
    bool: parse_truth,
    int: parse_count,
    float: _parse_number,
    str: str,
    Any: _parse_any,
}


@dataclass(frozen=True)
class Converter:
    """Checks and parses the values of one annotation, whose numbers lie from `low` to `high`."""

    annotation: Any
    low: float = 0
    high: float = 0

    @property
    def container(self) -> Any:
        """`tuple`, `Mapping`, or None for a single value."""
        return get_origin(self.annotation)

    @property
    def repeated(self) -> bool:
        """Whether its flag is given once for each item, since an item has commas of its own."""
        return self.container is tuple and self._item.container is not None

    @property
    def _item(self) -> "Converter":
        return replace(self, annotation=get_args(self.annotation)[self.container is Mapping])

    def checked(self, name: str, value: Any) -> Any:
        """The value in the annotation's own types. A `ValueError` says what is wrong with it."""
        if self.container is tuple:
            items = value if isinstance(value, list | tuple | range) else [value]
            if items[MAX_LIST:]:
                raise ValueError(f"{name} can list {MAX_LIST} values at most.")
            return tuple(self._item.checked(name, item) for item in items)
        if self.container is Mapping:
            if not isinstance(value, Mapping) or not all(isinstance(key, _TEXT) for key in value):
                raise ValueError(f"{name} must be a table of names and values, not {shown(value)}.")
            return {_text(k): self._item.checked(f"{k} in {name}", v) for k, v in value.items()}
        if self.annotation is bool:
            return flag(name, value)
        if self.annotation is int:
            return whole_number(name, value, int(self.low), int(self.high))
        if self.annotation is float:
            return real_number(name, value, self.low, self.high)
        if self.annotation is str and not isinstance(value, _TEXT):
            raise ValueError(f"{name} must be text, not {shown(value)}.")
        return _text(value) if self.annotation is str else value

    def parse(self, text: str) -> Any:
        """One flag's text as a value, as yet unchecked: `2e4`, `64,64` or `self=0.7,random=0.3`."""
        if self.container is tuple:
            parts = [text] if self.repeated else text.replace(",", " ").split()
            return tuple(map(self._item.parse, parts))
        if self.container is Mapping:
            return dict(map(self._parse_entry, text.split(",")))
        return _PARSERS[self.annotation](text)

    def _parse_entry(self, text: str) -> tuple[str, Any]:
        name, _, value = (part.strip() for part in text.partition("="))
        if not value and self._item.annotation is not float:
            raise ValueError(f"{shown(text)} is not NAME=VALUE")
        return name, self._item.parse(value or "1")  # among weights, a name alone has 1

    def as_text(self, value: Any) -> str:
        """A value as it is typed. The items of a repeated flag are set apart by spaces."""
        if self.container is tuple:
            return (" " if self.repeated else ",").join(map(self._item.as_text, value))
        if self.container is Mapping:
            return ",".join(f"{name}={self._item.as_text(item)}" for name, item in value.items())
        return str(value).lower() if isinstance(value, bool) else str(value)
