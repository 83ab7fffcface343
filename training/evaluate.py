"""How well one agent does among copies of another."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, SupportsIndex

import numpy as np

import card_envs
from card_envs.agents import AgentLike
from card_envs.engine.checks import checked_seed
from card_envs.engine.decisions import name_of
from card_envs.engine.registry import GameRef
from card_envs.engine.text import printable
from card_envs.training.intervals import duplicate_gain, rate_interval
from card_envs.training.jobs import Workers
from card_envs.training.matches import (
    Match,
    Played,
    Stopped,
    entrants,
    one_against_rest,
    whole_deals,
)

__all__ = ["Evaluation", "Stopped", "evaluate"]


@dataclass(frozen=True)
class Evaluation:
    win_rate: float
    """A shared win counts as its share, and a truncated game as 0."""
    interval: tuple[float, float]
    """The 95% interval of the win rate. A deal's rotations are one sample."""
    mean_return: float
    truncated_rate: float
    games: int
    fair_share: float
    """The win rate of an agent as good as its opponents, if no game is truncated."""
    mean_steps: float
    agent: str
    opponent: str
    game: str
    rules: dict[str, Any]
    seed: int
    card_envs_version: str
    median_steps: float = 0.0
    seat_win_rates: tuple[float, ...] = ()
    """The agent's win rate from each seat."""
    duplicate_gain: float | None = None
    """How many times as many games independent deals would need. None if no deal differed."""
    agent_counts: dict[str, int] = field(default_factory=dict)
    """What the agent counted meanwhile in its own dict `counts`, if it has one."""
    opponent_counts: dict[str, int] = field(default_factory=dict)

    def __str__(self) -> str:
        low, high = self.interval
        counted = "".join(
            f"; {side}: " + ", ".join(f"{k.replace('_', ' ')} {n:,}" for k, n in counts.items())
            for side, counts in (("agent", self.agent_counts), ("opponent", self.opponent_counts))
            if counts
        )
        return printable(
            f"{self.agent} against {self.opponent}, {self.game}, {self.rules['players']} players: "
            f"wins {self.win_rate:.1%} (95% interval {low:.1%} to {high:.1%}; "
            f"fair share {self.fair_share:.1%}), mean return {self.mean_return:+.3f}, "
            f"truncated {self.truncated_rate:.1%}, {self.games:,} games{counted}"
        )


def evaluate(
    game: str,
    agent: AgentLike,
    opponent: AgentLike = "random",
    games: SupportsIndex = 10_000,
    seed: SupportsIndex | None = 0,
    *,
    record: str | os.PathLike[str] | None = None,
    workers: SupportsIndex | None = None,
    ray: bool | str = False,
    **rules: Any,
) -> Evaluation:
    """Seat one copy of `agent` among copies of `opponent`, and play each deal from every seat.

    `games` is rounded up to whole deals. `rules` are the game's options, such as `players=2`.
    `record` names a new file for the games. If an agent fails, `Stopped` has the result so far.
    """
    ref, pool = GameRef(game), Workers(workers, ray)
    settled = ref.game.rules(rules)
    deals, lineups = whole_deals(games, settled["players"]), one_against_rest(settled["players"])
    agents = entrants([agent, opponent], game, pool)
    match = Match(ref, settled, agents, lineups, checked_seed(seed), recorded=record is not None)
    with _recording(record) as keep:
        played, failure = match.play_all(deals, pool, keep)
    if failure:
        raise Stopped(failure, summary(match, played) if played else None) from failure.__cause__
    return summary(match, played)


def summary(match: Match, played: Played, agent: int = 0, opponent: int = 1) -> Evaluation:
    """The result of games in which lineup i had the match's agent of that index in seat i."""
    players = match.rules["players"]
    shares, finished = played.shares(np.arange(players)), played.winners != 0
    return Evaluation(
        win_rate=float(shares.mean()),
        interval=rate_interval(shares.mean(axis=1)),
        mean_return=round(float(players * shares.mean() - finished.mean()) / (players - 1), 12) + 0,
        truncated_rate=float((~finished).mean()),
        games=shares.size,
        fair_share=1 / players,
        mean_steps=float(played.steps.mean()),
        agent=name_of(match.agents[agent]),
        opponent=name_of(match.agents[opponent]),
        game=match.ref.game.id,
        rules=match.rules,
        seed=match.seed,
        card_envs_version=card_envs.__version__,
        median_steps=float(np.median(played.steps)),
        seat_win_rates=tuple(shares.mean(axis=0).tolist()),
        duplicate_gain=duplicate_gain(shares),
        agent_counts=played.counts[agent] if played.counts else {},
        opponent_counts=played.counts[opponent] if played.counts else {},
    )


@contextmanager
def _recording(path: str | os.PathLike[str] | None) -> Iterator[Callable[[list[str]], None] | None]:
    """A way to add lines to a new file. They reach it at once, so that a crash loses none."""
    if path is None:
        yield None
        return
    target = Path(path).expanduser()
    if target.is_file() and target.stat().st_size:
        raise ValueError(f"{target} already exists. Record to another file, or remove that one.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("w", encoding="utf-8", newline="\n") as file:

        def keep(lines: list[str]) -> None:
            file.writelines(lines)
            file.flush()

        yield keep


if __name__ == "__main__":
    from card_envs.training.cli import run_script

    run_script("evaluate")
