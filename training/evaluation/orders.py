"""A mixed table in every order of its opponents."""

from dataclasses import replace
from itertools import permutations

import numpy as np

from card_envs.engine.agent_batch import seated
from card_envs.engine.decisions import name_of
from card_envs.engine.game_batch import Numbers
from card_envs.training.evaluation.intervals import duplicate_gain, rate_interval
from card_envs.training.evaluation.matches import Match, Played
from card_envs.training.evaluation.results import Evaluation, OrderResult, summary

_GOLDEN_RATIO = (1 + 5**0.5) / 2


def in_every_order(lineups: Numbers) -> Numbers:
    """An agent's lineups, one for each seat, again for each other order of its opponents."""
    orders = dict.fromkeys(permutations(lineups[0, 1:].tolist()))
    if len(orders) == 1:
        raise ValueError("every_order needs a list of opponents that are not all the same.")
    seats = np.arange(lineups.shape[1])
    return np.concatenate([seated(np.array(order), seats, 0) for order in orders])


def orders_by_turns(lineups: Numbers) -> Numbers:
    """The lineups of `in_every_order` as a set for each order, at which the deals take turns.

    Orders that follow one another differ in the first opponent too, so that few deals are a fair
    sample of them.
    """
    sets = in_every_order(lineups).reshape(-1, *lineups.shape)
    return sets[np.argsort(np.arange(len(sets)) * _GOLDEN_RATIO % 1)]


def summary_over_orders(match: Match, played: Played) -> Evaluation:
    """The result of the lineups of `in_every_order`. All games of a deal are one sample."""
    players, tallies = match.rules["players"], played.statistics
    orders = match.lineups[::players, 1:].tolist()
    stacked = Played(
        played.winners.reshape(-1, players),
        played.steps.reshape(-1, players),
        played.counts,
        None if tallies is None else tallies.reshape(-1, players, *tallies.shape[1:]).sum(axis=0),
    )
    shares = played.shares(np.tile(np.arange(players), len(orders)))
    by_order = shares.reshape(len(played), -1, players).mean(axis=2).T
    names = [tuple(name_of(match.agents[each]) for each in order) for order in orders]
    return replace(
        summary(match, stacked, 0, orders[0]),
        interval=rate_interval(shares.mean(axis=1)),
        duplicate_gain=duplicate_gain(shares),
        others=(),
        orders=tuple(
            OrderResult(order, float(own.mean()), rate_interval(own))
            for order, own in zip(names, by_order, strict=True)
        ),
    )
