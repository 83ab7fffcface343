"""The runs of a sweep: their settings, their folders, and whether they may resume."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from card_envs.engine.checks import shown
from card_envs.engine.registry import GameRef
from card_envs.training.settings import SETTINGS_FILE, Settings
from card_envs.training.train import Run, run_in

MAX_RUNS = 1000
RUN_FOLDERS = "choice-*-seed-*"

Job = tuple[Settings, Path]


def choices_of(vary: Mapping[str, Sequence[Any]], seeds: int) -> list[dict[str, Any]]:
    """Every combination of the varied values."""
    for name, values in vary.items():
        if name in ("game", "seed"):
            raise ValueError(f"A sweep can't vary {name}. It has one game, and `seeds` seeds.")
        if not isinstance(values, list | tuple | range) or not values:
            raise ValueError(f"To vary {name}, give a list of its values, not {shown(values)}.")
    if (runs := seeds * math.prod(map(len, vary.values()))) > MAX_RUNS:
        raise ValueError(f"That is {runs:,} runs, and a sweep has {MAX_RUNS:,} at most.")
    for name, values in vary.items():
        if twice := [each for at, each in enumerate(values) if each in values[:at]]:
            raise ValueError(f"{name} = {shown(twice[0])} is given twice. Give each value once.")
    return [dict(zip(vary, values, strict=True)) for values in product(*vary.values())]


def jobs_of(
    settings: Settings, choices: Sequence[dict[str, Any]], seeds: Sequence[int], folder: Path
) -> list[Job]:
    """The settings and the folder of each run, choice by choice."""
    fixed = settings.as_dict()
    if {"algorithm", "init", "imitation"} & choices[0].keys():  # each gets its own defaults
        fixed |= {name: None for name, value in settings.implied().items() if fixed[name] == value}
    return [
        (
            Settings.from_dict(fixed | changes | {"seed": seed}),
            folder / f"choice-{choice}-seed-{seed}",
        )
        for choice, changes in enumerate(choices, 1)
        for seed in seeds
    ]


def check_all_used(jobs: Sequence[Job]) -> None:
    """Refuse a setting that would have an effect in none of the runs."""
    for settings, _ in jobs:
        for name, need in settings.unused().items():
            if all(name in other.idle() for other, _ in jobs):
                raise ValueError(f"Leave out {name}, which would have no effect: it needs {need}.")


def check_resumable(settings: Settings, run: Path, varied: Iterable[str]) -> None:
    """Refuse a stored run that can't resume under these settings, or whose label would be wrong."""
    from card_envs.training.runs.checkpoint import Checkpoint
    from card_envs.training.runs.folder import CHECKPOINT_FILE, RunFolder

    if not (run / SETTINGS_FILE).exists():
        return
    folder, before = RunFolder(run, settings, resume=True, overwrite=False), Settings.of_run(run)
    fixed = list(varied)
    if settings.steps < before.steps and folder.has_checkpoint:
        done = Checkpoint.load(run / CHECKPOINT_FILE, before.game, before.network).steps
        fixed += ["steps"] if done >= settings.steps + before.tables * before.rollout else []
    for name in fixed:
        if (old := getattr(before, name)) != (new := getattr(settings, name)):
            raise ValueError(
                f"{run} was trained with {name} = {old}, not {new}. Resume the sweep with its "
                "values in the same order, or choose another --out."
            )


def train_job(registered: GameRef, job: Job) -> Run:
    """Train or resume one run. A game from outside registers itself as its reference arrives."""
    settings, folder = job
    return run_in(folder, settings, resume=(folder / SETTINGS_FILE).exists())
