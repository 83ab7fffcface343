"""The learning curve."""

import io
from collections.abc import Sequence
from typing import Any

from card_envs.training.evaluate import Evaluation

COLUMNS = ("steps", "seconds", "players", "opponent", "win_rate", "low", "high", "truncated_rate")


def curve_row(steps: int, seconds: float, opponent: str, result: Evaluation) -> dict[str, Any]:
    """One evaluation as a row of `curve.csv`."""
    rates = (round(rate, 5) for rate in (result.win_rate, *result.interval, result.truncated_rate))
    values = (steps, round(seconds, 1), result.rules["players"], opponent, *rates)
    return dict(zip(COLUMNS, values, strict=True))


def draw_curve(curve: Sequence[dict[str, Any]], title: str) -> bytes:
    """A PNG with a panel for each opponent, and a line for each table size."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import EngFormatter, PercentFormatter

    opponents = list(dict.fromkeys(row["opponent"] for row in curve))
    figure = Figure(figsize=(5 * len(opponents), 3.4), layout="constrained")
    for axes, opponent in zip(
        figure.subplots(1, len(opponents), squeeze=False)[0], opponents, strict=True
    ):
        for players in sorted({row["players"] for row in curve}):
            rows = [r for r in curve if (r["opponent"], r["players"]) == (opponent, players)]
            steps, rate, low, high = (
                [r[k] for r in rows] for k in ("steps", "win_rate", "low", "high")
            )
            (line,) = axes.plot(steps, rate, marker=".", label=f"{players} players")
            axes.fill_between(steps, low, high, color=line.get_color(), alpha=0.2, linewidth=0)
            axes.axhline(1 / players, color=line.get_color(), linestyle=":", linewidth=1)
        axes.set_title(f"{title} against {opponent}", parse_math=False, fontsize=11)
        axes.set(xlabel="steps", ylabel="win rate (dotted: fair share)")
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=100)
    return picture.getvalue()
