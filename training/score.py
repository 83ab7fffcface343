"""One score for an agent, on a fixed suite of tables."""

import logging
import os
from collections.abc import Collection, Mapping
from contextlib import closing, nullcontext
from functools import cache
from typing import Any, SupportsIndex

import numpy as np

import card_envs
from card_envs.agents import Agent, AgentLike, load_agent
from card_envs.agents.expert.agent import ExpertAgent
from card_envs.agents.search.agent import SearchAgent
from card_envs.agents.text import TextAgent
from card_envs.core.chance import mix
from card_envs.engine.checks import checked_seed, choice
from card_envs.engine.decisions import AgentError, name_of
from card_envs.engine.registry import GameRef, find_game
from card_envs.system.files import claim_folder, discard, user_path
from card_envs.training.evaluation.identity import as_it_began, fingerprint, identity
from card_envs.training.evaluation.journal import Journal, stored_header
from card_envs.training.evaluation.matches import Match, Played, Stopped, against_field, entrants
from card_envs.training.parallel.workers import Workers
from card_envs.training.suite.protocol import GAMES, MAIN, SETUPS, SIZES, SUITE, TRACKS
from card_envs.training.suite.scores import SCORE_FILE, Cell, Estimate, Score

__all__ = ["Cell", "Estimate", "Score", "score"]

_DEALS = 105  # a random stream of the seed, which no training run uses
_log = logging.getLogger("card_envs.score")


def score(
    agent: AgentLike | Mapping[str, AgentLike],
    size: str | None = None,
    seed: SupportsIndex = 0,
    *,
    only: str | Collection[str] | None = None,
    tracks: str | Collection[str] = TRACKS,
    name: str | None = None,
    out: str | os.PathLike[str] | None = None,
    resume: bool = False,
    overwrite: bool = False,
    workers: SupportsIndex | None = None,
    ray: bool | str = False,
) -> Score:
    """Play the suite with one agent, or with a dict of one for each game. `only` picks games.

    In an agent's name, `{game}` stands for each game's: `"runs/{game}-seed-0"`.
    `size` is `full`, `quick`, `small` or `tiny`. Left out, it is `tiny` for a `TextAgent`, `small`
    for `search` and `expert`, and otherwise `full`. The main track is always among `tracks`.
    Publish `seed` 0, and tune on others. Results with one `name` count as runs of one method.
    The folder `out` gets the progress, from which `resume` carries on, and then `score.json`.
    If an agent fails, `Stopped` has the score of the games that were finished.
    """
    if resume and overwrite:
        raise ValueError("A score is either resumed or overwritten. Ask for one of them.")
    folder, pool = None if out is None else user_path(out), Workers(workers, ray)
    named = agents_by_game(agent, only)
    if resume:
        began = dict(zip(named, stored_header(folder, "score").get("agents", ()), strict=False))
        named = {game: as_it_began(each, began.get(game), game) for game, each in named.items()}
    agents = {game: entrants([each], game, pool)[0] for game, each in named.items()}
    size = default_size(agents.values()) if size is None else choice("size", size, SIZES)
    chosen = {MAIN, *(choice("track", each, TRACKS) for each in _listed(tracks))}
    name = name or ", ".join(dict.fromkeys(map(name_of, agents.values())))
    suite = _Suite(str(name), agents, chosen, size, checked_seed(seed))
    with claim_folder(folder) if folder else nullcontext():
        journal = Journal("score", folder, suite.about(), suite.matches, resume, overwrite)
        if folder:
            discard(folder / SCORE_FILE)
        result = suite.play(journal, pool)
        if folder:
            result.save(folder / SCORE_FILE)
    return result


def agents_by_game(
    agent: AgentLike | Mapping[str, AgentLike], only: str | Collection[str] | None
) -> dict[str, AgentLike]:
    given = agent.items() if isinstance(agent, Mapping) else [(game, agent) for game in GAMES]
    agents = {suite_game(game): each for game, each in given}
    if len(agents) < len(given):
        raise ValueError("A game is named twice. Give one agent for each.")
    games = set(agents if only is None else map(suite_game, _listed(only)))
    if missing := games - set(agents):
        raise ValueError(f"No agent is given for {', '.join(sorted(missing))}.")
    if not games:
        raise ValueError("There is nothing to score. Name at least one game.")
    return {game: _for_game(agents[game], game) for game in GAMES if game in games}


def suite_game(name: str) -> str:
    """A game's id in the suite, which need not be its latest version."""
    ids = {game.rpartition("-")[0]: game for game in GAMES}
    if (found := find_game(name).name) not in ids:
        raise ValueError(f"{SUITE} has no game {found}. Its games are {', '.join(ids)}.")
    return ids[found]


def _for_game(agent: AgentLike, game: str) -> AgentLike:
    if isinstance(agent, str | os.PathLike) and "{game}" in os.fspath(agent):
        return os.fspath(agent).replace("{game}", find_game(game).name)
    return agent


def _listed(names: str | Collection[str]) -> Collection[str]:
    return [names] if isinstance(names, str) else names


def default_size(agents: Collection[Agent]) -> str:
    for size, slow in ("tiny", TextAgent), ("small", SearchAgent | ExpertAgent):
        if any(isinstance(agent, slow) for agent in agents):
            return size
    return "full"


class _Suite:
    """A match for each cell. Its deals follow from its place in the whole suite."""

    def __init__(
        self, name: str, agents: dict[str, Agent], tracks: Collection[str], size: str, seed: int
    ) -> None:
        self.name, self.agents, self.size, self.seed = name, agents, size, seed
        self.setups, self.matches, opponent = [], [], cache(load_agent)
        for place, setup in enumerate(SETUPS):
            if setup.game in agents and setup.track in tracks:
                ref, field = GameRef(setup.game), [opponent(o, setup.game) for o in setup.opponents]
                seated: Any
                seated, lineups = against_field([agents[setup.game]], field, setup.players)
                rules = ref.game.rules(setup.rules | {"players": setup.players})
                self.setups.append(setup)
                self.matches.append(
                    Match(ref, rules, seated, lineups, mix(mix(seed, _DEALS), place))
                )
        self.keys = [
            (number, batch.start, batch.stop)
            for number, match in enumerate(self.matches)
            for batch in match.batches(SIZES[size] // match.rules["players"])
        ]

    def about(self) -> dict[str, Any]:
        return {
            "suite": SUITE,
            "size": self.size,
            "seed": self.seed,
            "games": list(self.agents),
            "tracks": list(dict.fromkeys(setup.track for setup in self.setups)),
            "agents": [identity(agent) for agent in self.agents.values()],
            "fingerprints": [fingerprint(agent) for agent in self.agents.values()],
        }

    def play(self, journal: Journal, pool: Workers) -> Score:
        last_keys = {self.setups[key[0]].game: key for key in self.keys}
        with closing(journal.play_missing(self.keys, pool)) as batches:
            for key, batch in batches:
                if batch.failure:
                    raise self._stopped(batch.failure, journal) from batch.failure.__cause__
                if key == last_keys[game := self.setups[key[0]].game]:
                    _log.info("Played %s.", game)
        return self._result(journal, self.agents)

    def _stopped(self, failure: AgentError, journal: Journal) -> Stopped:
        unfinished = {self.setups[key[0]].game for key in self.keys if key not in journal.batches}
        games = set(self.agents) - unfinished
        return Stopped(failure, self._result(journal, games) if games else None)

    def _result(self, journal: Journal, games: Collection[str]) -> Score:
        cells = []
        for number, setup in enumerate(self.setups):
            if setup.game in games:
                played = Played.joined([journal.batches[k] for k in self.keys if k[0] == number])
                shares, truncated = played.shares(np.arange(setup.players)), played.winners == 0
                agent = self.agents[setup.game]
                about = " ".join(filter(None, [identity(agent), fingerprint(agent)]))
                cells.append(Cell.of(setup, shares, float(truncated.mean()), about))
        return Score(self.name, SUITE, self.size, self.seed, cells, card_envs.__version__)


if __name__ == "__main__":
    from card_envs.training.cli import run_script

    run_script("score")
