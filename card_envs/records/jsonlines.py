"""Reading JSON Lines as editors, shells and crashes leave it."""

import codecs
import io
import json
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from card_envs.engine.checks import shown

MAX_LINE = 2**24
MAX_DEPTH = 8

# A strict decoder fails a block ahead of the line that is being read. So bytes that are no text
# become a character that no text has, and the line that holds them is refused by its number.
_UNDECODABLE = "\udcff"
codecs.register_error("card_envs.mark", lambda error: (_UNDECODABLE, error.end))


def read_lines(path: Path) -> Iterator[tuple[int, Any]]:
    """Each line's number and value. A last line that was cut off is left out, with a warning."""
    with path.open("rb") as raw:
        file = io.TextIOWrapper(raw, json.detect_encoding(raw.peek(4)), "card_envs.mark")
        cut = 0
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE + 2), ""), 1):
            text = line.strip(" \t\n\0\x1a\xa0\ufeff")  # joined files have a mark in the middle
            if cut and text:
                raise at_line(path, cut, "It breaks off, though more lines follow.")
            if len(line.removesuffix("\n")) > MAX_LINE:
                raise at_line(path, number, f"It is over the limit of {MAX_LINE:,} characters.")
            if not text:
                continue
            if _UNDECODABLE in text.rstrip(_UNDECODABLE):  # at the end, it may be half a character
                raise at_line(path, number, "It is not UTF-8 or UTF-16 text. Save it as UTF-8.")
            try:
                value = _parsed(text)
            except json.JSONDecodeError as error:
                if not _breaks_off(text, error):
                    cause = f"It is not JSON: {error.msg}, at column {error.colno}."
                    raise at_line(path, number, cause) from None
                cut = number
            except ValueError as error:
                raise at_line(path, number, error) from None
            else:
                yield number, value
    if cut:
        warnings.warn(f"{path}, line {cut}: It is cut off, and was left out.", stacklevel=3)


def at_line(path: Path, number: int, cause: object) -> ValueError:
    """The error for a line of a file."""
    return ValueError(f"{path}, line {number}: {cause}")


def _breaks_off(text: str, error: json.JSONDecodeError) -> bool:
    """Whether the start of an object is all right as far as it goes."""
    rest = text[error.pos :].rstrip(_UNDECODABLE)
    return text.startswith("{") and (
        error.msg.startswith("Unterminated string") or bool(re.fullmatch(r"[\w.+\\-]{0,6}", rest))
    )


def _parsed(text: str) -> Any:
    try:
        value = json.loads(text, object_pairs_hook=_each_key_once)
    except RecursionError:
        raise _too_deep() from None
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        nests = [each for each in level if isinstance(each, dict | list)]
        level = [item for nest in nests for item in (nest.values() if type(nest) is dict else nest)]
    if nests:
        raise _too_deep()
    return value


def _too_deep() -> ValueError:
    return ValueError(f"It is nested deeper than the limit of {MAX_DEPTH} levels.")


def _each_key_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for key, value in pairs:
        if key in values:
            raise ValueError(f"It has the key {shown(key)} twice.")
        values[key] = value
    return values
