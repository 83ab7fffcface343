"""Training an agent with `SelfPlayPPO`, as a run in a folder."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from card_envs.agents import Agent
from card_envs.agents.loading import path_name
from card_envs.engine.checks import flag
from card_envs.system.extras import require_extra
from card_envs.system.files import user_path
from card_envs.training.evaluate import Evaluation
from card_envs.training.settings import Settings

__all__ = ["Run", "Settings", "train"]

_NEEDS = (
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
) -> Run:
    """Train, and write the run to the folder `out`.

    An existing run is refused unless `resume` or `overwrite` is set. Ctrl-C, SIGTERM and SIGHUP
    save the run before they take effect. `agents` gives names to objects, for the settings to use.
    Calls in several threads take turns.
    """
    if not isinstance(settings, Settings):
        raise ValueError('train takes a Settings, such as Settings("traffic", steps=100_000).')
    require_extra("train", "Training", *_NEEDS)
    from card_envs.training.runs.inputs import check_all_used

    if not flag("resume", resume):
        check_all_used(settings, agents or {})
    return run_in(out, settings, resume, flag("overwrite", overwrite), progress, agents)


def run_in(
    out: str | os.PathLike[str],
    settings: Settings,
    resume: bool,
    overwrite: bool = False,
    progress: bool = False,
    agents: Mapping[str, Agent] | None = None,
) -> Run:
    """Train, though some settings have no effect, as in a sweep whose other runs use them."""
    from card_envs.training.runs import trainer
    from card_envs.training.runs.folder import RunFolder

    folder = RunFolder(user_path(out), settings, resume, overwrite)
    state, tests = trainer.run(folder, agents or {}, progress)
    # As text, too, the path must name the run, and never a baseline that it is called like.
    path = folder.path if path_name(folder.path) == str(folder.path) else folder.path.absolute()
    return Run(path, state.steps, state.seconds, state.curve, tests)


if __name__ == "__main__":
    from card_envs.training.cli import run_script

    run_script("train")
