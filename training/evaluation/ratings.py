"""Ratings from games at mixed tables, by the Bradley-Terry model, with bootstrap intervals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from card_envs.engine.game_batch import Numbers
from card_envs.training.evaluation.matches import Played

_ELO = 400 / math.log(10)
_RESAMPLES = 1000
_BLOCKS = 1000  # deals are resampled in at most so many blocks, which bounds the memory
_SWEEP = 2  # wins, from both seats of a duel
_PRIOR = 0.5  # wins granted to each over each, so that one who never wins has a finite rating


@dataclass(frozen=True)
class Rating:
    """An agent's strength at mixed tables, with its 95% interval."""

    agent: str
    """The agent's name."""
    rating: float
    """Elo points, with a mean of 0: at one table, 400 more means ten times the wins."""
    interval: tuple[float, float]
    """The rating's 95% interval."""


def mixed_lineups(agents: int, players: int, seed: int) -> Numbers:
    """Sets of lineups: agents drawn by lot, each as often as can be, and turned round the table."""
    rng = np.random.default_rng(seed)
    drawn = [rng.permutation(np.resize(rng.permutation(agents), players)) for _ in range(1024)]
    return np.stack([np.roll(drawn, turn, axis=1) for turn in range(players)], axis=1)


def blocks_of(deals: int) -> Numbers:
    """Each deal's block."""
    return np.arange(deals) * min(deals, _BLOCKS) // deals


def resamples(rng: np.random.Generator, blocks: int) -> Numbers:
    """How often each resample of the bootstrap draws each block."""
    return rng.multinomial(blocks, np.full(blocks, 1 / blocks), _RESAMPLES)


def wins_by_block(seatings: Numbers, played: Played, agents: int) -> NDArray[np.float64]:
    """`wins[block, i, j]`: how often agent i won a game in which agent j sat, in those deals."""
    block = blocks_of(len(played))[:, None]
    wins = np.zeros((block.max() + 1, agents, agents))
    for seat, other in permutations(range(seatings.shape[-1]), 2):
        where = block, seatings[..., seat], seatings[..., other]
        np.add.at(wins, where, played.shares(np.array(seat)))
    return wins


def rate(names: Sequence[str], wins: NDArray[np.float64], seed: int) -> list[Rating]:
    """The agents' ratings, the best first. The bootstrap resamples whole deals."""
    rng = np.random.default_rng(seed)
    draws = resamples(rng, len(wins))
    # No resample holds a result that was never seen, so each agent also sweeps about one more deal.
    unseen = rng.exponential(_SWEEP / (len(names) - 1), (_RESAMPLES, len(names), 1))
    fits = [_fit(each) for each in np.tensordot(draws, wins, 1) + unseen]
    lows, highs = np.quantile(fits, [0.025, 0.975], axis=0).tolist()
    ratings = [
        Rating(name, rating, (min(low, rating), max(high, rating)))
        for name, rating, low, high in zip(names, _fit(wins.sum(0)), lows, highs, strict=True)
    ]
    return sorted(ratings, key=lambda each: -each.rating)


def _fit(wins: NDArray[np.float64]) -> list[float]:
    import choix

    between = (wins + _PRIOR) * (1 - np.eye(len(wins)))
    strengths = choix.ilsr_pairwise_dense(between, max_iter=10_000, tol=1e-6)
    # Adding turns -0.0 into 0.0.
    return [round(_ELO * strength, 3) + 0 for strength in strengths.tolist()]
