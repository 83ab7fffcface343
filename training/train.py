"""Training an agent with `SelfPlayPPO`, as a run in a folder."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, SupportsIndex

from card_envs.agents import Agent
from card_envs.agents.loading import path_name
from card_envs.engine.checks import flag
from card_envs.system.extras import require_extra
from card_envs.system.files import user_path
from card_envs.training.evaluate import Evaluation
from card_envs.training.parallel.data_parallel import data_parallel
from card_envs.training.parallel.ranks import Ranks
from card_envs.training.runs.cast import Cast, check_all_used
from card_envs.training.settings import Settings

__all__ = ["Run", "Settings", "train"]

NEEDS = (
    "torch",
    "sb3_contrib",
    "tensorboard",
    "matplotlib",
    "psutil",
    "scipy",
    "tomli_w",
)


@dataclass(frozen=True)
class Run:
    """A finished training run: where it is, how it went, and how good its agent is."""

    folder: Path
    """The run's folder, which names the trained agent wherever one is asked for."""
    steps: int
    """The timesteps that it has trained for."""
    seconds: float
    """The time that the training took."""
    curve: list[dict[str, Any]]
    """The rows of `curve.csv`."""
    evaluations: list[Evaluation]
    """The final test of the best weights: against each baseline, at each size and set of rules."""


def train(
    settings: Settings,
    out: str | os.PathLike[str],
    *,
    resume: bool = False,
    overwrite: bool = False,
    progress: bool = True,
    agents: Mapping[str, Agent] | None = None,
    workers: SupportsIndex | None = None,
    ray: bool | str = False,
) -> Run:
    """Train, and write the run to the folder `out`.

    An existing run is refused unless `resume` or `overwrite` is set. Ctrl-C, SIGTERM and SIGHUP
    save the run before they take effect. `agents` gives names to objects, for the settings to use.
    `workers` processes share the run, on this machine or on `ray`.
    Calls in several threads take turns.
    """
    if not isinstance(settings, Settings):
        raise ValueError('train takes a Settings, such as Settings("traffic", steps=100_000).')
    require_extra("train", "Training", *NEEDS)
    if not flag("resume", resume):
        check_all_used(settings, agents or {})
    return run_in(
        out, settings, resume, flag("overwrite", overwrite), progress, agents, workers, ray
    )


def run_in(
    out: str | os.PathLike[str],
    settings: Settings,
    resume: bool,
    overwrite: bool = False,
    progress: bool = False,
    agents: Mapping[str, Agent] | None = None,
    workers: SupportsIndex | None = 1,
    ray: bool | str = False,
) -> Run:
    """Train, though some settings have no effect, as in a sweep whose other runs use them."""
    from card_envs.training.runs.folder import RunFolder

    folder = RunFolder(user_path(out), settings, resume, overwrite)
    part = partial(_take_part, folder, Cast(folder.settings, agents or {}, folder.agent), progress)
    state, tests = data_parallel(part, workers, ray)
    # As text, too, the path must name the run, and never a baseline that it is called like.
    path = folder.path if path_name(folder.path) == str(folder.path) else folder.path.absolute()
    return Run(path, state.steps, state.seconds, state.curve, tests)


def _take_part(folder: Any, cast: Cast, progress: bool, ranks: Ranks) -> Any:
    from card_envs.training.runs import trainer  # so late that all workers import it at once

    return trainer.run(folder, cast, progress, ranks)


if __name__ == "__main__":
    from card_envs.training.cli import run_script

    run_script("train")
