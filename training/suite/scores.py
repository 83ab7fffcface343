"""One agent's result on the suite: how cells make a score, and the file that keeps them."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from card_envs.agents.networks import provenance
from card_envs.engine.checks import choice, real_number, shown, whole_number
from card_envs.system.files import user_path, write_atomically
from card_envs.text.plain import printable
from card_envs.training.evaluation.intervals import Z, rate_interval
from card_envs.training.evaluation.journal import JOURNAL_FILE
from card_envs.training.evaluation.matches import summed
from card_envs.training.evaluation.results import in_words, listed, unusable_rate
from card_envs.training.suite.protocol import GAMES, MAIN, SIZES, SUITES, TRACKS, Setup
from card_envs.training.suite.tables import aligned

FORMAT = 2
"""Format 1 has no `counts`, `unusable_rate` or `training`."""
SCORE_FILE = "score.json"
RUN_FOLDERS = "run-[0-9]*"
"""The folders inside that of one command which scored several agents."""
_MAX_FILE = 2**20


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% interval."""

    score: float
    """The figure. For a score, 1 is as good as the opponents."""
    interval: tuple[float, float]
    """The figure's 95% interval."""

    def __str__(self) -> str:
        return "{:.3f} ({:.3f} to {:.3f})".format(self.score, *self.interval)


@dataclass(frozen=True)
class Cell(Estimate):
    """The result at one of the suite's tables. Its `score` is the win rate over the fair share."""

    game: str
    """The game's id."""
    track: str
    """`main`, `rules` or `held-out`."""
    opponents: tuple[str, ...]
    """The opponent in each other seat, from the agent's left. `cards-v2` plays every order."""
    rules: dict[str, Any]
    """The options that differ from the defaults."""
    players: int
    """The seats at the table."""
    win_rate: float
    """The agent's share of the wins."""
    truncated_rate: float
    """The share of games that reached `max_steps`."""
    games: int
    """How many games were played."""
    standard_error: float
    """The score's standard error. A deal's rotations are one sample."""
    agent: str
    """The agent's name, and for a network a hash of its weights."""
    counts: dict[str, int] = field(default_factory=dict)
    """What the agent counted meanwhile, such as a language model's replies."""
    training: dict[str, Any] = field(default_factory=dict)
    """What the agent tells of its training: `steps`, `opponents`, `teacher`, `init` and `met`."""

    @classmethod
    def of(cls, setup: Setup, shares: NDArray[np.float64], truncated: float, agent: str) -> Cell:
        """The cell of the agent's `shares` of the wins, which have shape (deals, seats)."""
        deals, players = shares.mean(axis=1), setup.players
        rate, (low, high) = float(deals.mean()), rate_interval(deals)
        error = players * float(deals.std(ddof=1)) / math.sqrt(len(deals))
        figures = rate, truncated, shares.size, error
        return cls(
            players * rate, (players * low, players * high), *setup, players, *figures, agent
        )

    @property
    def setup(self) -> Setup:
        """The table that was played."""
        return Setup(self.game, self.track, self.opponents, self.rules)


def mean_of(cells: Sequence[Cell]) -> Estimate:
    """The mean over games of the mean of each game's cells, which are independent.

    The normal interval is widened as if about four more games had been won or lost at the table
    where one counts most, as in Agresti and Coull's. So an agent that never wins gets a width.
    """
    games = [cell.game for cell in cells]
    weights = [1 / (len(set(games)) * games.count(game)) for game in games]
    weighted = list(zip(weights, cells, strict=True))
    mean = sum(weight * cell.score for weight, cell in weighted)
    one_game = max(weight * cell.players / cell.games for weight, cell in weighted)
    half = Z * math.hypot(
        Z * one_game, *(weight * cell.standard_error for weight, cell in weighted)
    )
    return Estimate(mean, (max(0.0, mean - half), mean + half))


@dataclass(frozen=True)
class Score:
    """One agent's result on the suite, or on a part of it. 1 is as good as its opponents."""

    name: str
    """The method's name. Scores that share one are its runs."""
    suite: str
    """The suite's name, such as `cards-v2`."""
    size: str
    """`full`, `quick`, `small` or `tiny`."""
    seed: int
    """The seed of the deals and of the agents' luck."""
    cells: list[Cell]
    """The result of each cell that was played."""
    card_envs_version: str
    """The release that made this result."""

    @property
    def complete(self) -> bool:
        """Whether all games were played. If not, `score` is not the suite's."""
        return len(self.games) == len(GAMES)

    @property
    def score(self) -> float:
        """The mean of the games' scores."""
        return self.tracks[MAIN].score

    @property
    def interval(self) -> tuple[float, float]:
        """The score's 95% interval, over deals."""
        return self.tracks[MAIN].interval

    @property
    def games(self) -> dict[str, Estimate]:
        """Each game's score, which is the mean of its cells on the main track."""
        return self.by_game(MAIN)

    @property
    def tracks(self) -> dict[str, Estimate]:
        """Each track's score."""
        groups = {track: [cell for cell in self.cells if cell.track == track] for track in TRACKS}
        return {track: mean_of(cells) for track, cells in groups.items() if cells}

    @property
    def counts(self) -> dict[str, int]:
        """What the agent counted, over all cells."""
        return summed([cell.counts for cell in self.cells])

    @property
    def unusable_rate(self) -> float | None:
        """The share of the agent's replies that named no move. None if it is no language model."""
        return unusable_rate(self.counts)

    def by_game(self, track: str) -> dict[str, Estimate]:
        """Each game's score on one track."""
        cells = [cell for cell in self.cells if cell.track == track]
        games = dict.fromkeys(cell.game for cell in cells)
        return {game: mean_of([cell for cell in cells if cell.game == game]) for game in games}

    @property
    def heading(self) -> str:
        """The suite, size and seed in words, and whether it is only a part."""
        part = f"Part of {self.suite}: {len(self.games)} of its {len(GAMES)} games"
        size = f"size {self.size} ({SIZES[self.size]:,} games a cell)"
        return f"{self.suite if self.complete else part}, {size}, seed {self.seed}"

    def as_dict(self) -> dict[str, Any]:
        """The result as `score.json` holds it."""

        def with_games(track: str, estimate: Estimate) -> dict[str, Any]:
            games = {game: asdict(each) for game, each in self.by_game(track).items()}
            return asdict(estimate) | {"games": games}

        tracks = {track: with_games(track, each) for track, each in self.tracks.items()}
        top = {"format": FORMAT, "complete": self.complete, **tracks[MAIN], "tracks": tracks}
        return top | {"unusable_rate": self.unusable_rate} | asdict(self)

    def as_json(self) -> str:
        """The text of `score.json`."""
        return json.dumps(self.as_dict(), indent=2) + "\n"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it as JSON."""
        write_atomically(user_path(path), self.as_json())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Score:
        """The result in a JSON file, or in the folder of a `card-envs score`."""
        file = user_path(path) / SCORE_FILE if user_path(path).is_dir() else user_path(path)
        if not file.is_file() or file.stat().st_size > _MAX_FILE:
            raise ValueError(f"There is no score at {file}. Write one with: card-envs score --out")
        try:
            return _checked(json.loads(file.read_bytes()))
        except KeyError as error:
            raise ValueError(f"{file} is not one agent's score: it has no {error}.") from None
        except (TypeError, ValueError, RecursionError) as error:
            raise ValueError(f"{file} can't be read as a score. {error}") from None

    def __str__(self) -> str:
        cells = [("game", "track", "players", "win rate", "truncated", "score", "among")]
        for cell in self.cells:
            among = ", ".join(dict.fromkeys(cell.opponents)) + listed(cell.rules)
            rates = f"{cell.win_rate:.1%}", f"{cell.truncated_rate:.1%}"
            cells.append((cell.game, cell.track, str(cell.players), *rates, str(cell), among))
        means = [("game", *self.tracks)]
        for game in self.games:
            means.append((game, *(str(self.by_game(track)[game]) for track in self.tracks)))
        means.append(("mean", *map(str, self.tracks.values())))
        kind = "Score" if self.complete else "Partial score"
        verdict = f"{kind} of {printable(self.name)}: {self.tracks[MAIN]}. {self.heading}."
        if self.counts:
            verdict += f" Its counts: {printable(in_words(self.counts))}."
        trained = {cell.game: cell.training for cell in self.cells if cell.training}
        verdict += "".join(
            f"\n{game}: {_training_in_words(told)}" for game, told in trained.items()
        )
        return "\n\n".join([aligned(cells), aligned(means), verdict])


def _training_in_words(told: dict[str, Any]) -> str:
    steps = f"{told['steps']:,} steps" if isinstance(told.get("steps"), int) else "trained"
    return printable(f"{steps}, having met {', '.join(told.get('met', ())) or 'only itself'}.")


def run_folders(folder: Path) -> list[Path]:
    """The folders of the agents that one command scored into `folder`, in order."""
    files = (
        file for name in (JOURNAL_FILE, SCORE_FILE) for file in folder.glob(f"{RUN_FOLDERS}/{name}")
    )
    return sorted({file.parent for file in files}, key=lambda run: (len(run.name), run.name))


def score_files(path: str | os.PathLike[str]) -> list[Path]:
    """The file of each score that a path stands for: a file, or the folder of one or several."""
    place = user_path(path)
    if not place.is_dir():
        return [place]
    runs = run_folders(place)
    if runs and any((place / name).exists() for name in (JOURNAL_FILE, SCORE_FILE)):
        raise ValueError(
            f"{place} holds both a score and the runs of another. Name the one that you mean: "
            f"{place / SCORE_FILE}, or each run, such as {runs[0]}."
        )
    return [folder / SCORE_FILE for folder in runs or [place]]


def _checked(stored: Any) -> Score:
    if whole_number("Its format", stored["format"], 1, 2**31) > FORMAT:
        raise ValueError("It is in a newer format. Upgrade card-envs to open it.")
    if (suite := stored["suite"]) not in SUITES:
        raise ValueError(f"It is of the suite {shown(suite)}. Upgrade card-envs to open it.")
    size, cells = choice("size", stored["size"], SIZES), [_cell(each) for each in stored["cells"]]
    games, tracks = {cell.game for cell in cells}, {MAIN, *(cell.track for cell in cells)}
    due = [each for each in SUITES[suite].setups if each.game in games and each.track in tracks]
    if [cell.setup for cell in cells] != due or {cell.games for cell in cells} != {SIZES[size]}:
        raise ValueError(f"Its cells are not those of {suite} at size {size}.")
    seed = whole_number("Its seed", stored["seed"], 0, 2**63)
    return Score(str(stored["name"]), suite, size, seed, cells, str(stored["card_envs_version"]))


def _cell(stored: Any) -> Cell:
    cell = Cell(**stored | {name: tuple(stored[name]) for name in ("interval", "opponents")})
    low, high = cell.interval
    for value in cell.score, cell.standard_error, low, high, cell.win_rate, cell.truncated_rate:
        real_number("A cell's figure", value, 0, whole_number("players", cell.players, 2, 8))
    provenance.checked(cell.training)
    for name in dict(**cell.counts):
        whole_number("A count", cell.counts[name], -(2**63), 2**63)
    return cell
