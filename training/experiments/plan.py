"""The runs of an experiment: their settings, their folders, and the checks before any work."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from card_envs.engine.checks import shown
from card_envs.system.files import user_path
from card_envs.training.runs.cast import check_all_used
from card_envs.training.settings import CONVERTERS, SETTINGS_FILE, Settings
from card_envs.training.settings.files import read_toml, settings_in
from card_envs.training.suite.protocol import table_sizes

Methods = Mapping[str, Mapping[str, Any]]

_SET_BY_THE_EXPERIMENT = ("game", "players", "steps", "seed")
# The suite is the test, so a run's own evaluations need only be its checkpoints.
_BRIEF = {"evaluations": 4, "evaluation_games": 240, "test_games": 24}
_TABLE_SETTINGS = [name for name, each in CONVERTERS.items() if each.container is Mapping]
_LONGEST_NAME = 60


@dataclass(frozen=True)
class Entry:
    """One score: a method at one budget and seed, with a run for each game."""

    method: str
    steps: int
    folder: Path
    runs: dict[str, Settings]

    def run_folder(self, game: str) -> Path:
        """Where a game's run is."""
        return self.folder / game.rpartition("-")[0]


def methods_in(given: Methods | str | os.PathLike[str]) -> dict[str, dict[str, Any]]:
    """Each method's settings by its name, from a dict or a TOML file."""
    if isinstance(given, str | os.PathLike):
        if not (file := user_path(given)).is_file():
            raise ValueError(f"There is no file of methods at {file}. Check the path.")
        given = read_toml(file)
    if not isinstance(given, Mapping) or not given:
        raise ValueError("Name at least one method. In a file, [baseline] has the defaults.")
    shared = {k: v for k, v in given.items() if k in _TABLE_SETTINGS or not isinstance(v, Mapping)}
    if len(shared) == len(given):
        raise ValueError("Each method is a table: put its name, as in [mine], above its settings.")
    methods = {
        str(name): settings_in(shared | dict(own), f"The method {name}")
        for name, own in given.items()
        if name not in shared
    }
    if len({folder_name(name).casefold() for name in methods}) < len(methods):
        raise ValueError("Two methods' names differ only in capitals or signs. Rename one.")
    return methods


def folder_name(method: str) -> str:
    """A method's name as any file system takes it."""
    name = re.sub(r"[^\w+=]+", "-", method).strip("-")
    if not 0 < len(name) <= _LONGEST_NAME:
        raise ValueError(
            f"A method's name has 1 to {_LONGEST_NAME} letters, unlike {shown(method)}."
        )
    return name


def in_short(steps: int) -> str:
    """A budget as 10M, 500k or 1234."""
    for unit, size in ("M", 10**6), ("k", 10**3):
        if steps % size == 0:
            return f"{steps // size}{unit}"
    return str(steps)


def entries_of(
    methods: Methods, games: Sequence[str], budgets: Sequence[int], seeds: int, folder: Path
) -> list[Entry]:
    """Every score of the experiment, the small budgets first."""
    settings = {
        name: {game: _settings(name, values, game) for game in games}
        for name, values in methods.items()
    }
    return [
        Entry(
            name,
            steps,
            folder / folder_name(name) / in_short(steps) / f"seed-{seed}",
            {game: replace(each, steps=steps, seed=seed) for game, each in by_game.items()},
        )
        for steps in budgets
        for seed in range(seeds)
        for name, by_game in settings.items()
    ]


def _settings(method: str, values: Mapping[str, Any], game: str) -> Settings:
    try:
        for name in values.keys() & _SET_BY_THE_EXPERIMENT:
            raise ValueError(f"The experiment sets {name} for all methods alike. Leave it out.")
        fixed = {"game": game, "players": table_sizes(game)}
        settings = Settings.from_dict(_BRIEF | dict(values) | fixed)
        check_all_used(settings, {})
    except ValueError as error:
        raise ValueError(f"In the method {shown(method)}, for {game}: {error}") from error
    return settings


def unfinished(entries: Sequence[Entry]) -> list[tuple[Settings, Path]]:
    """The runs that are left to do. Each method is rehearsed, and each stored run must be of it."""
    from card_envs.training.runs.folder import RunFolder
    from card_envs.training.runs.trainer import rehearse

    jobs, rehearsed = [], set()
    for entry in entries:
        for game, settings in entry.runs.items():
            path = entry.run_folder(game)
            stored = (path / SETTINGS_FILE).exists()
            try:
                folder = RunFolder(path, settings, resume=stored, overwrite=False)
                if stored or (entry.method, game) not in rehearsed:
                    rehearse(folder)
                if folder.is_finished and Settings.of_run(path) != folder.settings:
                    raise ValueError(f"{path} was finished with other settings. Rename the method.")
            except ValueError as error:
                raise ValueError(f"In the method {shown(entry.method)}: {error}") from error
            rehearsed.add((entry.method, game))
            jobs += [] if folder.is_finished else [(settings, path)]
    return jobs
