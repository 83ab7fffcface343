"""A sweep's learning curves as a picture."""

import io
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, PercentFormatter

from card_envs.text.plain import printable
from card_envs.training.evaluation.intervals import student_interval
from card_envs.training.sweeps.results import label
from card_envs.training.train import Run

_Curve = dict[int, list[dict[str, Any]]]
"""The seeds' rows of `curve.csv` at each number of steps."""


def draw(game: str, choices: Sequence[dict[str, Any]], groups: Sequence[Sequence[Run]]) -> bytes:
    """A PNG with a panel for each table size and opponent, and a curve for each choice."""
    panels: dict[tuple[int, str], dict[int, _Curve]] = {}
    for choice, runs in enumerate(groups):
        for row in (row for run in runs for row in run.curve):
            curve = panels.setdefault((row["players"], row["opponent"]), {}).setdefault(choice, {})
            curve.setdefault(row["steps"], []).append(row)
    columns = min(len(panels), 2)
    rows = -(-len(panels) // columns)
    figure = Figure(figsize=(5 * columns + 2, 3.4 * rows), layout="constrained")
    figure.suptitle(f"{game}: mean of {len(groups[0])} seeds (dots), with its 95% interval")
    lines = {}
    for place, ((players, opponent), curves) in enumerate(sorted(panels.items()), 1):
        axes = figure.add_subplot(rows, columns, place)
        for choice, curve in curves.items():
            lines[choice] = _draw_curve(axes, curve, f"C{choice}", len(groups[choice]) > 1)
        axes.set_title(printable(f"{players} players, against {opponent}"), parse_math=False)
        axes.set(xlabel="steps", ylabel="win rate")
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    if len(choices) > 1:
        labels = [printable(label(choices[choice])).replace("$", r"\$") for choice in lines]
        figure.legend(list(lines.values()), labels, loc="outside right center", frameon=False)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=100)
    return picture.getvalue()


def _draw_curve(axes: Axes, curve: _Curve, colour: str, banded: bool) -> Line2D:
    steps = sorted(curve)
    rates = {at: [row["win_rate"] for row in curve[at]] for at in steps}
    (line,) = axes.plot(steps, [fmean(rates[at]) for at in steps], color=colour)
    for at in steps:
        axes.plot([at] * len(rates[at]), rates[at], ".", color=colour, markersize=4)
    if banded:
        own = {at: [(row["low"], row["high"]) for row in curve[at]] for at in steps}
        low, high = np.transpose([student_interval(rates[at], own[at]) for at in steps])
        axes.fill_between(steps, low, high, color=colour, alpha=0.15, linewidth=0)
    return line
