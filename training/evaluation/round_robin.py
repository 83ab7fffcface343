"""The matches of a tournament, and how they make its matrix and rankings."""

from dataclasses import replace
from itertools import combinations, permutations

import numpy as np

import card_envs
from card_envs.engine.decisions import Agent, name_of
from card_envs.engine.options import Rules
from card_envs.engine.registry import GameRef
from card_envs.training.evaluation.matches import Match, Played, one_against_rest
from card_envs.training.evaluation.nash import edges_by_block, rank
from card_envs.training.evaluation.ratings import Rating, mixed_lineups, rate, wins_by_block
from card_envs.training.evaluation.results import Evaluation, distinct_labels, summary
from card_envs.training.evaluation.series import Series
from card_envs.training.evaluation.standings import RESULT_FILES, Tournament


class RoundRobin(Series[Tournament]):
    """A match for each cell of the matrix, and then one at mixed tables.

    With two seats, one match fills a cell and its mirror, and its tables are the mixed ones.
    """

    files = RESULT_FILES

    def __init__(
        self, ref: GameRef, rules: Rules, agents: list[Agent], deals: int, seed: int
    ) -> None:
        self.ref, self.rules, self.agents, self.seed = ref, rules, agents, seed
        self.players, count = rules["players"], len(agents)
        self.names = distinct_labels([name_of(agent) for agent in agents])
        self.about = {
            "game": ref.game.id,
            "rules": rules,
            "games": deals * self.players,
            "seed": seed,
        }
        self.pairs = list((combinations if self.players == 2 else permutations)(range(count), 2))
        lineups = one_against_rest(self.players)
        self.matches = [
            Match(ref, rules, [agents[i], agents[j]], lineups, seed) for i, j in self.pairs
        ]
        self.deals = [deals] * len(self.pairs)
        if self.players > 2:
            mixed = mixed_lineups(count, self.players, seed)
            self.matches.append(Match(ref, rules, agents, mixed, seed))
            self.deals.append(deals * -(-count // self.players))

    def result(self, played: dict[int, Played]) -> Tournament:
        """The matrix and both rankings."""
        cells = {pair: played[number] for number, pair in enumerate(self.pairs)}
        edges = edges_by_block(cells, len(self.names))
        nash, cycles = rank(self.names, edges, self.deals[0], self.seed)
        ranked = self._standings(played, self._ratings(played))
        return replace(ranked, nash_averages=nash, cycles=cycles)

    def so_far(self, played: dict[int, Played]) -> Tournament | None:
        """The cells that have begun, without rankings."""
        return self._standings(played, []) if played else None

    def _standings(self, played: dict[int, Played], ratings: list[Rating]) -> Tournament:
        games = sum(each.winners.size for each in played.values())
        truncated = sum(int((each.winners == 0).sum()) for each in played.values())
        return Tournament(
            agents=self.names,
            matrix=self._matrix(played),
            ratings=ratings,
            truncated_rate=truncated / games,
            games=games,
            game=self.ref.game.id,
            rules=self.rules,
            seed=self.seed,
            card_envs_version=card_envs.__version__,
        )

    def _matrix(self, played: dict[int, Played]) -> list[list[Evaluation | None]]:
        matrix: list[list[Evaluation | None]] = [[None] * len(self.names) for _ in self.names]
        for number, (i, j) in enumerate(self.pairs):
            if games := played.get(number):
                match, (one, other) = self.matches[number], (self.names[i], self.names[j])
                matrix[i][j] = replace(summary(match, games), agent=one, opponent=other)
                if self.players == 2:
                    mirror = Played(games.winners[:, ::-1], games.steps, games.counts)
                    matrix[j][i] = replace(summary(match, mirror, 1, 0), agent=other, opponent=one)
        return matrix

    def _ratings(self, played: dict[int, Played]) -> list[Rating]:
        count = len(self.names)
        tables = enumerate(self.pairs) if self.players == 2 else [(len(self.pairs), range(count))]
        wins = sum(
            wins_by_block(
                np.array(entered)[self.matches[number].seatings(range(len(played[number])))],
                played[number],
                count,
            )
            for number, entered in tables
        )
        return rate(self.names, np.asarray(wins), self.seed)
