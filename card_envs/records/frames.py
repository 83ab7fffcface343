"""The decisions of records as a data frame, with what an agent makes of each."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from card_envs.engine.decisions import Agent, name_of
from card_envs.records.record import Records
from card_envs.records.unrolling import Chunk, chunks
from card_envs.system.extras import require_extra

if TYPE_CHECKING:
    from pandas import DataFrame

    from card_envs.agents import AgentLike

Columns = dict[str, NDArray[Any]]

_NO_ROWS = {
    "record": np.int64,
    "step": np.int64,
    "seat": np.int64,
    "agent": object,
    "action": object,
    "choices": np.int64,
    "won": np.bool_,
    "result": np.float64,
    "truncated": np.bool_,
}


def to_frame(records: Records, agent: AgentLike | None = None) -> DataFrame:
    """A pandas frame with a row for each decision in some records, or in a file of them.

    Its columns are `record`, `step`, `seat`, `agent`, `action`, `choices`, `won`, `result` and
    `truncated`. An agent with `assess` adds its `probability` of the action, and its `value`. One
    with `action_values`, such as `expert`, adds its `best` action, and the move's `regret`: the
    return that it gave away against that one.
    """
    require_extra("data", "to_frame", "pandas")
    import pandas as pd

    from card_envs.agents import load_agent

    judge, parts = None, []
    for chunk in chunks(records):
        if agent is not None and judge is None:
            judge = _checked(load_agent(agent, chunk.game.id))
        if len(chunk):
            opinions = {} if judge is None else _opinions(chunk, judge)
            parts.append(pd.DataFrame(facts(chunk) | opinions))
    if not parts:
        return pd.DataFrame({name: np.empty(0, kind) for name, kind in _NO_ROWS.items()})
    return pd.concat(parts, ignore_index=True)


def facts(chunk: Chunk) -> Columns:
    """The columns that need no agent."""
    seats, results = range(chunk.rules["players"]), [each.result for each in chunk.records]
    agents = np.array([each.agents or [None for _ in seats] for each in chunk.records], object)
    won = np.array([[seat in result["winners"] for seat in seats] for result in results])
    return {
        "record": chunk.first + chunk.games,
        "step": chunk.steps,
        "seat": chunk.seats,
        "agent": chunk.of_mover(agents),
        "action": np.array(chunk.game.actions, object)[chunk.actions],
        "choices": np.count_nonzero(chunk.masks, axis=1),
        "won": chunk.of_mover(won),
        "result": chunk.returns.astype(np.float64),
        "truncated": np.array([result["truncated"] for result in results], bool)[chunk.games],
    }


def _checked(agent: Agent) -> Agent:
    if not hasattr(agent, "assess") and not hasattr(agent, "action_values"):
        raise ValueError(
            f"The agent {name_of(agent)!r} gives no probabilities or values. Name a network such "
            "as ppo, or an agent with a method assess(decisions)."
        )
    return agent


def _opinions(chunk: Chunk, agent: Any) -> Columns:
    from card_envs.agents.networks.agent import NetworkAgent, has_history

    shape, taken = chunk.masks.shape, (np.arange(len(chunk)), chunk.actions)
    probabilities, values = np.zeros(shape, np.float32), np.zeros(len(chunk), np.float32)
    worth = np.zeros(shape, np.float32)
    assesses, weighs = hasattr(agent, "assess"), hasattr(agent, "action_values")
    stateless = type(agent) is NetworkAgent and not has_history(agent)
    batches = chunk.all_at_once() if stateless else chunk.step_by_step()
    for rows, decisions in batches:
        if assesses:
            chances, expected = agent.assess(decisions)
            _put(probabilities, rows, chances, "probabilities from assess")
            _put(values, rows, expected, "values from assess")
        if weighs:
            _put(worth, rows, agent.action_values(decisions), "action_values")
    columns: Columns = {"probability": probabilities[taken], "value": values} if assesses else {}
    if weighs:
        legal = chunk.masks != 0
        best = np.where(legal, worth, -np.inf).argmax(axis=1)
        columns["best"] = np.array(chunk.game.actions, object)[best]
        columns["regret"] = np.where(legal[taken], worth[taken[0], best] - worth[taken], np.nan)
    return columns


def _put(column: NDArray[np.float32], rows: NDArray[np.int64], answer: Any, name: str) -> None:
    values, shape = np.asarray(answer), (len(rows), *column.shape[1:])
    if values.shape != shape:
        raise ValueError(f"The agent's {name} must have shape {shape}, not {values.shape}.")
    column[rows] = values
