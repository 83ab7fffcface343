"""95% confidence intervals."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean, stdev

import numpy as np
from numpy.typing import NDArray

Z = NormalDist().inv_cdf(0.975)


def rate_interval(samples: NDArray[np.float64]) -> tuple[float, float]:
    """The interval for the mean of independent samples that lie from 0 to 1.

    It is Wilson's interval at the effective sample size: the number of coin tosses whose mean would
    vary as much. So it stays inside 0 to 1. Where the samples don't vary at all, each counts as one
    toss, which is the most that it could vary.
    """
    count, rate = len(samples), float(samples.mean())
    most, varies = rate * (1 - rate), samples.var() > 1e-12
    tosses = count * most / _variance(samples, most) if varies else count
    shift = Z**2 / tosses
    centre = (rate + shift / 2) / (1 + shift)
    half = math.sqrt(shift * rate * (1 - rate) + shift**2 / 4) / (1 + shift)
    return max(0.0, min(rate, centre - half)), min(1.0, max(rate, centre + half))


def difference_interval(differences: NDArray[np.float64]) -> tuple[float, float]:
    """The normal interval for the mean of independent paired differences, from -1 to 1."""
    count, mean = len(differences), float(differences.mean())
    half = Z * math.sqrt(_variance(differences, 1) / count) if count > 1 else math.inf
    return max(-1.0, mean - half), min(1.0, mean + half)


def _variance(samples: NDArray[np.float64], most: float) -> float:
    """The variance, as if about four more samples had varied by `most`, after Agresti and Coull.

    Between nearly identical agents few deals differ, and the variance of so few is often too low.
    """
    count = len(samples)
    return (count * float(samples.var(ddof=1)) + Z**2 * most) / (count + Z**2)


def student_interval(
    values: Sequence[float], over_deals: Sequence[tuple[float, float]], most: float = 1.0
) -> tuple[float, float]:
    """Student's interval for the mean of a few runs' figures. It needs SciPy.

    Runs may tie by chance, or share the luck of their deals. So it takes in the mean of the runs'
    own intervals, `over_deals`.
    """
    from scipy.special import stdtrit

    if len(values) < 2:
        return 0.0, most
    half = float(stdtrit(len(values) - 1, 0.975)) * stdev(values) / math.sqrt(len(values))
    mean, (low, high) = fmean(values), map(fmean, zip(*over_deals, strict=True))
    return max(0.0, min(mean - half, low)), min(most, max(mean + half, high))


def duplicate_gain(shares: NDArray[np.float64]) -> float | None:
    """How many times as many games independent deals would need for an interval as narrow.

    `shares` has shape (deals, seats). Seats would rotate either way, so their edge is left out.
    """
    together = float(shares.mean(axis=1).var())
    apart = float(shares.var(axis=0).mean()) / shares.shape[1]
    return apart / together if together > 1e-12 else None
