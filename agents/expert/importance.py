"""Picking worlds by their weights under a belief: sampling importance resampling."""

import numpy as np

from card_envs.agents.expert.belief import Belief
from card_envs.agents.expert.determinization import resampled, resampled_from, take_states
from card_envs.agents.networks.numpy_network import Floats
from card_envs.core.chance import mix, mix_many
from card_envs.engine.decisions import Decisions
from card_envs.engine.game import States
from card_envs.engine.game_batch import Numbers

PROPOSALS = 5  # worlds that are drawn, for each other seat and each world that is then picked
PROPOSALS_OF_A_HAND = 12  # the same where the hands are drawn one by one
MIN_ESS = 1 / 3  # the least effective sample size, as a share of the picked worlds


def all_at_once(belief: Belief, decisions: Decisions, row: int, key: int, count: int) -> States:
    """So many worlds for a row. Few fit several seats' play at once, so this suits two players."""
    players = int(decisions.games.states["players"][decisions.tables[row]])
    size = count * PROPOSALS * (players - 1)
    worlds = resampled(decisions, np.full(size, row), mix_many(key, np.arange(size)))
    return take_states(worlds, _picks(belief.log_weights(worlds), count))


def seat_by_seat(belief: Belief, decisions: Decisions, row: int, key: int, count: int) -> States:
    """So many worlds for a row. Those that fit one seat's play get new hands for the next."""
    decisions.check_waiting()
    worlds = take_states(decisions.games.states, np.asarray(decisions.tables)[[row]])
    proposals = np.arange(count * PROPOSALS_OF_A_HAND)
    for place in range(1, worlds["players"][0]):
        rows, seeds = proposals % len(worlds), mix_many(mix(key, place), proposals)
        worlds = resampled_from(decisions.definition, worlds, rows, place, seeds)
        worlds = take_states(worlds, _picks(belief.of_hand(worlds, place), count))
    return worlds


def _picks(logs: Floats, count: int) -> Numbers:
    """Systematic resampling by log-weights, which are flattened until enough of them count."""
    weights = np.exp(logs - logs.max(), dtype=np.float64)
    while weights.sum() ** 2 < MIN_ESS * count * np.square(weights).sum():
        logs = 0.7 * logs
        weights = np.exp(logs - logs.max(), dtype=np.float64)
    ends = weights.cumsum()
    return np.asarray(ends.searchsorted((np.arange(count) + 0.5) * ends[-1] / count))
