"""A batch of games that never stops, with checks after every decision."""

import json
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from card_envs.agents import Agent
from card_envs.agents.heuristics.agent import HeuristicAgent, find_heuristic
from card_envs.agents.simple.random import RandomAgent
from card_envs.core import streams
from card_envs.core.chance import mix, mix_many
from card_envs.core.compiler.jit import kernel
from card_envs.core.driving import Array, Kernel
from card_envs.engine.agent_batch import AgentBatch
from card_envs.engine.game import Game
from card_envs.engine.game_batch import Flags, Numbers
from card_envs.engine.options import Rules
from card_envs.engine.registry import GameRef
from card_envs.engine.tables import seed_stream

_FEWEST_TABLES = 1024
_COMPANIES = 3  # all random, random and heuristic by turns, all heuristic
_RESAMPLE_EVERY = 64  # rounds
_MISPLAY_EVERY = 16  # decisions


class Fault(Exception):
    """A check failed."""


class Audit:
    """Checked play. Random seats reach odd corners, and heuristic ones reach the endings."""

    def __init__(self, ref: GameRef, variants: Sequence[Rules], seed: int) -> None:
        self.decisions = self.won = self.truncated = self._rounds = 0
        game, block = ref.game, _COMPANIES * len(variants)
        rows = np.arange(block * -(-_FEWEST_TABLES // block))
        agents: list[Agent] = [RandomAgent()]
        agents.append(HeuristicAgent(game.id) if find_heuristic(game.id) else agents[0])
        self._batch = batch = AgentBatch(ref, variants, len(rows), agents)
        company = rows[:, None] // len(variants) % _COMPANIES
        batch.lineups[:] = (company + np.arange(batch.lineups.shape[1]) % 2) // 2
        self._seeds = seed_stream(seed, rows)
        self._due = np.ones(len(rows), np.bool_)  # for a deal
        self._high = game.layout.high.view(np.uint8)
        self._miscounted, self._misplay = _miscounted(game), _misplay(game)

    def play_round(self) -> None:
        """Make a decision or two at every table, or raise `Fault`."""
        try:
            self._deal()
            for index, agent in enumerate(self._batch.agents):
                self._decide(agent, self._batch.waiting(index))
            self._look_around()
            self._settle()
            if self._rounds % _RESAMPLE_EVERY == 0:
                self._resample()
        except IndexError as error:
            raise Fault(f"Compiled code reached outside an array: {error}.") from error
        self._rounds += 1

    def _deal(self) -> None:
        self._seeds[self._due] = mix_many(self._seeds[self._due], streams.NEXT_EPISODE)
        self._batch.deal(self._seeds, self._due)
        self._count_cards(np.flatnonzero(self._due))

    def _decide(self, agent: Agent, rows: Numbers) -> None:
        batch = self._batch
        decisions = batch.decisions(rows)
        self._require(rows, decisions.masks.max(axis=1) > 0, "No action is legal")
        self._check_bounds(rows, decisions.observations)
        actions = np.asarray(agent.act(decisions))
        self._misplay(batch.states, rows, decisions.seeds, actions)
        refused = batch.play(rows, actions)
        self._require(rows, np.arange(len(rows)) != refused, "An action in the mask is refused")
        self.decisions += len(rows)
        self._count_cards(rows)

    def _look_around(self) -> None:
        """Check one more seat's observation at each table, in finished games too."""
        states, game = self._batch.states, self._batch.game
        observations = np.empty((len(states), game.layout.size), np.int8)
        masks = np.empty((len(states), len(game.actions)), np.int8)
        everywhere = np.ones(len(states), np.bool_)
        game.kernels.observe_rows(states, self._some_seats(), everywhere, observations, masks)
        self._check_bounds(np.arange(len(states)), observations)

    def _settle(self) -> None:
        self._due = self._batch.over()
        rows = np.flatnonzero(self._due)
        balanced = np.abs(self._batch.returns()[rows].sum(axis=1)) < 1e-9
        self._require(rows, balanced, "The returns don't sum to zero")
        won = int(np.count_nonzero(self._batch.states["winners"][rows]))
        self.won, self.truncated = self.won + won, self.truncated + len(rows) - won

    def _resample(self) -> None:
        """Resample every table. Play goes on from there, as it does in a search."""
        states = self._batch.states
        self._batch.game.kernels.resample(states, self._some_seats(), states["seed"].copy())
        self._count_cards(np.arange(len(states)))

    def _some_seats(self) -> Numbers:
        seats: Numbers = (
            mix_many(self._seeds, streams.AUDITED_SEATS + self._rounds)
            % self._batch.states["players"]
        )
        return seats

    def _count_cards(self, rows: Numbers) -> None:
        if self._miscounted:
            wrong = self._miscounted(self._batch.states, rows)
            self._require(rows, rows != wrong, "The cards don't add up")

    def _check_bounds(self, rows: Numbers, observations: NDArray[np.int8]) -> None:
        unsigned = observations.view(np.uint8)  # so a negative value is too high as well
        outside = unsigned.max(axis=0, initial=0) > self._high
        if outside.any():
            slices, place = self._batch.game.layout.slices, outside.argmax()
            segment = next(name for name, where in slices.items() if place < where.stop)
            within = unsigned[:, place] <= self._high[place]
            self._require(rows, within, f"An observation's {segment} lies outside its space")

    def _require(self, rows: Numbers, holds: Flags, fault: str) -> None:
        if holds.all():
            return
        table = self._batch.table(int(rows[holds.argmin()]))
        try:
            where = f"Position: {json.dumps(table.position())}"
        except (LookupError, ValueError):  # too broken to write down
            where = f"Rules: {json.dumps(table.rules)}"
        raise Fault(f"{fault} at step {table.steps}. {where}")


def _miscounted(game: Game) -> Kernel | None:
    cards_add_up = game.cards_add_up
    if cards_add_up is None:
        return None

    def miscounted(states: Array, rows: Array) -> int:
        for index in range(len(rows)):
            if not cards_add_up(states[rows[index]]):
                return int(rows[index])
        return -1

    return kernel(game.name)(miscounted)


def _misplay(game: Game) -> Kernel:
    is_misplay, size = game.is_misplay, len(game.actions)

    def misplay(states: Array, rows: Array, seeds: Array, actions: Array) -> None:
        """Now and then, choose an action that the game takes although no mask shows it."""
        for index in range(len(rows)):
            action = mix(seeds[index], size + 1) % (size * _MISPLAY_EVERY)
            if action < size and is_misplay(states[rows[index]], action):
                actions[index] = action

    return kernel(game.name)(misplay)
