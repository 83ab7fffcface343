"""Playing the same deals under several seatings."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from card_envs.agents import AgentLike, load_agent
from card_envs.agents.heuristics.agent import HeuristicAgent
from card_envs.agents.networks.agent import NetworkAgent, has_history
from card_envs.agents.simple.function import FunctionAgent
from card_envs.agents.simple.random import RandomAgent
from card_envs.engine.agent_batch import AgentBatch, distinct_opponents, seated
from card_envs.engine.checks import whole_number
from card_envs.engine.decisions import Agent, AgentError, name_of
from card_envs.engine.game_batch import Numbers
from card_envs.engine.options import Rules
from card_envs.engine.registry import GameRef
from card_envs.engine.tables import seed_stream
from card_envs.records.record import Record
from card_envs.system.blas import one_blas_thread
from card_envs.training.evaluation.generators import seeded
from card_envs.training.evaluation.parts import is_users
from card_envs.training.parallel.jobs import packed
from card_envs.training.parallel.workers import Workers

MAX_GAMES = 10**8
_WITHOUT_MEMORY = (RandomAgent, HeuristicAgent, NetworkAgent)
_GAMES_A_BATCH, _RECORDED_GAMES_A_BATCH = 2048, 256


class Stopped(AgentError):
    """The error of a run that an agent's failure ended. `partial` is the result so far, or None."""

    def __init__(self, failure: AgentError, partial: Any = None) -> None:
        super().__init__(str(failure), failure.position, failure.action)
        self.partial, self.safe_message = partial, failure.safe_message

    def __reduce__(self) -> tuple[Any, ...]:
        return Stopped, (AgentError(str(self)),), vars(self)


@dataclass(frozen=True)
class Played:
    """How games ended. Both arrays have shape (deals, lineups)."""

    winners: NDArray[np.uint8]
    """The winning seats, as bits. A truncated game has none."""
    steps: NDArray[np.int32]
    counts: Sequence[dict[str, int]] = ()
    """For each agent, how much its own `counts` grew."""
    statistics: Numbers | None = None
    """If asked for: the game's statistics, summed over deals, as (lineups, seats, statistics)."""

    @classmethod
    def joined(cls, parts: Sequence[Played]) -> Played:
        """The deals of several batches, in order."""
        counts = zip(*(part.counts for part in parts if part.counts), strict=True)
        tallies = [part.statistics for part in parts if part.statistics is not None]
        return cls(
            np.concatenate([part.winners for part in parts]),
            np.concatenate([part.steps for part in parts]),
            [summed(each) for each in counts],
            np.sum(tallies, axis=0) if tallies else None,
        )

    @classmethod
    def of_lists(cls, winners: Any, steps: Any, counts: Sequence[dict[str, int]]) -> Played:
        """The games that `as_lists` gave."""
        return cls(np.array(winners, np.uint8), np.array(steps, np.int32), counts)

    def as_lists(self) -> list[Any]:
        """The winners, steps and counts, for JSON."""
        return [self.winners.tolist(), self.steps.tolist(), self.counts]

    def __len__(self) -> int:
        return len(self.winners)

    def shares(self, seats: Numbers) -> NDArray[np.float64]:
        """The share of each win that went to one seat of each lineup."""
        won = (self.winners >> seats.astype(np.uint8)) & 1
        return np.asarray(won / np.maximum(np.bitwise_count(self.winners), 1))


@dataclass(frozen=True)
class Batch:
    """What one job hands back. After a failure, it holds the deals that were finished by then."""

    played: Played
    records: list[Record] = field(default_factory=list)
    failure: AgentError | None = None


@dataclass(frozen=True)
class Match:
    """Agents in several lineups, each of which plays every deal.

    `lineups[i, seat]` is the index of the agent in that seat. With one more axis in front, the
    deals take turns at several sets of lineups. A deal's cards and the agents' seeds follow from
    the seed and the deal's number alone.
    """

    ref: GameRef
    rules: Rules
    agents: Sequence[Agent]
    lineups: Numbers
    seed: int
    recorded: bool = False
    tallied: bool = False
    reseeds: bool = True
    """Whether the agents' own generators are seeded for each batch."""

    def batches(self, deals: int) -> Iterator[range]:
        """The ranges of deals that are played side by side, whatever the workers and the clock.

        A batch ends only with its last game. So for an agent of unknown speed they begin with one
        deal and grow with the work that is done, of which a stop then loses a third at most.
        An agent that answers many games at once begins at its `least_batch_games`.
        """
        most = _RECORDED_GAMES_A_BATCH if self.recorded else _GAMES_A_BATCH
        wishes = [getattr(agent, "batch_games", most) for agent in self.agents]
        games = min(most, *(whole_number("batch_games", wish, 1, MAX_GAMES) for wish in wishes))
        full, growing = games // self.lineups.shape[-2], any(map(_may_be_slow, self.agents))
        least = max(getattr(agent, "least_batch_games", 1) for agent in self.agents)
        start, first = 0, least // self.lineups.shape[-2]
        while start < deals:
            size = max(1, min(full, max(first, start // 2)) if growing else full)
            yield range(start, start := min(start + size, deals))

    def seatings(self, deals: range) -> Numbers:
        """The agent in each seat, with shape (deals, lineups, seats)."""
        sets = self.lineups.reshape(-1, *self.lineups.shape[-2:])
        return sets[np.arange(deals.start, deals.stop) % len(sets)]

    def play(self, deals: range) -> Batch:
        """Play one batch, up to an agent's failure."""
        width = self.lineups.shape[-2]
        seeds = np.repeat(seed_stream(self.seed, np.array(deals)), width)
        tables = AgentBatch(self.ref, [self.rules], len(seeds), self.agents)
        tables.lineups[:] = self.seatings(deals).reshape(len(seeds), -1)
        tables.deal(seeds, np.ones(len(seeds), np.bool_))
        needs_history = any(type(a) not in _WITHOUT_MEMORY or has_history(a) for a in self.agents)
        if not (needs_history or self.recorded or self.tallied):
            tables.games.log.switch_off()
        before, failure = [counts_of(agent) for agent in self.agents], None
        try:
            with one_blas_thread(), seeded(self.agents if self.reseeds else (), int(seeds[0])):
                tables.run()
        except AgentError as error:
            failure = error
        counts = [
            {name: total - old.get(name, 0) for name, total in counts_of(agent).items()}
            for agent, old in zip(self.agents, before, strict=True)
        ]
        whole = tables.over().reshape(-1, width).all(axis=1)
        winners, steps = (
            tables.states[key].reshape(-1, width)[whole] for key in ("winners", "steps")
        )
        records = []
        if self.recorded:
            for row in np.flatnonzero(tables.over()).tolist():
                names = [name_of(self.agents[index]) for index in tables.lineups[row]]
                records.append(Record.of(tables.table(row), names))
        statistics = None
        if self.tallied:
            each = tables.statistics()
            statistics = each.reshape(-1, width, *each.shape[1:])[whole].sum(axis=0)
        played = Played(winners.astype(np.uint8), steps.astype(np.int32), counts, statistics)
        return Batch(played, records, failure)


def one_against_rest(players: int) -> Numbers:
    """The lineups of two agents: lineup i has agent 0 in seat i, and agent 1 in the others."""
    return 1 - np.eye(players, dtype=np.int64)


def against_field(
    agents: Sequence[AgentLike], opponent: AgentLike | Sequence[AgentLike], players: int
) -> tuple[list[AgentLike], Numbers]:
    """Everyone who plays, and lineups in which each of `agents` in turn takes every seat.

    A list of opponents keeps its order to the agent's left, so it goes round the table with it.
    """
    opponents, field = distinct_opponents(opponent, players)
    seats = np.arange(players)
    lineups = [seated(len(agents) + field, seats, own) for own in range(len(agents))]
    return [*agents, *opponents], np.concatenate(lineups)


def whole_deals(games: SupportsIndex, players: int) -> int:
    """The deals that make at least so many games, when each is played from every seat."""
    return -(-whole_number("games", games, 1, MAX_GAMES) // players)


def entrants(agents: Sequence[AgentLike], game: str, workers: Workers) -> list[Agent]:
    """The agents, loaded, and sure to reach the workers."""
    loaded = [load_agent(agent, game) for agent in agents]
    if workers.elsewhere:
        for agent in loaded:
            packed(agent, f"The agent {name_of(agent)!r}")
    return loaded


def _may_be_slow(agent: Agent) -> bool:
    """Whether it is a user's own, and has not chosen a size for its batches."""
    unstated = isinstance(agent, FunctionAgent) or not hasattr(agent, "batch_games")
    return is_users(agent) and unstated


def counts_of(agent: Agent) -> dict[str, int]:
    """What an agent has counted so far, such as a language model's unusable replies."""
    counts = getattr(agent, "counts", None)
    items = counts.items() if isinstance(counts, dict) else ()
    return {name: n for name, n in items if isinstance(name, str) and isinstance(n, int)}


def summed(counts: Sequence[dict[str, int]]) -> dict[str, int]:
    """Several dicts of counts as one."""
    total = Counter[str]()
    for each in counts:
        total.update(each)
    return dict(total)
