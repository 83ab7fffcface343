"""Training and scoring several methods, up to the tables of a paper."""

import logging
import os
import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, SupportsIndex

from card_envs.engine.checks import checked_seed, choice, flag, whole_number
from card_envs.engine.registry import GameRef
from card_envs.system.extras import require_extra
from card_envs.system.files import claim_folder, user_path, write_atomically
from card_envs.training.evaluation.journal import JOURNAL_FILE
from card_envs.training.experiments import plan
from card_envs.training.parallel.workers import Workers
from card_envs.training.report import MAX_RESULTS, Report, report
from card_envs.training.score import Score, score
from card_envs.training.suite.entries import agents_by_game, one_or_many
from card_envs.training.suite.protocol import SIZES, SUITE, SUITES, TRACKS
from card_envs.training.sweeps.plan import train_job

__all__ = ["Experiment", "experiment"]

_TABLES = (".md", ".tex", ".csv", ".json")
_log = logging.getLogger("card_envs.experiment")


@dataclass(frozen=True)
class Experiment:
    """An experiment's result: a table of the methods for each budget."""

    folder: Path
    """Where its runs, scores, tables and plot are."""
    reports: dict[int, Report]
    """The table at each number of steps."""

    def as_dict(self) -> dict[str, Any]:
        """Each budget's report, as its JSON holds it."""
        return {str(steps): each.as_dict() for steps, each in self.reports.items()}

    def __str__(self) -> str:
        return "\n\n".join(f"After {n:,} steps. {each}" for n, each in self.reports.items())


def experiment(
    methods: plan.Methods | str | os.PathLike[str],
    out: str | os.PathLike[str],
    seeds: SupportsIndex = 5,
    budgets: Sequence[SupportsIndex] = (1_000_000, 10_000_000),
    *,
    suite: str = SUITE,
    only: str | Collection[str] | None = None,
    size: str = "quick",
    seed: SupportsIndex = 0,
    tracks: str | Collection[str] = TRACKS,
    resume: bool = False,
    workers: SupportsIndex | None = None,
    ray: bool | str = False,
) -> Experiment:
    """Train every method in each game from `seeds` seeds, for each of `budgets`, and score them.

    `methods` gives each method's settings under its name, as a dict or as a TOML file of tables.
    `suite`, `only`, `size`, `seed` and `tracks` are those of `score`. With `resume`, all that `out`
    holds is kept, and methods, seeds and budgets may be added.
    """
    require_extra("train", "An experiment", "torch", "sb3_contrib", "matplotlib", "scipy")
    from card_envs.training.experiments.plot import draw

    named, count = plan.methods_in(methods), whole_number("seeds", seeds, 1, MAX_RESULTS)
    listed = budgets if isinstance(budgets, Sequence) else [budgets]
    steps = sorted({whole_number("A budget", each, 1, 10**12) for each in listed})
    if not 0 < len(named) * count * len(steps) <= MAX_RESULTS:
        raise ValueError(f"Methods times seeds times budgets must be from 1 to {MAX_RESULTS:,}.")
    scoring: dict[str, Any] = {
        "suite": choice("suite", suite, SUITES),
        "size": choice("size", size, SIZES),
        "seed": checked_seed(seed),
        "tracks": [choice("track", each, TRACKS) for each in one_or_many(tracks)],
    }
    games, folder = list(agents_by_game("random", only)), user_path(out).absolute()
    entries, pool = plan.entries_of(named, games, steps, count, folder), Workers(workers, ray)
    if not flag("resume", resume) and any([*folder.glob("*/*/seed-*"), *folder.glob("table-*")]):
        raise ValueError(
            f"{out} already holds an experiment. Carry on with --resume, or choose another --out."
        )
    jobs = plan.unfinished(entries)
    with claim_folder(folder):
        _log.info("%s of %s runs are left to train.", len(jobs), len(entries) * len(games))
        for done, run in enumerate(pool.run(partial(train_job, GameRef(games[0])), jobs), 1):
            _log.info("Trained %s of %s: %s", done, len(jobs), run.folder.relative_to(folder))
        scores = {each: list[Score]() for each in steps}
        for done, entry in enumerate(entries, 1):
            scores[entry.steps].append(_score(entry, workers=workers, ray=ray, **scoring))
            _log.info("Scored %s of %s: %s", done, len(entries), entry.folder.relative_to(folder))
        reports = {each: report(found) for each, found in scores.items()}
        for each, table in reports.items():
            for suffix in _TABLES:
                table.save(folder / f"table-{plan.in_short(each)}{suffix}")
        for kind in "png", "pdf":
            write_atomically(folder / f"scores.{kind}", draw(reports, kind))
    return Experiment(folder, reports)


def _score(entry: plan.Entry, **options: Any) -> Score:
    """An entry's score. Each way of scoring has its own folder, so none stands in for another."""
    agents = {game: entry.run_folder(game) for game in entry.runs}
    way = repr([sorted({*options["tracks"]}), list(agents)]).encode()
    out = entry.folder / "score-{suite}-{size}-{seed}-{:08x}".format(zlib.crc32(way), **options)
    return score(
        agents, name=entry.method, out=out, resume=(out / JOURNAL_FILE).exists(), **options
    )


if __name__ == "__main__":
    from card_envs.training.cli import run_script

    run_script("experiment")
