"""Asking one policy for the decisions of many tables."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import fields
from typing import TYPE_CHECKING, SupportsIndex

import numpy as np

from card_envs.engine.checks import flag, real_number, shown, whole_number
from card_envs.engine.game_batch import require_cards
from card_envs.engine.tables import Flags, Tables
from card_envs.on_request import Request
from card_envs.selfplay.others import Others
from card_envs.selfplay.policy import Context, Policy, Shapes, checked_answer, shapes_of
from card_envs.selfplay.rollout import Rollout
from card_envs.selfplay.trajectories import Columns, Trajectories

if TYPE_CHECKING:
    from card_envs.agents import AgentLike

_MOST_DECISIONS = 2**26  # in one rollout; at some hundreds of bytes each, tens of gigabytes
_MOST_DEALS = 1000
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
    `hands` and `state` add those arrays to it and to the rollout.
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
    ) -> None:
        if not isinstance(tables, Tables) or not tables.autoreset:
            raise ValueError(f"A Collector needs Tables with autoreset=True, not {shown(tables)}.")
        self._tables = tables
        self._gamma = real_number("gamma", gamma, 0, 1)
        self._lambda = real_number("gae_lambda", gae_lambda, 0, 1)
        self._context, self._request = (
            flag("context", context),
            Request.checked(events, hands, state),
        )
        if hands:
            require_cards(tables.definition)
        self._others = None
        if flag("skip_forced", skip_forced) or opponents is not None:
            self._others = Others(tables, opponents, bool(skip_forced))
        self._trajectories = Trajectories()  # kept here, so that an error in the policy loses none
        self._extras: Shapes | None = None
        self._asked = np.zeros((len(tables), tables.players), np.bool_)
        self._begin(np.ones(len(tables), np.bool_))

    def collect(self, policy: Policy, steps: SupportsIndex) -> Rollout:
        """Make `steps` decisions at each table. Over all calls, each is returned exactly once."""
        count = whole_number("steps", steps, 1, _MOST_DECISIONS // len(self._tables))
        self._let_others_play()
        for _ in range(count):
            self._step(policy)
            self._let_others_play()
        columns = self._trajectories.take(self._gamma, self._lambda)
        rollout = Rollout(**{each.name: columns.pop(each.name) for each in fields(Rollout)})
        if self._extras:
            vars(rollout)["extras"] = {name: columns.pop(_EXTRA + name) for name in self._extras}
        vars(rollout).update(columns)
        return rollout

    def _begin(self, where: Flags) -> None:
        self._asked[where] = False
        if self._others and where.any():
            self._others.seat(where)

    def _let_others_play(self) -> None:
        if self._others is None:
            return
        batch, tables = self._others.batch, self._tables
        for _ in range(_MOST_DEALS):
            self._others.play()
            over, won = batch.over(), batch.states["winners"] != 0
            if not over.any():
                tables.refresh(~over)
                return
            self._trajectories.end(batch.returns().astype(np.float32), won, over & ~won)
            tables.reset(where=over)
            self._begin(over)
        raise ValueError(
            f"In {_MOST_DEALS} deals the policy never had a decision to make. Raise max_steps."
        )

    def _step(self, policy: Policy) -> None:
        tables, count = self._tables, len(self._tables)
        movers = np.arange(count), tables.seats.copy()
        told: Columns = {"tables": movers[0], "seats": movers[1]}
        told |= self._request.arrays(tables.games, movers[1])
        context = []
        if self._context:
            told["starts"] = ~self._asked[movers]
            context.append(_as_context({name: array.copy() for name, array in told.items()}))
        answer = policy(tables.observations.copy(), tables.masks != 0, *context)
        outputs, extras = checked_answer(answer, count, self._extras)
        seen: Columns = {"observations": tables.observations.copy(), "masks": tables.masks != 0}
        tables.step(outputs["actions"])
        self._extras, self._asked[movers] = shapes_of(extras), True
        decisions = seen | outputs | told | {_EXTRA + name: each for name, each in extras.items()}
        ended = tables.terminated.copy(), tables.truncated.copy()
        self._trajectories.add(decisions, tables.rewards.copy(), *ended)
        self._begin(ended[0] | ended[1])


def _as_context(arrays: Columns) -> Context:
    context = Context(arrays["tables"], arrays["seats"], arrays["starts"])
    vars(context).update(arrays)
    return context
