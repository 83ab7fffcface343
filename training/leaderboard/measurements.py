"""The leaderboard's measurements, each kept under all that decides it."""

import hashlib
import inspect
import json
import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import card_envs
from card_envs.agents import Agent, AgentLike, load_agent
from card_envs.agents.expert import agent as expert
from card_envs.agents.expert import belief, determinization
from card_envs.agents.heuristics.agent import find_heuristic
from card_envs.agents.search import agent as search
from card_envs.agents.search import tree
from card_envs.system.files import side_file, write_atomically
from card_envs.training.evaluation.identity import identity
from card_envs.training.evaluation.journal import JOURNAL_FILE
from card_envs.training.exploit import exploit
from card_envs.training.leaderboard.costs import seconds_a_decision
from card_envs.training.score import Estimate, Score, score
from card_envs.training.settings import Settings
from card_envs.training.suite.protocol import table_sizes
from card_envs.training.sweep import sweep

SEEDS = 3
EXPLOIT_GAMES = 40_000
_log = logging.getLogger("card_envs.leaderboard")


@dataclass(frozen=True)
class Measurements:
    folder: Path
    seed: int
    running: dict[str, Any]

    def score(
        self, agents: Mapping[str, AgentLike], name: str, size: str, tracks: Sequence[str]
    ) -> Score:
        """Game by game, so that a new agent for one leaves the others' results in place."""
        parts = []
        for game, agent in agents.items():
            loaded = load_agent(agent, game)
            out = self._place("score", game, loaded, size, tracks)
            options = {"tracks": tracks, "name": name, "out": out, **self.running}
            resume = (out / JOURNAL_FILE).exists()
            parts.append(score({game: loaded}, size, self.seed, resume=resume, **options))
        return replace(parts[0], cells=[cell for part in parts for cell in part.cells])

    def cost(self, name: str, game: str, games: int) -> float:
        agent = load_agent(name, game)
        place, players = self._place("cost", game, agent, games), table_sizes(game)[0]
        return float(_kept(place, lambda: seconds_a_decision(game, agent, players, games)))

    def exploitability(self, name: str, game: str, steps: int) -> Estimate:
        agent, players = load_agent(name, game), table_sizes(game)[0]

        def measure() -> Any:
            found = exploit(game, agent, steps, EXPLOIT_GAMES, self.seed, players=players)
            return found.gain, found.interval

        return Estimate(*_kept(self._place("exploit", game, agent, steps), measure))

    def runs(self, algorithm: str, game: str, steps: int) -> list[Path]:
        """The default settings at the suite's two table sizes, from each seed."""
        unused = {"evaluations": 1, "evaluation_games": 240, "test_games": 1}
        chosen: dict[str, Any] = {"algorithm": algorithm, "steps": steps, **unused}
        settings = Settings(game, players=table_sizes(game), **chosen)
        out = self._place(algorithm, game, None, settings.as_dict())
        if not (out / "sweep.json").exists():
            _log.info("Training %s on %s for %s steps.", algorithm, game, f"{steps:,}")
            sweep(settings, out, SEEDS, resume=True, **self.running)
        return sorted(out.glob("choice-*"))

    def _place(self, kind: str, game: str, agent: Agent | None, *more: object) -> Path:
        """Where the baselines play, their code counts too, even before a version is raised."""
        about = [agent and identity(agent), *more, self.seed, card_envs.__version__]
        played = kind in ("score", "cost")
        modules = (
            (search, tree, expert, belief, determinization, find_heuristic(game)) if played else ()
        )
        code = b"".join(Path(inspect.getfile(each)).read_bytes() for each in modules if each)
        key = hashlib.sha256(json.dumps(about).encode() + code).hexdigest()[:16]
        return self.folder / f"{kind}-{game}-{key}"


def _kept(file: Path, measure: Callable[[], Any]) -> Any:
    try:
        return json.loads(file.read_text())
    except (OSError, ValueError):
        value = measure()
    with side_file(file):
        write_atomically(file, json.dumps(value))
    return value
