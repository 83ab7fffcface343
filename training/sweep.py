"""Training over several seeds and settings."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, SupportsIndex

import card_envs
from card_envs.engine.checks import flag, whole_number
from card_envs.engine.registry import GameRef
from card_envs.system.extras import require_extra
from card_envs.system.files import claim_folder, discard, side_file, user_path, write_atomically
from card_envs.training.parallel.workers import Workers
from card_envs.training.settings import Settings
from card_envs.training.sweeps import plan
from card_envs.training.sweeps.results import Spread, Sweep, spreads_of

__all__ = ["Spread", "Sweep", "sweep"]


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
    from card_envs.training.sweeps.plot import draw

    count = whole_number("seeds", seeds, 1, plan.MAX_RUNS)
    numbers = list(range(settings.seed, settings.seed + count))
    choices, folder = plan.choices_of(vary or {}, count), user_path(out).absolute()
    jobs, pool = plan.jobs_of(settings, choices, numbers, folder), Workers(workers, ray)
    summary, picture = folder / "sweep.json", folder / "sweep.png"
    new = not any(run.exists() for _, run in jobs)
    if new:
        plan.check_all_used(jobs)
    with claim_folder(folder):
        if not flag("resume", resume) and (summary.exists() or any(folder.glob(plan.RUN_FOLDERS))):
            raise ValueError(
                f"{out} already holds a sweep. Carry on with --resume, or choose another --out."
            )
        for job in jobs:
            plan.check_resumable(*job, varied=vary or ())
        if new and summary.is_file():
            raise ValueError(f"{out} holds the result of another sweep. Choose another --out.")
        runs = list(pool.run(partial(plan.train_job, GameRef(settings.game)), jobs))
        groups = [runs[start : start + count] for start in range(0, len(runs), count)]
        spreads = [each for both in zip(choices, groups, strict=True) for each in spreads_of(*both)]
        result = Sweep(spreads, numbers, settings.as_dict(), card_envs.__version__)
        with side_file(summary):
            write_atomically(summary, result.as_json())
        with side_file(picture):
            discard(picture)
            write_atomically(picture, draw(settings.game, choices, groups))
    return result


if __name__ == "__main__":
    from card_envs.training.cli import run_script

    run_script("sweep")
