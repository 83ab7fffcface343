"""What workers gain: the wall time of whole `card-envs train` commands, and their scores."""

import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil

from card_envs.training.parallel.data_parallel import data_parallel
from card_envs.training.parallel.ranks import Ranks
from card_envs.training.score import score
from card_envs.training.settings import Settings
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
    defaults = Settings(game, table_sizes(game), steps=steps).as_dict()
    whole = {name: defaults[name] for name in ("steps", "evaluation_games", "test_games")}
    part = {name: -(-value // workers) for name, value in whole.items()}
    with tempfile.TemporaryDirectory() as scratch:

        def command(name: str, settings: dict[str, int]) -> list[str]:
            flags = [f"--{key.replace('_', '-')}={value}" for key, value in settings.items()]
            return [game, f"--players={sizes}", f"--out={Path(scratch, name)}", *flags]

        def scored(name: str) -> float:
            return score({game: Path(scratch, name)}, "quick", tracks=["main"]).score

        _in_turns([[command("compiles", dict.fromkeys(whole, 1) | {"rollout": 2})]], [1])
        ways = [
            [command("alone", whole)],
            [command("together", whole | {"workers": workers})],
            [command(f"part-{seed}", part | {"seed": seed}) for seed in range(workers)],
        ]
        alone, together, apart = _in_turns(ways, [min(0.8 * workers, 20), 1, 1])
        return Scaling(game, alone, together, apart, scored("alone"), scored("together"))


def all_reduce_seconds(workers: int) -> float:
    """The median time that so many processes of this machine take to sum a gradient."""
    return data_parallel(_time_sums, workers)


def _time_sums(ranks: Ranks) -> float:
    gradient, ends = np.zeros(_GRADIENT, np.float32), []
    for _ in range(_SUMS):
        ranks.sum(gradient)
        ends.append(time.perf_counter())
    return float(np.median(np.diff(ends)))


class _Runs:
    """Commands that run side by side, and only during their turns."""

    def __init__(self, commands: Sequence[Sequence[str]], stack: ExitStack) -> None:
        self.seconds, self._commands, self._runs = 0.0, commands, list[psutil.Popen]()
        self._log = stack.enter_context(tempfile.TemporaryFile("w+"))  # noqa: SIM115
        stack.callback(self._tell, "kill")

    def take_turn(self, seconds: float) -> bool:
        """Run for so long, and tell whether there is more to do."""
        began, program = time.perf_counter(), [sys.executable, "-m", "card_envs.training.train"]
        self._tell("resume")
        self._runs = self._runs or [
            psutil.Popen([*program, *each], stdout=self._log, stderr=self._log)
            for each in self._commands
        ]
        _, running = psutil.wait_procs(self._runs, seconds)
        self._tell("suspend")
        self.seconds += time.perf_counter() - began
        if any(each.returncode for each in self._runs):
            self._log.seek(0)
            raise ChildProcessError(f"A run of the benchmark failed: {self._log.read()[-300:]}")
        return bool(running)

    def _tell(self, what: str) -> None:
        for run in self._runs:
            with suppress(psutil.NoSuchProcess):
                for process in [run, *run.children()]:
                    getattr(process, what)()


def _in_turns(ways: Sequence[Sequence[Sequence[str]]], turns: Sequence[float]) -> list[float]:
    """The wall time of each set of runs. They take turns, so that a busy moment slows them all.

    `turns` are in seconds, and must stay well below the time after which a worker counts as hung.
    """
    with ExitStack() as stack:
        runs = [_Runs(commands, stack) for commands in ways]
        going = dict(zip(runs, turns, strict=True))
        while going:
            going = {each: turn for each, turn in going.items() if each.take_turn(turn)}
    return [each.seconds for each in runs]
