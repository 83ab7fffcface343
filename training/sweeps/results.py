"""A sweep's result: the final tests of its runs, with their spread over seeds."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from statistics import fmean
from typing import Any

import numpy as np

from card_envs.text.plain import printable
from card_envs.training.evaluation.intervals import student_interval
from card_envs.training.evaluation.results import changed_rules, listed
from card_envs.training.train import Run

FORMAT = 1


@dataclass(frozen=True)
class Spread:
    """The final tests of one choice of settings, over its seeds, against one opponent."""

    changes: dict[str, Any]
    """The values of the varied settings."""
    players: int
    """The seats at the table."""
    opponent: str
    """The agent that the tests were played against."""
    mean: float
    """The mean of `win_rates`."""
    interval: tuple[float, float]
    """Student's 95% interval of the mean over seeds."""
    win_rates: list[float]
    """Each seed's win rate."""
    truncated_rate: float
    """The share of games that reached `max_steps`."""
    runs: list[str]
    """Each seed's folder, inside the sweep's."""
    rules: dict[str, Any] = field(default_factory=dict)
    """The options of these tests that differ from the game's defaults."""

    def __str__(self) -> str:
        low, high = self.interval
        return printable(
            f"{label(self.changes)}, {self.players} players{listed(self.rules)}, "
            f"against {self.opponent}: mean {self.mean:.1%} "
            f"(95% interval {low:.1%} to {high:.1%}), "
            f"seeds {' '.join(f'{rate:.1%}' for rate in self.win_rates)}, "
            f"truncated {self.truncated_rate:.1%}"
        )


@dataclass(frozen=True)
class Sweep:
    """A sweep's result: a `Spread` for each choice of settings, table size and opponent."""

    spreads: list[Spread]
    """The results, in the order of the choices."""
    seeds: list[int]
    """The seeds that were trained."""
    settings: dict[str, Any]
    """The settings that every choice starts from."""
    card_envs_version: str
    """The release that made this result."""

    def as_dict(self) -> dict[str, Any]:
        """The result as `sweep.json` holds it."""
        return {"format": FORMAT, **asdict(self)}

    def as_json(self) -> str:
        """The text of `sweep.json`."""
        return json.dumps(self.as_dict(), indent=2, default=_plain)

    def __str__(self) -> str:
        return "\n".join(map(str, self.spreads))


def spreads_of(changes: dict[str, Any], runs: Sequence[Run]) -> list[Spread]:
    """A `Spread` for each final test that these runs share."""
    spreads = []
    for tests in zip(*(run.evaluations for run in runs), strict=True):
        rates = [test.win_rate for test in tests]
        spread = Spread(
            changes=changes,
            players=tests[0].rules["players"],
            opponent=tests[0].opponent,
            mean=fmean(rates),
            interval=student_interval(rates, [test.interval for test in tests]),
            win_rates=rates,
            truncated_rate=fmean(test.truncated_rate for test in tests),
            runs=[run.folder.name for run in runs],
            rules=changed_rules(tests[0]),
        )
        spreads.append(spread)
    return spreads


def _plain(value: Any) -> Any:
    """A NumPy number, range or mapping, which settings accept, as JSON takes it."""
    if isinstance(value, np.generic):
        return value.item()
    return dict(value) if isinstance(value, Mapping) else list(value)


def label(changes: Mapping[str, Any]) -> str:
    """A choice of settings in words."""
    return ", ".join(f"{name}={value}" for name, value in changes.items()) or "as set"
