"""Reading a settings file, or a shipped recipe."""

import io
import os
import tomllib
from pathlib import Path
from typing import Any

from bs4 import UnicodeDammit

from card_envs.engine.checks import unknown, whole_number
from card_envs.system.files import user_path
from card_envs.training.settings.formats import FORMAT, FORMAT_1_DEFAULTS
from card_envs.training.settings.schedules import with_floors

SETTINGS_FILE = "settings.toml"
RECIPES = Path(__file__).parents[1] / "recipes"
_MAX_FILE = 2**20
_ENCODINGS = ["utf-8", "windows-1252"]  # of a file that has no byte-order mark


def read_settings(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The keys of a settings file, or of the recipe of that name, as yet unchecked."""
    file = _find(path)
    if file.stat().st_size > _MAX_FILE:
        raise ValueError(f"{file} is larger than 1 MiB, which is the limit for a settings file.")
    text = UnicodeDammit(file.read_bytes() or b"\n", user_encodings=_ENCODINGS).unicode_markup
    try:
        values = tomllib.loads(io.StringIO(text, newline=None).read())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{file} is not valid TOML: {error}") from None
    values = {key.replace("-", "_"): value for key, value in values.items()}
    if (version := whole_number("format", values.pop("format", FORMAT), 1, 2**31)) > FORMAT:
        raise ValueError(f"{file} is in a newer format. Upgrade card-envs to open it.")
    return with_floors(FORMAT_1_DEFAULTS | values if version == 1 else values)


def _find(path: str | os.PathLike[str]) -> Path:
    if (file := user_path(path)).is_file():
        return file
    recipes = {each.stem: each for each in sorted(RECIPES.glob("*.toml"))}
    if str(path).lower() not in recipes:
        raise ValueError(f"There is no such settings file. {unknown('recipe', str(path), recipes)}")
    return recipes[str(path).lower()]
