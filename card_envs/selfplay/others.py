"""The moves at a collector's tables that its policy is not asked for."""

from typing import Any

import numpy as np

from card_envs.core import streams
from card_envs.core.chance import mix_many
from card_envs.engine.agent_batch import OUTSIDE, AgentBatch, distinct_opponents, seated
from card_envs.engine.tables import Flags, Tables

SELF = "self"


class Others:
    """Plays fixed opponents' moves and forced ones, in the very states of some `Tables`."""

    def __init__(self, tables: Tables, opponents: Any, skip_forced: bool) -> None:
        from card_envs.agents import load_agent

        named, field = distinct_opponents(SELF if opponents is None else opponents, tables.players)
        fixed = np.array([not (isinstance(each, str) and each == SELF) for each in named])
        agents = [load_agent(named[i], tables.definition.id) for i in np.flatnonzero(fixed)]
        self._field = np.where(fixed, fixed.cumsum() - 1, OUTSIDE)[field]
        self.batch = AgentBatch.around(tables.games, agents, skip_forced)

    def seat(self, where: Flags) -> None:
        """New games stand at these tables. The policy's seat follows from each one's generator."""
        batch, seeds = self.batch, self.batch.states["seed"].copy()
        batch.begin(seeds, where)
        seats = mix_many(seeds[where], streams.LEARNER_SEAT) % batch.games.players
        batch.lineups[where] = seated(self._field, seats, OUTSIDE)

    def play(self) -> None:
        """Until each game is over, or waits for the policy."""
        if self.batch.skip_forced:
            self.batch.play_forced(np.arange(len(self.batch.states)))
        self.batch.run()
