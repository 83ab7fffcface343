"""Which of two agents does better against the same field."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, SupportsIndex

import numpy as np

from card_envs.agents import AgentLike
from card_envs.engine.checks import checked_seed
from card_envs.engine.decisions import name_of
from card_envs.engine.registry import GameRef
from card_envs.text.plain import printable
from card_envs.training.evaluation.intervals import difference_interval
from card_envs.training.evaluation.matches import (
    Match,
    Played,
    Stopped,
    against_field,
    entrants,
    whole_deals,
)
from card_envs.training.evaluation.playing import play_all
from card_envs.training.evaluation.results import Evaluation, distinct_labels, summary
from card_envs.training.parallel.workers import Workers

__all__ = ["Comparison", "compare"]


@dataclass(frozen=True)
class Comparison:
    """Two agents' evaluations on the same deals, and the difference between them."""

    difference: float
    """The first agent's win rate less the second's."""
    interval: tuple[float, float]
    """The 95% interval of the difference, paired by deal."""
    first: Evaluation
    """The first agent's evaluation."""
    second: Evaluation
    """The second agent's, on the same deals."""

    def __str__(self) -> str:
        low, high = (100 * end for end in self.interval)
        better = self.first.agent if low > 0 else self.second.agent
        verdict = f"{better} does better" if low > 0 or high < 0 else "too close to tell"
        last = (
            f"Difference: {100 * self.difference:+.1f} points "
            f"(95% interval {low:+.1f} to {high:+.1f}): {verdict}."
        )
        return f"{self.first}\n{self.second}\n{printable(last)}"


def compare(
    game: str,
    first: AgentLike,
    second: AgentLike,
    opponent: AgentLike | Sequence[AgentLike] = "heuristic",
    games: SupportsIndex = 10_000,
    seed: SupportsIndex | None = 0,
    *,
    workers: SupportsIndex | None = None,
    ray: bool | str = False,
    **rules: Any,
) -> Comparison:
    """Evaluate two agents on the same deals, from the same seats, among copies of `opponent`.

    `opponent` may be a list, as in `evaluate`.
    Each plays `games` games. If an agent fails, `Stopped` has the result so far.
    """
    ref, pool = GameRef(game), Workers(workers, ray)
    settled = ref.game.rules(rules)
    deals = whole_deals(games, settled["players"])
    named, lineups = against_field([first, second], opponent, settled["players"])
    agents = entrants(named, game, pool)
    match = Match(ref, settled, agents, lineups, checked_seed(seed))
    played, failure = play_all(match, deals, pool)
    if failure:
        raise Stopped(failure, _paired(match, played) if played else None) from failure.__cause__
    return _paired(match, played)


def _paired(match: Match, played: Played) -> Comparison:
    halves = zip(np.hsplit(played.winners, 2), np.hsplit(played.steps, 2), strict=True)
    first, second = (Played(winners, steps, played.counts) for winners, steps in halves)
    seats, field = np.arange(match.rules["players"]), match.lineups[0, 1:].tolist()
    differences = (first.shares(seats) - second.shares(seats)).mean(axis=1)
    names = distinct_labels([name_of(agent) for agent in match.agents[:2]])
    return Comparison(
        float(differences.mean()),
        difference_interval(differences),
        replace(summary(match, first, 0, field), agent=names[0]),
        replace(summary(match, second, 1, field), agent=names[1]),
    )


if __name__ == "__main__":
    from card_envs.training.cli import run_script

    run_script("compare")
