"""How well one agent does among copies of another."""

from dataclasses import dataclass
from typing import Any, SupportsIndex

import numpy as np

import card_envs
from card_envs.agents import AgentLike, load_agent
from card_envs.engine.checks import checked_seed, whole_number
from card_envs.engine.decisions import name_of
from card_envs.engine.registry import GameRef
from card_envs.engine.text import printable
from card_envs.training.intervals import rate_interval
from card_envs.training.matches import MAX_GAMES, Match, one_against_rest

__all__ = ["Evaluation", "evaluate"]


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

    def __str__(self) -> str:
        low, high = self.interval
        return printable(
            f"{self.agent} against {self.opponent}, {self.game}, {self.rules['players']} players: "
            f"wins {self.win_rate:.1%} (95% interval {low:.1%} to {high:.1%}; "
            f"fair share {self.fair_share:.1%}), mean return {self.mean_return:+.3f}, "
            f"truncated {self.truncated_rate:.1%}, {self.games:,} games"
        )


def evaluate(
    game: str,
    agent: AgentLike,
    opponent: AgentLike = "random",
    games: SupportsIndex = 10_000,
    seed: SupportsIndex | None = 0,
    **rules: Any,
) -> Evaluation:
    """Seat one copy of `agent` among copies of `opponent`, and play each deal from every seat.

    `games` is rounded up to whole deals. `rules` are the game's options, such as `players=2`.
    """
    ref = GameRef(game)
    settled = ref.game.rules(rules)
    players = settled["players"]
    deals = -(-whole_number("games", games, 1, MAX_GAMES) // players)
    agents = [load_agent(each, game) for each in (agent, opponent)]
    match = Match(ref, settled, agents, one_against_rest(players), checked_seed(seed))
    played = match.play_all(deals)
    shares, finished = played.shares(np.arange(players)), played.winners != 0
    return Evaluation(
        win_rate=float(shares.mean()),
        interval=rate_interval(shares.mean(axis=1)),
        mean_return=round(float(players * shares.mean() - finished.mean()) / (players - 1), 12) + 0,
        truncated_rate=float((~finished).mean()),
        games=shares.size,
        fair_share=1 / players,
        mean_steps=float(played.steps.mean()),
        agent=name_of(agents[0]),
        opponent=name_of(agents[1]),
        game=ref.game.id,
        rules=settled,
        seed=match.seed,
        card_envs_version=card_envs.__version__,
    )


if __name__ == "__main__":
    from card_envs.training.cli import run_script

    run_script("evaluate")
