"""95% confidence intervals."""

import math
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

_Z = NormalDist().inv_cdf(0.975)


def rate_interval(samples: NDArray[np.float64]) -> tuple[float, float]:
    """The interval for the mean of independent samples that lie from 0 to 1.

    It is Wilson's interval at the effective sample size: the number of coin tosses whose mean would
    vary as much. So it stays inside 0 to 1. Where the samples don't vary at all, each counts as one
    toss, which is the most that it could vary.
    """
    count, rate = len(samples), float(samples.mean())
    variance = float(samples.var(ddof=1)) if count > 1 else 0.0
    tosses = count * rate * (1 - rate) / variance if variance > 1e-12 else count
    shift = _Z**2 / tosses
    centre = (rate + shift / 2) / (1 + shift)
    half = math.sqrt(shift * rate * (1 - rate) + shift**2 / 4) / (1 + shift)
    return max(0.0, min(rate, centre - half)), min(1.0, max(rate, centre + half))
