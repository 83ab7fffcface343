"""What workers gain: the wall time of whole `card-envs train` commands, and their scores."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from card_envs.training.parallel.data_parallel import data_parallel
from card_envs.training.parallel.ranks import Ranks
from card_envs.training.score import score
from card_envs.training.settings import DEFAULTS
from card_envs.training.suite.protocol import table_sizes

_GRADIENT, _SUMS = 100_000, 300  # numbers, which is about a default network; and sums to time


@dataclass(frozen=True)
class Scaling:
    """One default run, made in three ways. Scores are the game's, on the suite's main track."""

    game: str
    seconds_alone: float
    seconds_together: float
    seconds_apart: float
    """The limit: as many independent runs at once, each with its share of the steps and games."""
    score_alone: float
    score_together: float

    def __str__(self) -> str:
        alone, together, apart = self.seconds_alone, self.seconds_together, self.seconds_apart
        return (
            f"{self.game}: alone {alone:.0f} s, score {self.score_alone:.3f}; "
            f"together {together:.0f} s ({alone / together:.2f} times), score "
            f"{self.score_together:.3f}; apart {apart:.0f} s ({alone / apart:.2f} times)"
        )


def scaling_of(game: str, steps: int, workers: int) -> Scaling:
    """Train at the suite's table sizes with one worker, with `workers`, and in separate parts."""
    sizes = ",".join(map(str, table_sizes(game)))
    whole = {"steps": steps} | {name: DEFAULTS[name] for name in ("evaluation_games", "test_games")}
    part = {name: -(-value // workers) for name, value in whole.items()}
    with tempfile.TemporaryDirectory() as scratch:

        def command(name: str, settings: dict[str, int]) -> list[str]:
            flags = [f"--{key.replace('_', '-')}={value}" for key, value in settings.items()]
            return [game, f"--players={sizes}", f"--out={Path(scratch, name)}", *flags]

        def scored(name: str) -> float:
            return score({game: Path(scratch, name)}, "quick", tracks=["main"]).score

        _seconds([command("compiles", dict.fromkeys(whole, 1) | {"rollout": 2})])
        return Scaling(
            game,
            _seconds([command("alone", whole)]),
            _seconds([command("together", whole | {"workers": workers})]),
            _seconds([command(f"part-{seed}", part | {"seed": seed}) for seed in range(workers)]),
            scored("alone"),
            scored("together"),
        )


def all_reduce_seconds(workers: int) -> float:
    """The median time that so many processes of this machine take to sum a gradient."""
    return data_parallel(_time_sums, workers)


def _time_sums(ranks: Ranks) -> float:
    gradient, ends = np.zeros(_GRADIENT, np.float32), []
    for _ in range(_SUMS):
        ranks.sum(gradient)
        ends.append(time.perf_counter())
    return float(np.median(np.diff(ends)))


def _seconds(commands: Sequence[Sequence[str]]) -> float:
    """The wall time of these runs side by side."""
    began, program = time.perf_counter(), [sys.executable, "-m", "card_envs.training.train"]
    with ExitStack() as stack:
        runs = []
        for each in commands:
            log = stack.enter_context(tempfile.TemporaryFile("w+"))
            run = stack.enter_context(subprocess.Popen([*program, *each], stdout=log, stderr=log))
            stack.callback(run.kill)
            runs.append((run, log))
        for run, log in runs:
            if run.wait():
                log.seek(0)
                raise ChildProcessError(f"A run of the benchmark failed: {log.read()[-300:]}")
    return time.perf_counter() - began
