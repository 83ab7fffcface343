"""A batch of tables with agents in the seats."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from card_envs.core import streams
from card_envs.core.chance import mix
from card_envs.core.compiler.jit import kernel
from card_envs.core.state import WORD_BITS
from card_envs.engine.buffers import OwnsArrays
from card_envs.engine.checks import integers
from card_envs.engine.decisions import FORFEIT, Agent, AgentError, Decisions, FailedAt, name_of
from card_envs.engine.game import Game
from card_envs.engine.game_batch import Flags, GameBatch, Numbers
from card_envs.engine.kernels import GO_ON, LOG_FULL, SERVED, WAIT
from card_envs.engine.options import Rules
from card_envs.engine.policies import FAILED, CompiledPolicy, policies_of
from card_envs.engine.registry import GameRef
from card_envs.engine.table import Table


class AgentBatch(OwnsArrays):
    """Tables played by agents: `lineups[table, seat]` is the index of the one in that seat.

    Each agent is asked in turn for all the decisions that wait for it, unless all have a
    `CompiledPolicy`: then a kernel plays each table on by itself. Table i plays under
    `variants[i % len(variants)]`, so that one batch can mix player counts. Its users are trusted:
    they pass checked rules, `int64` seeds and rows that are in range.
    """

    def __init__(
        self,
        ref: GameRef,
        variants: Sequence[Rules],
        count: int,
        agents: Sequence[Agent],
        skip_forced: bool = False,
    ) -> None:
        self.games = GameBatch(ref, variants, np.zeros(count, ref.game.state))
        self.agents, self.skip_forced = list(agents), skip_forced
        self.lineups = np.zeros((count, self.games.players), np.int64)
        self._agent_seeds = np.zeros(count, np.int64)
        self._asked = np.zeros(self.lineups.shape, np.bool_)

    @property
    def game(self) -> Game:
        return self.games.ref.game

    @property
    def states(self) -> NDArray[np.void]:
        return self.games.states

    def table(self, row: int) -> Table:
        """A copy of one of the games."""
        return self.games.table(row)

    def deal(self, seeds: Numbers, where: Flags) -> None:
        """Deal with a seed for each table. The agents' seeds follow from it too."""
        self.games.deal(seeds, where)
        self.begin(seeds, where)

    def begin(self, seeds: Numbers, where: Flags) -> None:
        """Seed the agents for the new games at these tables, and mark every seat as not asked."""
        self.games.unfollow(where)
        _begin(seeds, where, self._agent_seeds, self._asked)

    def over(self) -> Flags:
        """Where the game is won or truncated."""
        states = self.states
        over: Flags = (states["winners"] != 0) | (states["steps"] >= states["max_steps"])
        return over

    def returns(self) -> NDArray[np.float64]:
        """Each seat's return at each table."""
        returns = np.zeros(self.lineups.shape)
        self.game.kernels.returns(self.states, returns)
        return returns

    def run(self, actions: Numbers | None = None) -> None:
        """Let the agents play until every game is over, or waits for a seat outside.

        `actions` has an entry for each table, and is used up: an action that is sure to be
        accepted, to begin with; `GO_ON`, to skip even a first decision that is forced; or `WAIT`.
        """
        actions = np.full(len(self.states), WAIT) if actions is None else actions
        policies = policies_of(self.agents, self.games)
        if policies is not None and self._run_compiled(actions, policies):
            return
        if len(rows := np.flatnonzero(actions >= 0)):
            self.play(rows, actions[rows])
        if self.skip_forced and len(rows := np.flatnonzero(actions == GO_ON)):
            self.play_forced(rows)
        try:
            self._ask_in_turns()
        finally:
            self.games.finish_followed()

    def _run_compiled(self, actions: Numbers, policies: list[CompiledPolicy]) -> bool:
        """Play table by table in one kernel. False if a policy fails, so that `act` shows how."""
        game, log, row = self.game, self.games.log, 0
        addresses = np.array([(each.code, each.data) for each in policies], np.int64).reshape(-1, 2)
        seating = self.skip_forced, self.lineups, addresses, self._agent_seeds
        scratch = np.empty(game.layout.size, np.int8), np.empty(len(game.actions), np.int8)
        self.games.changes += 1
        while True:
            row = game.kernels.autoplay(
                self.states, actions, *seating, log.moves, log.lengths, *scratch, row
            )
            if row in (FAILED, len(self.states)):
                return bool(row != FAILED)
            log.make_room(row)

    def _ask_in_turns(self) -> None:
        index, idle = 0, 0
        while idle < len(self.agents):
            rows = self.waiting(index)
            if len(rows):
                self._ask(self.agents[index], rows)
            idle = 0 if len(rows) else idle + 1
            index = (index + 1) % len(self.agents)

    def waiting(self, agent: int) -> Numbers:
        """The rows at which this agent is to move."""
        rows = np.empty(len(self.states), np.int64)
        return rows[: self.game.kernels.waiting(self.states, self.lineups, agent, rows)]

    def decisions(self, rows: Numbers) -> Decisions:
        """The decisions that wait at these rows. Their seats count as asked from now on."""
        game, count = self.game, len(rows)
        observations = np.empty((count, game.layout.size), np.int8)
        masks = np.empty((count, len(game.actions)), np.int8)
        seats, seeds = np.empty(count, np.int64), np.empty(count, np.int64)
        starts = np.empty(count, np.bool_)
        game.kernels.gather(
            self.states,
            rows,
            self._agent_seeds,
            self._asked,
            observations,
            masks,
            seats,
            starts,
            seeds,
        )
        arrays = observations, masks, rows.copy(), seats, starts, seeds
        return Decisions(*arrays, self.games, self.games.changes)

    def play(self, rows: Numbers, actions: Numbers) -> int:
        """Play at these rows, each listed once. Returns -1, or the index of a refused action."""
        log, serve = self.games.log, self.game.kernels.serve
        result: int = serve(self.states, rows, actions, self.skip_forced, log.moves, log.lengths)
        self.games.changes += 1
        if result != LOG_FULL:
            return result
        log.grow()
        if self.skip_forced:
            self.play_forced(rows)
        return SERVED

    def play_forced(self, rows: Numbers) -> None:
        """Play at those of the rows that have one legal action."""
        legal = self.states["legal"][rows]
        forced = np.bitwise_count(legal).sum(axis=1) == 1
        if forced.any():
            word, bits = legal[forced].argmax(axis=1), legal[forced].max(axis=1)
            self.play(rows[forced], word * WORD_BITS + np.bitwise_count(bits - 1))

    def statistics(self) -> Numbers:
        """Each seat's counts of the game's statistics, in games that were all dealt."""
        game, log = self.game, self.games.log
        states = np.zeros(len(self.states), game.state)
        game.kernels.deal(states, self.games.blanks, log.dealt_with, np.ones(len(states), np.bool_))
        counts = np.zeros((*self.lineups.shape, len(game.statistics)), np.int64)
        game.kernels.tally(states, log.moves, log.lengths, counts)
        return counts

    def _ask(self, agent: Agent, rows: Numbers) -> None:
        actions = ask(agent, self.decisions(rows), may_forfeit=True)
        if (forfeits := actions == FORFEIT).any():
            for row in rows[forfeits].tolist():
                self.games.forfeit(row)
            rows, actions = rows[~forfeits], actions[~forfeits]
        refused = self.play(rows, actions)
        if refused >= 0:
            table, action = self.table(int(rows[refused])), int(actions[refused])
            raise blame(agent, table, "chose an illegal action.", action, table.refusal(action))


@kernel("agents")
def _begin(seeds: Any, where: Any, agent_seeds: Any, asked: Any) -> None:
    for row in range(len(where)):
        if where[row]:
            agent_seeds[row] = mix(seeds[row], streams.AGENTS)
            for seat in range(asked.shape[1]):
                asked[row, seat] = False


def seated(opponents: Numbers, seats: Numbers, own: int) -> Numbers:
    """Lineups with `own` in each of `seats`, and the agents of `opponents` in order to its left.

    `opponents` has one row for all, or a row for each seat.
    """
    players = opponents.shape[-1] + 1
    clockwise = np.full((len(seats), players), own)
    clockwise[:, 1:] = opponents
    # A negative place counts from the end, which is the way round the table.
    places = np.arange(players) - seats[:, None]
    lineups: Numbers = clockwise[np.arange(len(seats))[:, None], places]
    return lineups


def distinct_opponents(opponents: Any, players: int) -> tuple[list[Any], Numbers]:
    """One opponent, or a list of them, as the distinct ones and each other seat's index."""
    if not isinstance(opponents, list | tuple):
        return [opponents], np.zeros(players - 1, np.int64)
    if len(opponents) != players - 1:
        raise ValueError(
            f"A list of opponents has one for each other seat: {players - 1} at a table of "
            f"{players}, not {len(opponents)}."
        )
    keys = [each if isinstance(each, str) else id(each) for each in opponents]
    distinct = dict(zip(keys, opponents, strict=True))
    return list(distinct.values()), np.array([list(distinct).index(key) for key in keys])


def ask(agent: Agent, decisions: Decisions, may_forfeit: bool = False) -> Numbers:
    """An agent's answers, checked for their shape and type."""
    rows = decisions.tables.copy()
    try:
        actions = integers("its actions", agent.act(decisions), len(rows))
    except Exception as error:
        row, cause = (error.row, error.__cause__) if isinstance(error, FailedAt) else (0, error)
        table = decisions.games.table(int(rows[row]))
        told = cause.safe_message if isinstance(cause, AgentError) else cause
        raise blame(agent, table, f"failed with {type(cause).__name__}: {told}") from cause
    if not may_forfeit and FORFEIT in actions:
        table = decisions.games.table(int(rows[actions.argmin()]))
        raise blame(agent, table, "named no legal move, and so forfeits.")
    return actions


def blame(
    agent: Agent, table: Table, deed: str, action: object = None, secret: str = ""
) -> AgentError:
    """The error for what an agent did. `secret` and the position stay out of its safe message."""
    position, safe = table.position(), f"The agent {name_of(agent)!r} {deed}"
    message = " ".join(filter(None, [safe, secret, f"Position: {json.dumps(position)}"]))
    error = AgentError(message, position, action)
    error.safe_message = safe
    return error
