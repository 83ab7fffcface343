"""A tournament's result, and its forms: text, JSON, CSV and a picture."""

import csv
import io
import json
import textwrap
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from rich.box import Box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from card_envs.system.files import user_path, write_atomically
from card_envs.text.plain import not_a_formula, printable
from card_envs.training.evaluation.nash import NashAverage
from card_envs.training.evaluation.ratings import Rating
from card_envs.training.evaluation.results import Evaluation

FORMAT = 2
"""Format 2 adds the Nash averages and the cycles."""
_COLUMNS = ("measure", "agent", "opponent", "value", "low", "high", "truncated_rate", "games")
_RULED = Box("    \n" * 2 + " -- \n" + "    \n" * 5, ascii=True)  # any encoding can print it


@dataclass(frozen=True)
class Tournament:
    """A round robin's result: each agent against each other, and two rankings."""

    agents: list[str]
    """The agents' names, in the order of `matrix`."""
    matrix: list[list[Evaluation | None]]
    """One copy of the row's agent among copies of the column's. The diagonal is None."""
    ratings: list[Rating]
    """Each agent's rating, the best first."""
    truncated_rate: float
    """The share of games that reached `max_steps`."""
    games: int
    """How many games were played, at mixed tables too."""
    game: str
    """The game's id."""
    rules: dict[str, Any]
    """Every option's value."""
    seed: int
    """The seed of the deals and of the agents' luck."""
    card_envs_version: str
    """The release that made this result."""
    nash_averages: list[NashAverage] = field(default_factory=list)
    """Each agent's Nash average, the best first. Copies of an agent can't move these."""
    cycles: list[list[str]] = field(default_factory=list)
    """Each group of agents that clearly beat each other in a circle."""

    def as_dict(self) -> dict[str, Any]:
        """The result as `results.json` holds it."""
        return {"format": FORMAT, **asdict(self)}

    def save(self, folder: Path) -> None:
        """Write `results.json`, `results.csv` and `results.png`."""
        for name, form in RESULT_FILES.items():
            write_atomically(user_path(folder) / name, form(self))

    def __str__(self) -> str:
        matrix = Table(box=_RULED)
        names = [Text(printable(name)) for name in self.agents]
        matrix.add_column("one of these among")
        for name in names:
            matrix.add_column(name, justify="right")
        for name, row in zip(names, self.matrix, strict=True):
            matrix.add_row(name, *(_cell_text(cell) if cell else "-" for cell in row))
        text = io.StringIO()
        Console(file=text, width=10_000, color_system=None, force_jupyter=False).print(
            matrix, *(_rankings(self) if self.ratings else [])
        )
        lines = [f"{_heading(self)}. Win rates, with 95% intervals:", *text.getvalue().splitlines()]
        return "\n".join(line.rstrip() for line in lines).replace("\n\n\n", "\n\n").rstrip()


def _rankings(result: Tournament) -> list[Table | Text]:
    def table(*columns: str) -> Table:
        return Table("agent", *(Column(each, justify="right") for each in columns), box=_RULED)

    ratings, nash = table("rating", "95% interval"), table("Nash average", "95% interval", "weight")
    for each in result.ratings:
        interval = "{:+.0f} to {:+.0f}".format(*each.interval)
        ratings.add_row(Text(printable(each.agent)), f"{each.rating:+.0f}", interval)
    for row in result.nash_averages:
        figures = f"{row.average:.3f}", "{:.3f} to {:.3f}".format(*row.interval)
        nash.add_row(Text(printable(row.agent)), *figures, f"{row.weight:.0%}")
    cycles = [f"These beat each other in a cycle: {', '.join(each)}." for each in result.cycles]
    return [ratings, nash, *(Text(printable(each)) for each in cycles)]


def _cell_text(cell: Evaluation, between: str = " ") -> str:
    low, high = (100 * end for end in cell.interval)
    rate = "under 0.1%" if cell.truncated_rate < 0.0005 else f"{cell.truncated_rate:.1%}"
    truncated = f"{between}{rate} truncated" if cell.truncated_rate else ""
    unusable = "" if cell.unusable_rate is None else f"{between}{cell.unusable_rate:.1%} unusable"
    return f"{cell.win_rate:.1%}{between}({low:.1f} to {high:.1f}){truncated}{unusable}"


def _heading(result: Tournament) -> str:
    return (
        f"{result.game}, {result.rules['players']} players, seed {result.seed}: "
        f"{result.games:,} games, {result.truncated_rate:.1%} truncated"
    )


def _as_csv(result: Tournament) -> str:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow([*_COLUMNS, "game", "rules", "seed", "card_envs_version"])
    about = result.game, json.dumps(result.rules), result.seed, result.card_envs_version
    for cell in (cell for row in result.matrix for cell in row if cell):
        rates = cell.win_rate, *cell.interval, cell.truncated_rate
        names = not_a_formula(cell.agent), not_a_formula(cell.opponent)
        writer.writerow(["win_rate", *names, *rates, cell.games, *about])
        if (rate := cell.unusable_rate) is not None:
            writer.writerow(["unusable_rate", *names, rate, "", "", "", cell.games, *about])
    for each in result.ratings:
        values = each.rating, *each.interval
        writer.writerow(["rating", not_a_formula(each.agent), "", *values, "", "", *about])
    for row in result.nash_averages:
        name = not_a_formula(row.agent)
        writer.writerow(["nash_average", name, "", row.average, *row.interval, "", "", *about])
        writer.writerow(["nash_weight", name, "", row.weight, "", "", "", "", *about])
    for number, cycle in enumerate(result.cycles, 1):
        writer.writerows(["cycle", not_a_formula(n), "", number, *[""] * 4, *about] for n in cycle)
    return text.getvalue()


def _as_picture(result: Tournament) -> bytes:
    from matplotlib.colors import TwoSlopeNorm
    from matplotlib.figure import Figure

    def labels(names: list[str]) -> list[str]:
        return [textwrap.fill(printable(name)[-54:], 18) for name in names]

    count = len(result.agents)
    figure = Figure(figsize=(9.5 + 1.4 * count, 1.8 + 0.7 * count), layout="constrained")
    figure.suptitle(_heading(result))
    grid, *ladders = figure.subplots(1, 3, width_ratios=[1.4 * count, 3, 3])
    rates = [[cell.win_rate if cell else np.nan for cell in row] for row in result.matrix]
    fair = TwoSlopeNorm(1 / result.rules["players"], 0, 1)
    grid.imshow(rates, cmap="RdBu", norm=fair, alpha=0.55, aspect="auto")
    for row, column in np.ndindex(count, count):
        if cell := result.matrix[row][column]:
            grid.text(column, row, _cell_text(cell, "\n"), ha="center", va="center", fontsize=9)
    grid.set_xticks(range(count), labels(result.agents), parse_math=False)
    grid.set_yticks(range(count), labels(result.agents), parse_math=False)
    grid.set(title="Win rate (95% interval)", ylabel="one of these", xlabel="among these")
    rankings = {
        ("Rating", "Elo points"): [(x.agent, x.rating, x.interval) for x in result.ratings],
        ("Nash average", "edge over the unbeaten mixture"): [
            (x.agent, x.average, x.interval) for x in result.nash_averages
        ],
    }
    for ladder, ((title, unit), ranked) in zip(ladders, rankings.items(), strict=True):
        for place, (_, value, interval) in enumerate(ranked):
            ladder.plot(interval, [place, place], "|-", color="C0")
            ladder.plot(value, place, "o", color="C0", markersize=4)
        ladder.set_yticks(range(len(ranked)), labels([x[0] for x in ranked]), parse_math=False)
        ladder.set(title=f"{title} (95% interval)", xlabel=unit, ylim=(count - 0.5, -0.5))
        ladder.grid(axis="x", alpha=0.3)
        ladder.spines[["top", "right"]].set_visible(False)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=110)
    return picture.getvalue()


RESULT_FILES: dict[str, Callable[[Tournament], str | bytes]] = {
    "results.json": lambda result: json.dumps(result.as_dict(), indent=2),
    "results.csv": _as_csv,
    "results.png": _as_picture,
}
