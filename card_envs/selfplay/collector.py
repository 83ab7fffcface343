"""Asking one policy for the decisions of many tables."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from typing import TYPE_CHECKING, SupportsIndex

import numpy as np

from card_envs.engine.checks import flag, real_number, shown, whole_number
from card_envs.engine.decisions import Agent
from card_envs.engine.game_batch import ArrayRequest, Numbers, require_cards
from card_envs.engine.interrupts import uninterrupted
from card_envs.engine.kernels import GO_ON
from card_envs.engine.learner_batch import LearnerBatch
from card_envs.engine.rewards import Reward
from card_envs.engine.tables import Tables
from card_envs.selfplay.policy import Context, Policy, Shapes, checked_answer, shapes_of
from card_envs.selfplay.rollout import Rollout
from card_envs.selfplay.trajectories import Columns, Trajectories

if TYPE_CHECKING:
    from card_envs.agents import AgentLike

_MOST_DECISIONS = 2**26  # in one rollout; at some hundreds of bytes each, tens of gigabytes
_SELF = "self"
_EXTRA = "extra "  # before the name of an extra output, among the columns


class Collector:
    """Plays every seat of `tables` with one policy. Leave stepping and resetting them to it.

    A seat's trajectory is its own decisions: `gamma` and `gae_lambda` apply from one to its next,
    and its last is paid the game's result, whoever ended it. So no value is ever needed for a seat
    that is not to move, where the critic has had no training:

    - When a rollout ends, each seat's latest decision waits for the next rollout, and its earlier
      ones bootstrap from that one's value.
    - When a game is truncated, each seat's last decision keeps its value as its return.

    With `opponents`, the policy has one seat, drawn anew each game. They are one agent, or a list
    with one for each seat to its left, where `"self"` is the policy again. With `skip_forced`,
    nobody is asked for a decision that has one legal action.

    With `context`, the policy gets a `Context` as its third argument. `events` (a number of moves),
    `hands` and `state` add those arrays to it and to the rollout. `reward` is a function that pays
    each `Transition` in place of the game.
    """

    def __init__(
        self,
        tables: Tables,
        *,
        gamma: float = 1.0,
        gae_lambda: float = 0.95,
        opponents: AgentLike | Sequence[AgentLike] | None = None,
        skip_forced: bool = False,
        context: bool = False,
        events: SupportsIndex = 0,
        hands: bool = False,
        state: bool = False,
        reward: Reward | None = None,
    ) -> None:
        if not isinstance(tables, Tables) or not tables.autoreset:
            raise ValueError(f"A Collector needs Tables with autoreset=True, not {shown(tables)}.")
        self._tables = tables
        self._gamma = real_number("gamma", gamma, 0, 1)
        self._lambda = real_number("gae_lambda", gae_lambda, 0, 1)
        self._context = flag("context", context)
        self._request = ArrayRequest.checked(events, hands, state)
        if hands:
            require_cards(tables.definition)
        self._learners = None
        if flag("skip_forced", skip_forced) or opponents is not None or reward is not None:
            batch = tables.ref, [tables.checked_rules], len(tables)
            field = _SELF if opponents is None else opponents
            seating = {"skip_forced": skip_forced, "load": load_opponent, "reward": reward}
            self._learners = LearnerBatch(*batch, [field], **seating)  # type: ignore[arg-type]
            self._learners.take_over(tables.games)
        self._trajectories = Trajectories()  # kept here, so that an error in the policy loses none
        self._unpaid = False
        self._extras: Shapes | None = None
        self._asked = np.zeros((len(tables), tables.players), np.bool_)

    def collect(self, policy: Policy, steps: SupportsIndex) -> Rollout:
        """Make `steps` decisions at each table. Over all calls, each is returned exactly once.

        After an error or Ctrl-C, the decisions so far come with the next call's.
        """
        count = whole_number("steps", steps, 1, _MOST_DECISIONS // len(self._tables))
        self._catch_up()
        for _ in range(count):
            self._step(policy)
        rest = copy(self._trajectories)  # until the last line, Ctrl-C leaves the decisions here
        columns = rest.take(self._gamma, self._lambda)
        extras = {name: columns.pop(_EXTRA + name) for name in self._extras or ()}
        rollout = Rollout(**columns, extras=extras)
        self._trajectories = rest
        return rollout

    @uninterrupted
    def _catch_up(self) -> None:
        """Make the moves before the policy's first, or those that an opponent's error left."""
        if self._learners:
            self._play(self._learners, np.full(len(self._tables), GO_ON))

    @uninterrupted
    def _step(self, policy: Policy) -> None:
        """Ask the policy for a decision at each table, and play on until it is to move again."""
        tables, count = self._tables, len(self._tables)
        movers = np.arange(count), tables.seats.copy()
        told: Columns = {"tables": movers[0], "seats": movers[1]}
        told |= self._request.arrays(tables.games, movers[1])
        context = []
        if self._context:
            told["starts"] = ~self._asked[movers]
            context.append(Context(**{name: array.copy() for name, array in told.items()}))
        answer = policy(tables.observations.copy(), tables.masks != 0, *context)
        outputs, extras = checked_answer(answer, count, self._extras)
        seen: Columns = {"observations": tables.observations.copy(), "masks": tables.masks != 0}
        decisions = seen | outputs | told | {_EXTRA + name: each for name, each in extras.items()}
        if self._learners:
            tables.require_legal(outputs["actions"], self._learners.everywhere)
            rewards, (won, cut) = np.zeros_like(tables.rewards), np.zeros((2, count), np.bool_)
        else:
            tables.step(outputs["actions"])
            rewards = tables.rewards.copy()
            won, cut = tables.terminated.copy(), tables.truncated.copy()
        self._trajectories.add(decisions, rewards, won, cut)
        self._extras, self._asked[movers] = shapes_of(extras), True
        self._asked[won | cut] = False
        if self._learners:
            self._learners.rewarder.before(tables.games, outputs["actions"])
            self._unpaid = bool(self._learners.rewarder)
            self._play(self._learners, outputs["actions"].copy())

    def _play(self, learners: LearnerBatch, actions: Numbers) -> None:
        """Play these actions and the others' moves, and deal again where a game ends."""
        batch = learners.batch
        batch.run(actions)
        over, won = batch.over(), batch.states["winners"] != 0
        if self._unpaid:
            ends = learners.own_seats(), learners.results(), won, over & ~won
            self._trajectories.end(learners.rewarder.after(batch.games, *ends)[0], *ends[2:])
            self._unpaid = False
        elif over.any():
            self._trajectories.end(learners.results(), won, over & ~won)
        if over.any():
            self._asked[over] = False
            learners.reset(over)
        self._tables.refresh(learners.everywhere)


def load_opponent(opponent: AgentLike, game: str) -> Agent | None:
    """An opponent as an agent, or None for the policy itself."""
    from card_envs.agents import load_agent

    return None if isinstance(opponent, str) and opponent == _SELF else load_agent(opponent, game)
