"""A round robin on common deals."""

import os
from collections.abc import Sequence
from contextlib import closing, nullcontext
from dataclasses import replace
from itertools import combinations, permutations
from typing import Any, SupportsIndex

import numpy as np

import card_envs
from card_envs.agents import Agent, AgentLike
from card_envs.engine.checks import checked_seed
from card_envs.engine.decisions import name_of
from card_envs.engine.registry import GameRef, find_game
from card_envs.system.extras import require_extra
from card_envs.system.files import claim_folder, discard, side_file, user_path, write_atomically
from card_envs.training.evaluation.identity import as_it_began, fingerprint, identity
from card_envs.training.evaluation.journal import Journal, Key, stored_header
from card_envs.training.evaluation.matches import (
    Match,
    Played,
    Stopped,
    entrants,
    one_against_rest,
    whole_deals,
)
from card_envs.training.evaluation.ratings import Rating, mixed_lineups, rate, wins_by_block
from card_envs.training.evaluation.results import Evaluation, summary
from card_envs.training.evaluation.standings import RESULT_FILES, Tournament
from card_envs.training.parallel.workers import Workers

__all__ = ["Rating", "Tournament", "tournament"]

MAX_AGENTS = 32


def tournament(
    game: str,
    agents: Sequence[AgentLike],
    games: SupportsIndex = 2_000,
    seed: SupportsIndex | None = 0,
    *,
    out: str | os.PathLike[str] | None = None,
    resume: bool = False,
    overwrite: bool = False,
    workers: SupportsIndex | None = None,
    ray: bool | str = False,
    **rules: Any,
) -> Tournament:
    """Evaluate each agent against each other for `games` games, and rate them at mixed tables.

    The folder `out` gets the progress, from which `resume` carries on, and then the results.
    If an agent fails, `Stopped` has the matrix so far.
    """
    if not isinstance(agents, list | tuple) or not 2 <= len(agents) <= MAX_AGENTS:
        raise ValueError(f"A tournament takes a list of 2 to {MAX_AGENTS} agents.")
    require_extra("tournament", "A tournament", "choix", *(["matplotlib"] if out else []))
    if resume and overwrite:
        raise ValueError("A tournament is either resumed or overwritten. Ask for one of them.")
    folder = None if out is None else user_path(out)
    if resume:
        game, agents = _versions_of(stored_header(folder, "tournament"), game, agents)
    ref, pool = GameRef(game), Workers(workers, ray)
    settled = ref.game.rules(rules)
    deals, field = whole_deals(games, settled["players"]), entrants(agents, game, pool)
    robin = _RoundRobin(ref, settled, field, deals, checked_seed(seed))
    with claim_folder(folder) if folder else nullcontext():
        journal = Journal("tournament", folder, robin.about(), robin.matches, resume, overwrite)
        files = {folder / name: form for name, form in RESULT_FILES.items()} if folder else {}
        for file in files if overwrite else ():
            with side_file(file):
                discard(file)
        result = robin.play(journal, pool)
        for file, form in files.items():
            with side_file(file):  # resuming makes it again
                write_atomically(file, form(result))
    return result


def _versions_of(
    header: dict[str, Any], game: str, agents: Sequence[AgentLike]
) -> tuple[str, Sequence[AgentLike]]:
    """A name without a version means the latest, but on resuming the one that it meant then."""
    name, names = find_game(game).name, header.get("agents")
    if game.strip().lower() == name and str(header.get("game")).startswith(f"{name}-v"):
        game = header["game"]
    if isinstance(names, list) and len(names) == len(agents):
        agents = [as_it_began(*each, game) for each in zip(agents, names, strict=True)]
    return game, agents


class _RoundRobin:
    """A match for each cell of the matrix, and then one at mixed tables.

    With two seats, one match fills a cell and its mirror, and its tables are the mixed ones.
    """

    def __init__(
        self, ref: GameRef, rules: dict[str, Any], agents: list[Agent], deals: int, seed: int
    ) -> None:
        self.ref, self.rules, self.agents, self.deals, self.seed = ref, rules, agents, deals, seed
        self.players, count = rules["players"], len(agents)
        self.pairs = list((combinations if self.players == 2 else permutations)(range(count), 2))
        lineups = one_against_rest(self.players)
        self.matches = [
            Match(ref, rules, [agents[i], agents[j]], lineups, seed) for i, j in self.pairs
        ]
        sizes = [deals] * len(self.pairs)
        if self.players > 2:
            mixed = mixed_lineups(count, self.players, seed)
            self.matches.append(Match(ref, rules, agents, mixed, seed))
            sizes.append(deals * -(-count // self.players))
        self.keys = [
            (number, batch.start, batch.stop)
            for number, (match, size) in enumerate(zip(self.matches, sizes, strict=True))
            for batch in match.batches(size)
        ]
        names = [name_of(agent) for agent in agents]
        self.names = [
            f"{name} #{place}" if names.count(name) > 1 else name
            for place, name in enumerate(names, 1)
        ]

    def about(self) -> dict[str, Any]:
        return {
            "game": self.ref.game.id,
            "rules": self.rules,
            "agents": [identity(agent) for agent in self.agents],
            "fingerprints": [fingerprint(agent) for agent in self.agents],
            "games": self.deals * self.players,
            "seed": self.seed,
        }

    def play(self, journal: Journal, pool: Workers) -> Tournament:
        with closing(journal.play_missing(self.keys, pool)) as batches:
            for key, batch in batches:
                if failure := batch.failure:
                    so_far = self.result(journal.batches | {key: batch.played}, rated=False)
                    raise Stopped(failure, so_far if so_far.games else None) from failure.__cause__
        return self.result(journal.batches, rated=True)

    def result(self, batches: dict[Key, Played], rated: bool) -> Tournament:
        parts: dict[int, list[Played]] = {}
        for key in self.keys:
            if batches.get(key):
                parts.setdefault(key[0], []).append(batches[key])
        played = {number: Played.joined(each) for number, each in parts.items()}
        games = sum(each.winners.size for each in played.values())
        truncated = sum(int((each.winners == 0).sum()) for each in played.values())
        return Tournament(
            agents=self.names,
            matrix=self._matrix(played),
            ratings=self._ratings(played) if rated else [],
            truncated_rate=truncated / max(games, 1),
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


if __name__ == "__main__":
    from card_envs.training.cli import run_script

    run_script("tournament")
