"""Reading a settings file, or a shipped recipe."""

import io
import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bs4 import UnicodeDammit

from card_envs.engine.checks import unknown, whole_number
from card_envs.system.files import user_path
from card_envs.training.settings.formats import FORMAT, in_todays_terms
from card_envs.training.settings.schedules import with_floors

SETTINGS_FILE = "settings.toml"
RECIPES = Path(__file__).parents[1] / "recipes"
_MAX_FILE = 2**20
_ENCODINGS = ["utf-8", "windows-1252"]  # of a file that has no byte-order mark


def read_settings(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The keys of a settings file, or of the recipe of that name, as yet unchecked."""
    file = _find(path)
    return settings_in(read_toml(file), str(file))


def read_toml(file: Path) -> dict[str, Any]:
    """The content of a TOML file, as any editor saves it."""
    if file.stat().st_size > _MAX_FILE:
        raise ValueError(f"{file} is larger than 1 MiB, which is the limit for a settings file.")
    text = UnicodeDammit(file.read_bytes() or b"\n", user_encodings=_ENCODINGS).unicode_markup
    try:
        return tomllib.loads(io.StringIO(text, newline=None).read())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{file} is not valid TOML: {error}") from None


def settings_in(table: Mapping[str, Any], source: str) -> dict[str, Any]:
    """The settings that a TOML table gives, in today's format."""
    values = {key.replace("-", "_"): value for key, value in table.items()}
    if (version := whole_number("format", values.pop("format", FORMAT), 1, 2**31)) > FORMAT:
        raise ValueError(f"{source} is in a newer format. Upgrade card-envs to open it.")
    return with_floors(in_todays_terms(values, version))


def _find(path: str | os.PathLike[str]) -> Path:
    if (file := user_path(path)).is_file():
        return file
    recipes = {each.stem: each for each in sorted(RECIPES.glob("*.toml"))}
    if str(path).lower() not in recipes:
        raise ValueError(f"There is no such settings file. {unknown('recipe', str(path), recipes)}")
    return recipes[str(path).lower()]
