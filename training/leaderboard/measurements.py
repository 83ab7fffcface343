"""The leaderboard's measurements, each kept under all that decides it."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

import card_envs
from card_envs.agents import Agent, AgentLike, load_agent
from card_envs.system.files import side_file, write_atomically
from card_envs.training.evaluation.identity import identity
from card_envs.training.evaluation.journal import JOURNAL_FILE
from card_envs.training.experiment import experiment
from card_envs.training.exploit import GAMES, exploit
from card_envs.training.leaderboard.costs import seconds_a_decision
from card_envs.training.report import Report
from card_envs.training.score import Estimate, Score, score
from card_envs.training.suite.protocol import MAIN, table_sizes

SEEDS, SEEDS_IF_LONG, _LONG = 5, 3, 10_000_000
_PLAYING = ("agents", "core", "engine", "games")
_TRAINING = ("selfplay", *(f"training.{x}" for x in ("exploits", "ppo", "runs", "settings")))


@dataclass(frozen=True)
class Measurements:
    """The figures of the page, each measured once and then read from `folder`."""

    folder: Path
    seed: int
    running: dict[str, Any]

    def score(
        self, agents: Mapping[str, AgentLike], name: str, size: str, tracks: Sequence[str]
    ) -> Score:
        """The suite's score, kept game by game so that a new agent for one leaves the others."""
        parts = []
        for game, agent in agents.items():
            loaded = load_agent(agent, game)
            out = self._place("score", game, loaded, size, tracks)
            options = {"tracks": tracks, "name": name, "out": out, **self.running}
            resume = (out / JOURNAL_FILE).exists()
            parts.append(score({game: loaded}, size, self.seed, resume=resume, **options))
        return replace(parts[0], cells=[cell for part in parts for cell in part.cells])

    def cost(self, name: str, game: str, games: int) -> float:
        """The seconds that a decision takes."""
        agent = load_agent(name, game)
        place, players = self._place("cost", game, agent, games), table_sizes(game)[0]
        return float(_kept(place, lambda: seconds_a_decision(game, agent, players, games)))

    def exploitability(self, name: str, game: str, steps: int) -> Estimate:
        """What a best response gains after so many steps."""
        agent, players = load_agent(name, game), table_sizes(game)[0]

        def measure() -> Any:
            found = exploit(game, agent, steps, GAMES, self.seed, players=players)
            return found.gain, found.interval

        return Estimate(*_kept(self._place("exploit", game, agent, steps), measure))

    def learner(self, games: Sequence[str], steps: int, size: str) -> Report:
        """The default learner's score after so many steps."""
        seeds = SEEDS if steps <= _LONG else SEEDS_IF_LONG
        out = self._place("learner", str(steps), None, games, size)
        options = {"only": games, "size": size, "seed": self.seed, "tracks": MAIN, **self.running}
        found = experiment({f"{steps:,} steps": {}}, out, seeds, [steps], resume=True, **options)
        return found.reports[steps]

    def _place(self, kind: str, game: str, agent: Agent | None, *more: object) -> Path:
        """Where a measurement is kept: under a hash of its agent, arguments and code."""
        code = _source(_PLAYING if kind in ("score", "cost") else (*_PLAYING, *_TRAINING))
        about = [agent and identity(agent), *more, self.seed, card_envs.__version__, code]
        key = hashlib.sha256(json.dumps(about).encode()).hexdigest()[:16]
        return self.folder / f"{kind}-{game}-{key}"


@cache
def _source(packages: tuple[str, ...]) -> str:
    """A hash of the code and weights in these packages, which may change under one version."""
    digest = hashlib.sha256()
    for package in packages:
        folder = Path(str(resources.files(f"card_envs.{package}")))
        for file in sorted([*folder.rglob("*.py"), *folder.rglob("*.safetensors")]):
            digest.update(file.read_bytes())
    return digest.hexdigest()


def _kept(file: Path, measure: Callable[[], Any]) -> Any:
    try:
        return json.loads(file.read_text())
    except (OSError, ValueError):
        value = measure()
    with side_file(file):
        write_atomically(file, json.dumps(value))
    return value
