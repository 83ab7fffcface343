"""A network's memory: the last moves, as one more segment at the end of its observation."""

import numpy as np
from numpy.typing import NDArray

from card_envs.agents.checks import checked_arrays
from card_envs.core.layout import Layout, Segment
from card_envs.engine.decisions import Decisions
from card_envs.engine.game import Game
from card_envs.engine.moves import Events

MAX_HISTORY = 64
SEGMENT, EVENT_AXIS = "history", "event"
_MEANING = "the last moves, the latest last: who moved, counted to my left, and then which event"


def _width(game: Game) -> int:
    return game.player_counts[-1] + len(game.event_names)


def layout_with(game: Game, history: int) -> Layout:
    """The layout of an observation that is followed by so many events."""
    if not history:
        return game.layout
    events = Segment(SEGMENT, {"move": history, EVENT_AXIS: _width(game)}, 1, _MEANING)
    return Layout(*game.layout.segments, events)


def history_of(game: Game, size: int) -> int:
    """How many events an observation of this size has."""
    return max(0, -((game.layout.size - size) // _width(game)))


def with_events(game: Game, observations: NDArray[np.int8], events: Events) -> NDArray[np.int8]:
    """Observations followed by their events, each of which is one-hot in its mover and its name."""
    (count, length, _), width = events.shape, _width(game)
    longer = np.zeros((count, game.layout.size + length * width), np.int8)
    longer[:, : game.layout.size] = observations
    starts = np.add.outer(np.arange(count) * longer.shape[1], np.arange(length) * width)
    starts += game.layout.size
    movers, names, flat = events[..., 0], events[..., 1], longer.reshape(-1)
    made = movers >= 0
    flat[(starts + movers)[made]] = flat[(starts + names)[made] + game.player_counts[-1]] = 1
    return longer


def network_arrays(
    decisions: Decisions, game: str | None = None, history: int = 0
) -> tuple[NDArray[np.int8], NDArray[np.int8], NDArray[np.int64]]:
    """`checked_arrays`, with so many events after each observation."""
    observations, masks, seeds = checked_arrays(decisions, game)
    if history:
        observations = with_events(decisions.definition, observations, decisions.events(history))
    return observations, masks, seeds
