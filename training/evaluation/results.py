"""One agent's result among copies of another."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

import card_envs
from card_envs.engine.decisions import Agent, name_of
from card_envs.engine.registry import find_game
from card_envs.text.plain import printable
from card_envs.training.evaluation.intervals import duplicate_gain, rate_interval
from card_envs.training.evaluation.matches import Match, Played, summed


@dataclass(frozen=True)
class SeatResult:
    """How the agent at one place round the table did."""

    agent: str
    """Its name."""
    win_rate: float
    """Its share of the wins."""
    interval: tuple[float, float]
    """The 95% interval of the win rate."""

    def __str__(self) -> str:
        low, high = self.interval
        return printable(f"{self.agent} wins {self.win_rate:.1%} ({low:.1%} to {high:.1%})")


@dataclass(frozen=True)
class OrderResult:
    """How the agent did with its opponents in one order."""

    opponents: tuple[str, ...]
    """Their names, from the agent's left."""
    win_rate: float
    """The agent's share of the wins."""
    interval: tuple[float, float]
    """The 95% interval of the win rate."""

    def __str__(self) -> str:
        low, high = self.interval
        names = ", ".join(self.opponents)
        return printable(f"among {names}: {self.win_rate:.1%} ({low:.1%} to {high:.1%})")


@dataclass(frozen=True)
class Evaluation:
    """How one copy of an agent did among copies of an opponent, and under what conditions."""

    win_rate: float
    """The agent's share of the wins. A shared win counts in part, and a truncated game as 0."""
    interval: tuple[float, float]
    """The 95% interval of the win rate. A deal's rotations are one sample."""
    mean_return: float
    """The agent's mean return."""
    truncated_rate: float
    """The share of games that reached `max_steps`."""
    games: int
    """How many games were played."""
    fair_share: float
    """The win rate of an agent as good as its opponents, if no game is truncated."""
    mean_steps: float
    """The mean number of decisions in a game."""
    agent: str
    """The agent's name."""
    opponent: str
    """The opponent's name, or at a mixed table each one's from the agent's left."""
    game: str
    """The game's id."""
    rules: dict[str, Any]
    """Every option's value."""
    seed: int
    """The seed of the deals and of the agents' luck."""
    card_envs_version: str
    """The release that made this result."""
    median_steps: float = 0.0
    """The median number of decisions in a game."""
    seat_win_rates: tuple[float, ...] = ()
    """The agent's win rate from each seat."""
    duplicate_gain: float | None = None
    """How many times as many games independent deals would need. None if no deal differed."""
    agent_counts: dict[str, int] = field(default_factory=dict)
    """What the agent counted meanwhile in its own dict `counts`, if it has one."""
    opponent_counts: dict[str, int] = field(default_factory=dict)
    """As `agent_counts`, for the opponents together."""
    statistics: dict[str, float] = field(default_factory=dict)
    """If asked for: the game's statistics of play, as the agent's mean in a game."""
    opponent_statistics: dict[str, float] = field(default_factory=dict)
    """As `statistics`, for one opposing seat on average."""
    others: tuple[SeatResult, ...] = ()
    """The result of each other seat's agent, from the agent's left."""
    orders: tuple[OrderResult, ...] = ()
    """With `every_order`, in place of `others`: the result in each order of the opponents."""

    @property
    def unusable_rate(self) -> float | None:
        """The share of the agent's replies that named no move. None if it is no language model."""
        return unusable_rate(self.agent_counts)

    def __str__(self) -> str:
        low, high = self.interval
        counted = "".join(
            f"; {side}: {in_words(counts)}"
            for side, counts in (("agent", self.agent_counts), ("opponent", self.opponent_counts))
            if counts
        )
        played = "".join(
            f"\n  {printable(name.replace('_', ' '))}: {mean:.2f} a game, "
            f"and {self.opponent_statistics[name]:.2f} for each opponent"
            for name, mean in self.statistics.items()
        )
        result = printable(
            f"{self.agent} against {self.opponent}, {self.game}, "
            f"{self.rules['players']} players{listed(changed_rules(self))}: "
            f"wins {self.win_rate:.1%} (95% interval {low:.1%} to {high:.1%}; "
            f"fair share {self.fair_share:.1%}), mean return {self.mean_return:+.3f}, "
            f"truncated {self.truncated_rate:.1%}, {self.games:,} games{counted}"
        )
        mixed = self.others if len({each.agent for each in self.others}) > 1 else ()
        seats = "".join(f"\n  {at} to its left: {each}" for at, each in enumerate(mixed, 1))
        if rates := [each.win_rate for each in self.orders]:
            seats = f"\n  over {len(rates)} orders, from {min(rates):.1%} to {max(rates):.1%}"
            seats += "".join(f"\n  {each}" for each in self.orders)
        return result + seats + played


def unusable_rate(counts: Mapping[str, int]) -> float | None:
    """The share of unusable replies in a language model's counts, or None without replies."""
    return counts.get("unusable_replies", 0) / counts["replies"] if counts.get("replies") else None


def in_words(counts: Mapping[str, int]) -> str:
    """An agent's counts as text, with the rate of its unusable replies."""
    rate = unusable_rate(counts)
    notes = {} if rate is None else {"unusable_replies": f" ({rate:.1%})"}
    return ", ".join(f"{k.replace('_', ' ')} {n:,}{notes.get(k, '')}" for k, n in counts.items())


def changed_rules(result: Evaluation) -> dict[str, Any]:
    """The options that differ from the game's defaults at that table size."""
    defaults = find_game(result.game).rules({"players": result.rules["players"]})
    return {name: value for name, value in result.rules.items() if value != defaults.get(name)}


def distinct_labels(names: Sequence[str]) -> list[str]:
    """The names, with its place in the list after each one that is there more than once."""
    return [f"{name} #{at}" if names.count(name) > 1 else name for at, name in enumerate(names, 1)]


def listed(rules: dict[str, Any]) -> str:
    """Options as text that follows a table's description: `, joker=true, routes=1`."""
    return "".join(
        f", {name}={json.dumps(value, ensure_ascii=False)}" for name, value in rules.items()
    )


def summary(
    match: Match, played: Played, agent: int = 0, opponent: int | Sequence[int] = 1
) -> Evaluation:
    """The result of games in which lineup i had the match's agent of that index in seat i.

    `opponent` is the index of the agent in the other seats, or of the one in each.
    """
    others = [opponent] if isinstance(opponent, int) else list(opponent)
    distinct = list(dict.fromkeys(others))
    names = [name_of(match.agents[each]) for each in (others if distinct[1:] else distinct)]
    players = match.rules["players"]
    shares, finished = played.shares(np.arange(players)), played.winners != 0
    mean_return = float(players * shares.mean() - finished.mean()) / (players - 1)
    own, theirs = _statistics(match, played)
    return Evaluation(
        win_rate=float(shares.mean()),
        interval=rate_interval(shares.mean(axis=1)),
        mean_return=round(mean_return, 12) + 0.0,  # adding turns -0.0 into 0.0
        truncated_rate=float((~finished).mean()),
        games=shares.size,
        fair_share=1 / players,
        mean_steps=float(played.steps.mean()),
        agent=name_of(match.agents[agent]),
        opponent=", ".join(names),
        game=match.ref.game.id,
        rules=match.rules,
        seed=match.seed,
        card_envs_version=card_envs.__version__,
        median_steps=float(np.median(played.steps)),
        seat_win_rates=tuple(shares.mean(axis=0).tolist()),
        duplicate_gain=duplicate_gain(shares),
        agent_counts=played.counts[agent] if played.counts else {},
        opponent_counts=summed([played.counts[each] for each in distinct]) if played.counts else {},
        statistics=own,
        opponent_statistics=theirs,
        others=tuple(
            _seat_result(match.agents[each], played, places)
            for places, each in enumerate((others * players)[: players - 1], 1)
        ),
    )


def _seat_result(agent: Agent, played: Played, places: int) -> SeatResult:
    """The result of the seat so many places to the left of the one that was tested."""
    shares = played.shares(np.roll(np.arange(played.winners.shape[1]), -places))
    return SeatResult(name_of(agent), float(shares.mean()), rate_interval(shares.mean(axis=1)))


def _statistics(match: Match, played: Played) -> tuple[dict[str, float], dict[str, float]]:
    """The means of the agent, and of an opposing seat."""
    if played.statistics is None:
        return {}, {}
    names, games = match.ref.game.statistics, played.winners.size
    own = np.trace(played.statistics)
    theirs = (played.statistics.sum(axis=(0, 1)) - own) / (match.rules["players"] - 1)
    return (
        dict(zip(names, (own / games).tolist(), strict=True)),
        dict(zip(names, (theirs / games).tolist(), strict=True)),
    )
