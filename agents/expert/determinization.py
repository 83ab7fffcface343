"""Determinization: sampling worlds that look the same to a seat, and rolling them out."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from card_envs.agents.networks.history import with_events
from card_envs.agents.networks.numpy_network import Floats
from card_envs.agents.networks.runtime import Runtime
from card_envs.core.chance import mix_many
from card_envs.engine.agent_batch import AgentBatch
from card_envs.engine.decisions import Decisions
from card_envs.engine.game import Game, States
from card_envs.engine.game_batch import GameBatch, Numbers
from card_envs.engine.moves import Events

# A rollout's result is the mean of the values at these of the seat's next choices. An early one
# repeats the network's own errors, and a late one is noisy.
_FIRST_BOOTSTRAP, _LAST_BOOTSTRAP = 2, 5


def _as_bytes(states: States) -> NDArray[np.uint8]:
    """A row of bytes for each state. NumPy copies records field by field, which is far slower."""
    return states.view(np.uint8).reshape(len(states), states.itemsize)


def take_states(states: States, rows: Numbers) -> States:
    """A copy of the states in these rows."""
    return _as_bytes(states).take(rows, axis=0).view(states.dtype)[:, 0]


def joined(parts: Iterable[States]) -> States:
    """Several arrays of states as one."""
    each = list(parts)
    return np.concatenate([*map(_as_bytes, each)]).view(each[0].dtype)[:, 0]


def resampled(decisions: Decisions, rows: Numbers, seeds: Numbers) -> States:
    """A world for each of these rows. It depends on what the seat knows and on the seed alone."""
    decisions.check_waiting()
    worlds = take_states(decisions.games.states, np.asarray(decisions.tables)[rows])
    decisions.definition.kernels.resample(worlds, worlds["seat"].copy(), seeds)
    return worlds


def resampled_from(game: Game, states: States, rows: Numbers, place: int, seeds: Numbers) -> States:
    """Copies of these rows, with new hands from `place` places to the left of the seat to move."""
    worlds = take_states(states, rows)
    game.kernels.resample_from(worlds, place, seeds)
    return worlds


def roll_out(
    network: Runtime,
    others: Runtime,
    games: GameBatch,
    worlds: States,
    actions: Numbers,
    past: Events | None = None,
) -> Floats:
    """The share of the win that the seat to move can expect in each world after an action.

    The network plays that seat, and `others` the rest. Its value is asked at that seat's next
    choices, where alone it has been trained. Copies of a world share their random numbers. A
    network with a history gets the `past` of each world, as that seat saw it.
    """
    batch = AgentBatch(games.ref, games.variants, len(worlds), [], skip_forced=True)
    if past is None:
        batch.games.log.switch_off()
    _as_bytes(batch.states)[:] = _as_bytes(worlds)
    seats, seeds = worlds["seat"].copy(), worlds["seed"].copy()
    totals, own_choices = np.zeros(len(worlds), np.float32), np.zeros(len(worlds), np.int64)
    rows, choices = np.arange(len(worlds)), 0
    while len(rows):
        batch.play(rows, actions)
        rows = rows[~batch.over()[rows]]
        waiting = batch.decisions(rows)
        observations, masks, own = waiting.observations, waiting.masks, waiting.seats == seats[rows]
        if past is not None:
            events = continued(past[rows], seats[rows], waiting)
            observations = with_events(batch.game, observations, events)
        own_choices[rows] += own
        if len(asked := np.flatnonzero(own & (own_choices[rows] >= _FIRST_BOOTSTRAP))):
            totals[rows[asked]] += network.values(observations.take(asked, axis=0)).clip(0, 1)
        if len(going := np.flatnonzero(own_choices[rows] < _LAST_BOOTSTRAP)) < len(rows):
            rows, own = rows[going], own[going]
            observations, masks = observations.take(going, axis=0), masks.take(going, axis=0)
        if len(rows):
            choices += 1
            luck = mix_many(seeds[rows], choices)
            if others is network:
                actions = network.choose(observations, masks, luck)
            else:
                actions, plain = np.empty(len(rows), np.int64), slice(batch.game.layout.size)
                actions[own] = network.choose(observations[own], masks[own], luck[own])
                actions[~own] = others.choose(observations[~own, plain], masks[~own], luck[~own])
    valued = _LAST_BOOTSTRAP - _FIRST_BOOTSTRAP + 1
    totals += np.minimum(_LAST_BOOTSTRAP - own_choices, valued) * _outcomes(batch.states, seats)
    return totals / np.float32(valued)


def continued(past: Events, witnesses: Numbers, waiting: Decisions) -> Events:
    """The deciding seats' last events: the rollout's, after those that its witnesses saw before."""
    games, rows, length = waiting.games, waiting.tables, past.shape[1]
    shift, players = (witnesses - waiting.seats)[:, None], games.states["players"][rows, None]
    public = np.array(
        [*games.ref.game.public_events, *range(len(waiting.action_names), len(waiting.event_names))]
    )
    movers, names = (past[..., 0] + shift) % players, past[..., 1]
    theirs = np.stack([movers, np.where(shift != 0, public[names], names)], axis=2)
    both = np.concatenate([np.where(past >= 0, theirs, past), waiting.events(length)], axis=1)
    played = np.minimum(games.log.lengths[rows], length)[:, None]
    places = np.arange(length) + played
    places += (places >= length) * (length - played)  # past the padding in front of the rollout's
    return np.take_along_axis(both, places[..., None], axis=1).astype(np.int16)


def _outcomes(states: States, seats: Numbers) -> Floats:
    """Each seat's share of the win. With no winner, it is the one that amounts to a return of 0."""
    everyone = (1 << states["players"].astype(np.int64)) - 1
    winners = np.where(states["winners"], states["winners"], everyone)
    return np.asarray((winners >> seats & 1) / np.bitwise_count(winners), np.float32)
