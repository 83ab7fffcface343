"""Playing the same deals under several seatings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from card_envs.engine.decisions import Agent
from card_envs.engine.options import Rules
from card_envs.engine.registry import GameRef
from card_envs.engine.room import Room
from card_envs.engine.tables import Numbers, seed_stream

MAX_GAMES = 10**8
_GAMES_A_BATCH = 2048


@dataclass(frozen=True)
class Played:
    """How games ended. Both arrays have shape (deals, lineups)."""

    winners: NDArray[np.uint8]
    """The winning seats, as bits. A truncated game has none."""
    steps: NDArray[np.int32]

    def shares(self, seats: Numbers) -> NDArray[np.float64]:
        """The share of each win that went to one seat of each lineup."""
        won = (self.winners >> seats.astype(np.uint8)) & 1
        return np.asarray(won / np.maximum(np.bitwise_count(self.winners), 1))


@dataclass(frozen=True)
class Match:
    """`lineups[i, seat]` is the index of the agent in that seat. Every lineup plays every deal.

    A deal's cards and the agents' luck follow from the seed and the deal's number alone.
    """

    ref: GameRef
    rules: Rules
    agents: Sequence[Agent]
    lineups: Numbers
    seed: int

    def batches(self, deals: int) -> Iterator[range]:
        size = max(1, _GAMES_A_BATCH // len(self.lineups))
        return (range(start, min(start + size, deals)) for start in range(0, deals, size))

    def play(self, deals: range) -> Played:
        seeds = np.repeat(seed_stream(self.seed, np.array(deals)), len(self.lineups))
        room = Room(self.ref, [self.rules], len(seeds), self.agents)
        room.lineups[:] = np.tile(self.lineups, (len(deals), 1))
        room.deal(seeds, np.ones(len(seeds), np.bool_))
        room.run()
        states = room.states.reshape(len(deals), -1)
        return Played(states["winners"].astype(np.uint8), states["steps"].astype(np.int32))

    def play_all(self, deals: int) -> Played:
        parts = [self.play(batch) for batch in self.batches(deals)]
        return Played(
            np.concatenate([part.winners for part in parts]),
            np.concatenate([part.steps for part in parts]),
        )


def one_against_rest(players: int) -> Numbers:
    """Lineup i has agent 0 in seat i, and agent 1 in all the others."""
    return 1 - np.eye(players, dtype=np.int64)
