"""Training over several seeds and settings."""

import io
import json
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any, SupportsIndex

import numpy as np

import card_envs
from card_envs.engine.checks import shown, whole_number
from card_envs.engine.registry import GameRef
from card_envs.system.extras import require_extra
from card_envs.system.files import claim_folder, side_file, user_path, write_atomically
from card_envs.text.plain import printable
from card_envs.training.evaluation.intervals import student_interval
from card_envs.training.evaluation.results import changed_rules, listed
from card_envs.training.parallel.workers import Workers
from card_envs.training.settings import BY_ALGORITHM, SETTINGS_FILE, Settings
from card_envs.training.train import Run, train

__all__ = ["Spread", "Sweep", "sweep"]

FORMAT = 1
MAX_RUNS = 1000


@dataclass(frozen=True)
class Spread:
    """The final tests of one choice of settings, over its seeds, against one opponent."""

    changes: dict[str, Any]
    players: int
    opponent: str
    mean: float
    interval: tuple[float, float]
    """Student's 95% interval of the mean over seeds."""
    win_rates: list[float]
    truncated_rate: float
    runs: list[str]
    """Each seed's folder, inside the sweep's."""
    rules: dict[str, Any] = field(default_factory=dict)
    """The options of these tests that differ from the game's defaults."""

    def __str__(self) -> str:
        low, high = self.interval
        return printable(
            f"{_label(self.changes)}, {self.players} players{listed(self.rules)}, "
            f"against {self.opponent}: mean {self.mean:.1%} "
            f"(95% interval {low:.1%} to {high:.1%}), "
            f"seeds {' '.join(f'{rate:.1%}' for rate in self.win_rates)}, "
            f"truncated {self.truncated_rate:.1%}"
        )


@dataclass(frozen=True)
class Sweep:
    """A sweep's result: a `Spread` for each choice of settings, table size and opponent."""

    spreads: list[Spread]
    seeds: list[int]
    settings: dict[str, Any]
    card_envs_version: str

    def as_dict(self) -> dict[str, Any]:
        """The result as `sweep.json` holds it."""
        return {"format": FORMAT, **asdict(self)}

    def __str__(self) -> str:
        return "\n".join(map(str, self.spreads))


def sweep(
    settings: Settings,
    out: str | os.PathLike[str],
    seeds: SupportsIndex = 3,
    vary: Mapping[str, Sequence[Any]] | None = None,
    *,
    resume: bool = False,
    workers: SupportsIndex | None = None,
    ray: bool | str = False,
) -> Sweep:
    """Train every combination of the values in `vary`, from `seeds` seeds each.

    The seeds count up from `settings.seed`. The folder `out` gets a run for each, `sweep.json` and
    `sweep.png`. With `resume`, runs that are already there carry on.
    """
    if not isinstance(settings, Settings):
        raise ValueError('sweep takes a Settings, such as Settings("traffic", steps=100_000).')
    require_extra("train", "A sweep", "torch", "sb3_contrib", "matplotlib", "scipy")
    count = whole_number("seeds", seeds, 1, MAX_RUNS)
    numbers = list(range(settings.seed, settings.seed + count))
    choices, folder = _choices(vary or {}, count), user_path(out).absolute()
    fixed = settings.as_dict()
    if "algorithm" in (vary or {}):  # each gets its own defaults, or it would be no fair test
        defaults = BY_ALGORITHM[settings.algorithm].items()
        fixed |= {name: None for name, value in defaults if fixed[name] == value}
    jobs = [
        (
            Settings.from_dict(fixed | changes | {"seed": seed}),
            folder / f"choice-{choice}-seed-{seed}",
        )
        for choice, changes in enumerate(choices, 1)
        for seed in numbers
    ]
    pool = Workers(workers, ray)
    with claim_folder(folder):
        if not resume and any(folder.glob("choice-*-seed-*")):
            raise ValueError(
                f"{out} already holds a sweep. Carry on with --resume, or choose another --out."
            )
        for job in jobs:
            _check_resumable(*job, varied=vary or ())
        runs = list(pool.run(partial(_train, GameRef(settings.game)), jobs))
        groups = [runs[start : start + count] for start in range(0, len(runs), count)]
        spreads = [each for group in zip(choices, groups, strict=True) for each in _spreads(*group)]
        result = Sweep(spreads, numbers, settings.as_dict(), card_envs.__version__)
        with side_file(folder / "sweep.json") as file:
            write_atomically(file, json.dumps(result.as_dict(), indent=2, default=_plain))
        with side_file(folder / "sweep.png") as file:
            write_atomically(file, _draw(settings.game, choices, groups))
    return result


def _check_resumable(settings: Settings, run: Path, varied: Iterable[str]) -> None:
    """A run may change some settings as it resumes, but not so that its label becomes wrong."""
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


def _choices(vary: Mapping[str, Sequence[Any]], seeds: int) -> list[dict[str, Any]]:
    for name, values in vary.items():
        if name in ("game", "seed"):
            raise ValueError(f"A sweep can't vary {name}. It has one game, and `seeds` seeds.")
        if not isinstance(values, list | tuple | range) or not values:
            raise ValueError(f"To vary {name}, give a list of its values, not {shown(values)}.")
    if (runs := seeds * math.prod(map(len, vary.values()))) > MAX_RUNS:
        raise ValueError(f"That is {runs:,} runs, and a sweep has {MAX_RUNS:,} at most.")
    return [dict(zip(vary, values, strict=True)) for values in product(*vary.values())]


def _train(registered: GameRef, job: tuple[Settings, Path]) -> Run:
    """A game from outside registers itself as its reference arrives. A retried job resumes."""
    settings, folder = job
    return train(settings, folder, resume=(folder / SETTINGS_FILE).exists(), progress=False)


def _spreads(changes: dict[str, Any], runs: Sequence[Run]) -> list[Spread]:
    spreads = []
    for tests in zip(*(run.evaluations for run in runs), strict=True):
        rates = [test.win_rate for test in tests]
        spread = Spread(
            changes=changes,
            players=tests[0].rules["players"],
            opponent=tests[0].opponent,
            mean=fmean(rates),
            interval=student_interval(rates),
            win_rates=rates,
            truncated_rate=fmean(test.truncated_rate for test in tests),
            runs=[run.folder.name for run in runs],
            rules=changed_rules(tests[0]),
        )
        spreads.append(spread)
    return spreads


def _plain(value: Any) -> Any:
    """For JSON: the NumPy numbers, ranges and mappings that settings accept."""
    if isinstance(value, np.generic):
        return value.item()
    return dict(value) if isinstance(value, Mapping) else list(value)


def _label(changes: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value}" for name, value in changes.items()) or "as set"


def _draw(game: str, choices: Sequence[dict[str, Any]], groups: Sequence[Sequence[Run]]) -> bytes:
    """A panel for each table size and opponent, with each choice's mean curve and its seeds'."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import EngFormatter, PercentFormatter

    rates: dict[tuple[int, str], dict[int, dict[int, list[float]]]] = {}
    for choice, runs in enumerate(groups):
        for row in (row for run in runs for row in run.curve):
            curve = rates.setdefault((row["players"], row["opponent"]), {}).setdefault(choice, {})
            curve.setdefault(row["steps"], []).append(row["win_rate"])
    columns = min(len(rates), 2)
    rows = -(-len(rates) // columns)
    figure = Figure(figsize=(5 * columns + 2, 3.4 * rows), layout="constrained")
    figure.suptitle(f"{game}: mean of {len(groups[0])} seeds (dots), with its 95% interval")
    lines = {}
    for place, ((players, opponent), curves) in enumerate(sorted(rates.items()), 1):
        axes = figure.add_subplot(rows, columns, place)
        for choice, curve in curves.items():
            steps, colour = sorted(curve), f"C{choice}"
            (lines[choice],) = axes.plot(steps, [fmean(curve[at]) for at in steps], color=colour)
            for at in steps:
                axes.plot([at] * len(curve[at]), curve[at], ".", color=colour, markersize=4)
            if len(groups[choice]) > 1:
                low, high = np.transpose([student_interval(curve[at]) for at in steps])
                axes.fill_between(steps, low, high, color=colour, alpha=0.15, linewidth=0)
        axes.set_title(printable(f"{players} players, against {opponent}"), parse_math=False)
        axes.set(xlabel="steps", ylabel="win rate")
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    if len(choices) > 1:
        labels = [printable(_label(choices[choice])).replace("$", r"\$") for choice in lines]
        figure.legend(list(lines.values()), labels, loc="outside right center", frameon=False)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=100)
    return picture.getvalue()


if __name__ == "__main__":
    from card_envs.training.cli import run_script

    run_script("sweep")
