"""Scores whose cells are drawn by lot, so that their true values are known."""

import numpy as np

from card_envs.training.suite.protocol import GAMES, MAIN, SIZES, SUITE, SUITES
from card_envs.training.suite.scores import Cell, Score


def made_up(name, strength, rng, size="quick", games=GAMES, seed=0):
    """Every cell's true score is `strength`. Half of the deals give all their seats one result."""
    cells = []
    for setup in SUITES[SUITE].setups:
        if setup.game in games and setup.track == MAIN:
            luck = rng.random((SIZES[size] // setup.players, setup.players))
            luck = np.where(rng.random((len(luck), 1)) < 0.5, luck[:, :1], luck)
            cells.append(Cell.of(setup, 1.0 * (luck < strength / setup.players), 0.0, name))
    return Score(name, SUITE, size, seed, cells, "0")
