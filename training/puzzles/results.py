"""One agent's result on the puzzles."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any

from card_envs.text.plain import printable
from card_envs.training.evaluation.intervals import Z
from card_envs.training.evaluation.results import in_words, unusable_rate
from card_envs.training.suite.protocol import GAMES
from card_envs.training.suite.scores import Estimate
from card_envs.training.suite.tables import aligned

FORMAT = 1


@dataclass(frozen=True)
class PuzzleScore:
    """An agent's result on the test, or on some of its games. Random play is 0, and the best 1."""

    name: str
    """The agent's name."""
    test: str
    """The test's name, such as `puzzles-v1`."""
    seed: int
    """The seed of the agent's luck."""
    moves: dict[str, list[str | None]]
    """By game, the move chosen in each puzzle, or None where the agent forfeited."""
    scores: dict[str, list[float]]
    """By game, the score of each of those moves."""
    counts: dict[str, int]
    """How much the agent's own `counts` grew."""
    card_envs_version: str
    """The release that made this result."""

    @property
    def complete(self) -> bool:
        """Whether all games were played. If not, `score` is not the test's."""
        return len(self.scores) == len(GAMES)

    @property
    def score(self) -> float:
        """The mean over all puzzles."""
        return self._overall.score

    @property
    def interval(self) -> tuple[float, float]:
        """The score's 95% interval, over the choice of puzzles and the agent's luck."""
        return self._overall.interval

    @property
    def games(self) -> dict[str, Estimate]:
        """Each game's score and interval."""
        return {game: estimate(scores) for game, scores in self.scores.items()}

    @property
    def unusable_rate(self) -> float | None:
        """The share of a language model's replies that were unusable, or None for other agents."""
        return unusable_rate(self.counts)

    @property
    def _overall(self) -> Estimate:
        return estimate([score for scores in self.scores.values() for score in scores])

    def as_dict(self) -> dict[str, Any]:
        """The result as `--json` prints it."""
        games = {game: asdict(each) for game, each in self.games.items()}
        summary = {"complete": self.complete, "unusable_rate": self.unusable_rate, "games": games}
        return {"format": FORMAT} | asdict(self._overall) | summary | asdict(self)

    def __str__(self) -> str:
        rows = [(game, str(len(self.scores[game])), str(x)) for game, x in self.games.items()]
        kind = "Score" if self.complete else "Partial score"
        verdict = f"{kind} of {self.name}: {self._overall}. {self.test}, seed {self.seed}."
        counts = f" Its counts: {in_words(self.counts)}." if self.counts else ""
        return f"{aligned([('game', 'puzzles', 'score'), *rows])}\n\n{printable(verdict + counts)}"


def estimate(scores: Sequence[float]) -> Estimate:
    """The mean of some puzzles' scores, with its normal interval.

    A good agent errs in few puzzles, and the variance of so few is often too low. So it is padded,
    as if about four more scores had been 1 away from the mean.
    """
    mean, count = fmean(scores), len(scores)
    variance = (sum((score - mean) ** 2 for score in scores) + Z**2) / (count - 1 + Z**2)
    half = Z * math.sqrt(variance / count)
    return Estimate(mean, (mean - half, min(1.0, mean + half)))
