"""Nash averaging (Balduzzi and others, 2018): a ranking that copies can't move, and its cycles."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from card_envs.training.evaluation.matches import Played
from card_envs.training.evaluation.ratings import blocks_of, resamples

_Floats = NDArray[np.float64]


@dataclass(frozen=True)
class NashAverage:
    """An agent's result against the mixture of the entrants that none of them can beat."""

    agent: str
    """The agent's name."""
    average: float
    """Its edge over that mixture: 0 for the agents in it, and less for all others."""
    interval: tuple[float, float]
    """The average's 95% interval."""
    weight: float
    """Its share of the mixture. Exact copies divide one share."""


def edges_by_block(cells: Mapping[tuple[int, int], Played], agents: int) -> _Floats:
    """`edges[block, i, j]`: half of what one i gets among j's, less what one j gets among i's.

    A cell has one i in each seat by turns. The blocks of deals sum to the mean over all deals.
    """
    deals, players = next(iter(cells.values())).winners.shape
    block = blocks_of(deals)
    returns = np.zeros((block[-1] + 1, agents, agents))
    for (one, other), played in cells.items():
        paid = players * played.shares(np.arange(players)) - (played.winners != 0)
        returns[:, one, other] = np.bincount(block, paid.mean(axis=1) / (players - 1)).round(9)
    # With two seats, one match stands for a cell and its mirror.
    leads = returns - returns.transpose(0, 2, 1)
    return np.asarray(leads / (deals if players == 2 else 2 * deals))


def rank(
    names: Sequence[str], edges: _Floats, deals: int, seed: int
) -> tuple[list[NashAverage], list[list[str]]]:
    """The averages, the best first, and each group that clearly beats each other in turn."""
    from scipy.sparse.csgraph import connected_components

    agents = range(len(names))
    originals = [next(j for j in agents if (edges[:, j] == edges[:, i]).all()) for i in agents]
    distinct, kinds, copies = np.unique(originals, return_inverse=True, return_counts=True)
    edges, rng = edges[:, distinct][:, :, distinct], np.random.default_rng(seed)
    drawn = np.tensordot(resamples(rng, len(edges)), edges, 1)
    # No resample holds a result that was never seen, so each also wins about one more deal.
    unseen = rng.exponential(1 / deals, drawn.shape)
    drawn = np.clip(drawn + unseen - unseen.transpose(0, 2, 1), -1, 1)

    weights = equilibrium(edges.sum(axis=0))
    averages = (edges.sum(axis=0) @ weights).round(9) + 0.0  # adding turns -0.0 into 0.0
    ends = np.quantile([each @ equilibrium(each) for each in drawn], [0.025, 0.975], axis=0)
    lows, highs = np.minimum(ends[0], averages), np.maximum(ends[1], averages)
    rows = np.stack([averages, lows, highs, weights / copies], axis=1).round(9) + 0.0
    found = [
        NashAverage(name, average, (low, high), weight)
        for name, (average, low, high, weight) in zip(names, rows[kinds].tolist(), strict=True)
    ]
    _, groups = connected_components(np.quantile(drawn, 0.025, axis=0) > 0, connection="strong")
    cycles = [
        [name for name, kind in zip(names, kinds, strict=True) if groups[kind] == group]
        for group in np.flatnonzero(np.bincount(groups) > 1)
    ]
    return sorted(found, key=lambda each: (-each.average, -each.weight)), cycles


def equilibrium(edges: _Floats) -> _Floats:
    """A mixture over which no agent has an edge."""
    from scipy.optimize import linprog

    if (unbeaten := (edges >= 0).all(axis=1)).any():
        return np.asarray(unbeaten / unbeaten.sum())
    zeros, ones = np.zeros(len(edges)), np.ones((1, len(edges)))
    return np.asarray(linprog(zeros, edges / np.abs(edges).max(), zeros, ones, [1]).x)
