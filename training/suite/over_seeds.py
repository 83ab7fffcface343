"""Statistics over training runs, after Agarwal and others (2021). Each array is (games, runs)."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from card_envs.training.evaluation.intervals import rate_interval
from card_envs.training.suite.scores import Estimate

Scores = NDArray[np.float64]
_RESAMPLES = 10_000


def interquartile_mean(scores: Scores, luck: float) -> Estimate:
    """The mean of the middle half of all runs' scores in all games.

    Its interval reaches at least `luck` either way, for the deals that all runs share.
    """

    def statistic(*games: Scores, axis: int) -> Any:
        return stats.trim_mean(np.concatenate(games, axis), 0.25, axis)

    found = _bootstrap(statistic, *scores)
    mean, (low, high) = found.score, found.interval
    return Estimate(mean, (max(0.0, min(low, mean - luck)), max(high, mean + luck)))


def probability_of_improvement(first: Scores, second: Scores) -> Estimate:
    """The chance that a run of one method outscores a run of the other, in a game drawn by lot.

    Where all resamples agree, the interval is Wilson's, for one toss a run and game.
    """

    def statistic(*games: Scores, axis: int) -> Any:
        pairs = zip(games[: len(first)], games[len(first) :], strict=True)
        wins = [stats.mannwhitneyu(*pair, axis=axis, method="asymptotic")[0] for pair in pairs]
        return np.mean(wins, axis=0) / (first.shape[1] * second.shape[1])

    found = _bootstrap(statistic, *first, *second)
    if np.isclose(*found.interval):
        tosses = np.full(min(first.size, second.size), found.score)
        return Estimate(found.score, rate_interval(tosses))
    return found


def _bootstrap(statistic: Callable[..., Any], *strata: Scores) -> Estimate:
    """A statistic with its stratified bootstrap interval: SciPy resamples each sample apart."""
    found = stats.bootstrap(strata, statistic, n_resamples=_RESAMPLES, method="percentile", rng=0)
    low, high = map(float, found.confidence_interval)
    return Estimate(float(statistic(*strata, axis=-1)), (low, high))
