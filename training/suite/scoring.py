"""Playing the suite's cells with one agent for each game."""

import logging
from collections.abc import Collection
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

import card_envs
from card_envs.agents import Agent, load_agent
from card_envs.agents.baselines import baseline
from card_envs.agents.networks.provenance import provenance_of
from card_envs.agents.text.cache import REPLIES_FILE
from card_envs.core.chance import mix
from card_envs.engine.registry import GameRef
from card_envs.training.evaluation.identity import fingerprint, identity
from card_envs.training.evaluation.journal import JOURNAL_FILE
from card_envs.training.evaluation.matches import Match, Played, against_field
from card_envs.training.evaluation.orders import orders_by_turns
from card_envs.training.evaluation.parts import text_agents
from card_envs.training.evaluation.series import Series
from card_envs.training.suite.entries import held_out_among
from card_envs.training.suite.protocol import HELD_OUT, SIZES, SUITES
from card_envs.training.suite.scores import RUN_FOLDERS, SCORE_FILE, Cell, Score

FILES = [
    f"{run}{name}"
    for run in ("", f"{RUN_FOLDERS}/")
    for name in (JOURNAL_FILE, REPLIES_FILE, SCORE_FILE)
]
"""Patterns for all that scoring leaves in a folder, for one agent or for several."""

_DEALS = 105  # a random stream of the seed, which no training run uses
_log = logging.getLogger("card_envs.score")


class Scoring(Series[Score]):
    """A match for each cell. Its deals follow from its place in the whole suite."""

    other_files = FILES

    def __init__(
        self,
        name: str,
        agents: dict[str, Agent],
        suite: str,
        tracks: Collection[str],
        size: str,
        seed: int,
    ) -> None:
        self.suite, setups = suite, SUITES[suite].setups
        if any(m.on_unusable == "random" for each in agents.values() for m in text_agents(each)):
            raise ValueError("The suite gives no credit for random moves. Leave out on_unusable.")
        if HELD_OUT in tracks and (met := held_out_among(agents.values(), SUITES[suite])):
            _log.warning("%s gets no held-out score, since it has met %s in training.", name, met)
            tracks = set(tracks) - {HELD_OUT}
        self.name, self.by_game, self.size, self.seed = name, agents, size, seed
        self.agents, self.files = list(agents.values()), {SCORE_FILE: Score.as_json}
        places = [at for at, s in enumerate(setups) if s.game in agents and s.track in tracks]
        self.setups, self._opponent = [setups[at] for at in places], cache(baseline)
        self.matches = [self._match(place) for place in places]
        self.deals = [SIZES[size] // setup.players for setup in self.setups]
        played = list(dict.fromkeys(setup.track for setup in self.setups))
        self.about = {"suite": suite, "size": size, "seed": seed}
        self.about |= {"games": list(agents), "tracks": played}

    def _match(self, place: int) -> Match:
        suite = SUITES[self.suite]
        setup = suite.setups[place]
        ref, agent = GameRef(setup.game), self.by_game[setup.game]
        field: Any = [self._opponent(name, setup.game, load_agent) for name in setup.opponents]
        seated: Any
        seated, lineups = against_field([agent], field, setup.players)
        if suite.every_order and len({*setup.opponents}) > 1:
            lineups = orders_by_turns(lineups)
        rules = ref.game.rules(setup.rules | {"players": setup.players})
        return Match(ref, rules, seated, lineups, mix(mix(self.seed, _DEALS), place))

    def finished(self, number: int) -> None:
        """Say so when a game's last cell is played."""
        game = self.setups[number].game
        if all(setup.game != game for setup in self.setups[number + 1 :]):
            _log.info("Played %s.", game)

    def result(self, played: dict[int, Played]) -> Score:
        """The score of these cells."""
        cells = [self._cell(number, each) for number, each in played.items()]
        return Score(self.name, self.suite, self.size, self.seed, cells, card_envs.__version__)

    def so_far(self, played: dict[int, Played]) -> Score | None:
        """The score of the games whose cells are all finished."""
        games = [setup.game for setup in self.setups]
        unfinished = {
            game for at, game in enumerate(games) if len(played.get(at, ())) < self.deals[at]
        }
        whole = {at: each for at, each in played.items() if games[at] not in unfinished}
        return self.result(whole) if whole else None

    def _cell(self, number: int, played: Played) -> Cell:
        setup = self.setups[number]
        agent, shares = self.by_game[setup.game], played.shares(np.arange(setup.players))
        about = " ".join(filter(None, [identity(agent), fingerprint(agent)]))
        cell = Cell.of(setup, shares, float((played.winners == 0).mean()), about)
        return replace(
            cell, counts=played.counts[0] if played.counts else {}, training=provenance_of(agent)
        )
