"""Scores grouped by name into methods, with the statistics over each one's runs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean
from typing import Any

import numpy as np

from card_envs.engine.checks import shown
from card_envs.system.extras import require_extra
from card_envs.training.evaluation.intervals import student_interval
from card_envs.training.evaluation.matches import summed
from card_envs.training.evaluation.results import unusable_rate
from card_envs.training.suite.scores import Estimate, Score


@dataclass(frozen=True)
class Method:
    """The results that share a name. With several, each interval is over runs and not deals."""

    name: str
    """The name that its scores share."""
    runs: list[Score]
    """Each run's own score."""
    games: dict[str, Estimate]
    """Its score in each game."""
    tracks: dict[str, Estimate]
    """Its score on each track. `tracks["main"]` is the method's score."""
    iqm: Estimate | None
    """The interquartile mean, with a stratified bootstrap interval. None for a single run."""

    @property
    def unusable_rate(self) -> float | None:
        """The share of all runs' replies that named no move. None if it is no language model."""
        return unusable_rate(summed([run.counts for run in self.runs]))


def methods_of(scores: Sequence[Score]) -> list[Method]:
    """A method for each name. The scores must be of the same suite, size, seed and games."""
    groups: dict[str, list[Score]] = {}
    for each in scores:
        _check_alike(scores[0], each, groups.setdefault(each.name, []))
        groups[each.name].append(each)
    return [_method(name, runs) for name, runs in groups.items()]


def improvements(methods: Sequence[Method]) -> dict[tuple[str, str], Estimate]:
    """For each two methods with several runs: the chance that the first beats the second."""
    chances = {}
    for first, second in combinations([each for each in methods if each.iqm], 2):
        from card_envs.training.suite.over_seeds import probability_of_improvement

        chance = probability_of_improvement(_by_game(first.runs), _by_game(second.runs))
        chances[first.name, second.name] = chance
    return chances


def _check_alike(first: Score, other: Score, same_name: Sequence[Score]) -> None:
    for what in "suite", "size", "seed", "games":
        one, two = (getattr(each, what) for each in (first, other))
        one, two = (", ".join(one), ", ".join(two)) if what == "games" else (one, two)
        if one != two:
            raise ValueError(
                f"{shown(first.name)} has {what} {one}, and {shown(other.name)} has {two}. "
                "One table takes only results that are alike in that."
            )
    if any(each.cells == other.cells for each in same_name):
        raise ValueError(
            f"A result of {shown(other.name)} is given twice. Its runs must be trained apart."
        )


def _method(name: str, runs: list[Score]) -> Method:
    if len(runs) == 1:
        return Method(name, runs, runs[0].games, runs[0].tracks, None)
    require_extra("report", "A report over several runs", "scipy")
    from card_envs.training.suite.over_seeds import interquartile_mean

    games, tracks = _means([run.games for run in runs]), _means([run.tracks for run in runs])
    luck = fmean(run.interval[1] - run.score for run in runs)
    return Method(name, runs, games, tracks, interquartile_mean(_by_game(runs), luck))


def _means(runs: Sequence[dict[str, Estimate]]) -> dict[str, Estimate]:
    """For each figure that all runs have: its mean, with Student's interval."""
    means = {}
    for name in (name for name in runs[0] if all(name in run for run in runs)):
        scores, intervals = [run[name].score for run in runs], [run[name].interval for run in runs]
        means[name] = Estimate(fmean(scores), student_interval(scores, intervals, math.inf))
    return means


def _by_game(runs: Sequence[Score]) -> Any:
    return np.transpose([[each.score for each in run.games.values()] for run in runs])
