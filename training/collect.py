"""Games on distinct deals, written to a file."""

import os
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any, SupportsIndex

import numpy as np

from card_envs.agents import AgentLike
from card_envs.core import streams
from card_envs.core.chance import mix
from card_envs.engine.checks import checked_seed, whole_number
from card_envs.engine.registry import GameRef
from card_envs.records.parquet import parquet_rows
from card_envs.records.recording import json_lines, new_file
from card_envs.system.files import user_path
from card_envs.text.plain import printable
from card_envs.training.evaluation.matches import MAX_GAMES, Match, Stopped, against_field, entrants
from card_envs.training.evaluation.playing import play_batches
from card_envs.training.parallel.workers import Workers

__all__ = ["Collection", "collect"]


@dataclass(frozen=True)
class Collection:
    """What `collect` wrote."""

    file: str
    """The file that was written."""
    games: int
    """How many games it holds."""
    decisions: int
    """How many decisions they have in all."""
    seed: int
    """The seed of the deals and of the agents' choices."""

    def __str__(self) -> str:
        return printable(f"Wrote {self.games:,} games, {self.decisions:,} decisions: {self.file}")


def collect(
    game: str,
    agent: AgentLike,
    out: str | os.PathLike[str],
    games: SupportsIndex = 1000,
    seed: SupportsIndex | None = 0,
    *,
    opponent: AgentLike | Sequence[AgentLike] | None = None,
    workers: SupportsIndex | None = None,
    ray: bool | str = False,
    **rules: Any,
) -> Collection:
    """Play each of `games` deals once, and write them to the new file `out`.

    It holds records, or a row for each decision if its name ends in `.parquet`. `agent` plays every
    seat, or among `opponent` moves one seat on with each game. If it is stopped or an agent fails,
    the file has the games so far. Its deals are not those that `evaluate` plays.
    """
    ref, pool, target = GameRef(game), Workers(workers, ray), user_path(out)
    settled, deals = ref.game.rules(rules), whole_number("games", games, 1, MAX_GAMES)
    if opponent is None:
        named, lineups = [agent], np.zeros((1, settled["players"]), np.int64)
    else:
        named, lineups = against_field([agent], opponent, settled["players"])
    agents, number = entrants(named, game, pool), checked_seed(seed)
    match = Match(
        ref, settled, agents, lineups[:, None], mix(number, streams.TRAINING), recorded=True
    )
    writer = parquet_rows(ref.game, settled) if target.suffix.lower() == ".parquet" else json_lines
    result = Collection(str(target), 0, 0, number)
    with (
        new_file(target, writer) as keep,
        closing(play_batches(match, deals, pool)) as batches,
    ):
        for batch in batches:
            keep(batch.records)
            decisions = result.decisions + sum(len(record.actions) for record in batch.records)
            result = replace(result, games=result.games + len(batch.records), decisions=decisions)
            if failure := batch.failure:
                raise Stopped(failure, result if result.games else None) from failure.__cause__
    return result


if __name__ == "__main__":
    from card_envs.training.cli import run_script

    run_script("collect")
