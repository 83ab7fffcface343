"""How well one agent does among copies of another."""

import os
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any, SupportsIndex

from card_envs.agents import AgentLike
from card_envs.engine.checks import checked_seed, flag
from card_envs.engine.registry import GameRef
from card_envs.records.recording import json_lines, new_file
from card_envs.training.evaluation.matches import (
    Match,
    Stopped,
    against_field,
    entrants,
    whole_deals,
)
from card_envs.training.evaluation.orders import in_every_order, summary_over_orders
from card_envs.training.evaluation.playing import play_all
from card_envs.training.evaluation.results import Evaluation, OrderResult, SeatResult, summary
from card_envs.training.parallel.workers import Workers

__all__ = ["Evaluation", "OrderResult", "SeatResult", "Stopped", "evaluate"]


def evaluate(
    game: str,
    agent: AgentLike,
    opponent: AgentLike | Sequence[AgentLike] = "random",
    games: SupportsIndex = 10_000,
    seed: SupportsIndex | None = 0,
    *,
    record: str | os.PathLike[str] | None = None,
    statistics: bool = False,
    every_order: bool = False,
    workers: SupportsIndex | None = None,
    ray: bool | str = False,
    **rules: Any,
) -> Evaluation:
    """Seat one copy of `agent` among copies of `opponent`, and play each deal from every seat.

    `opponent` may be a list, with an agent for each seat to the left of `agent`.
    `every_order` plays each deal with the list in each of its orders, and gives their mean.
    `statistics` also counts the game's statistics of play.
    `games` is rounded up to whole deals. `rules` are the game's options, such as `players=2`.
    `record` names a new file for the games. If an agent fails, `Stopped` has the result so far.
    """
    ref, pool = GameRef(game), Workers(workers, ray)
    settled = ref.game.rules(rules)
    if flag("statistics", statistics) and not ref.game.statistics:
        raise ValueError(f"{ref.game.id} names no statistics of play.")
    named, lineups = against_field([agent], opponent, settled["players"])
    field = lineups[0, 1:].tolist()
    lineups = in_every_order(lineups) if flag("every_order", every_order) else lineups
    deals, agents = whole_deals(games, len(lineups)), entrants(named, game, pool)
    match = Match(ref, settled, agents, lineups, checked_seed(seed), record is not None, statistics)
    with nullcontext() if record is None else new_file(record, json_lines) as keep:
        played, failure = play_all(match, deals, pool, keep)

    def result() -> Evaluation:
        return (
            summary_over_orders(match, played) if every_order else summary(match, played, 0, field)
        )

    if failure:
        raise Stopped(failure, result() if played else None) from failure.__cause__
    return result()


if __name__ == "__main__":
    from card_envs.training.cli import run_script

    run_script("evaluate")
