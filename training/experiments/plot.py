"""Methods' scores against their budgets, as a picture."""

import io
from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from card_envs.engine.registry import find_game
from card_envs.text.plain import printable
from card_envs.training.experiments.plan import in_short
from card_envs.training.suite.protocol import MAIN
from card_envs.training.suite.reports import Report


def draw(reports: Mapping[int, Report], kind: str) -> bytes:
    """A panel for the score and one for each game, with a curve for each method."""
    budgets, first = list(reports), next(iter(reports.values())).methods[0].runs[0]
    titles = {MAIN: "score" if first.complete else "partial score"}
    titles |= {game: find_game(game).title for game in first.games if len(first.games) > 1}
    figure = Figure(figsize=(3 + 2.6 * len(titles), 3.6), layout="constrained")
    figure.suptitle(first.heading, fontsize=11)
    figure.supxlabel("steps in each game", fontsize=10)
    panels = figure.subplots(1, len(titles), sharey=True, squeeze=False)[0]
    methods = list(zip(*(report.methods for report in reports.values()), strict=True))
    for axes, (key, title) in zip(panels, titles.items(), strict=True):
        curves = []
        for place, by_budget in enumerate(methods):
            figures = [(each.tracks | each.games)[key] for each in by_budget]
            scores = np.array([each.score for each in figures])
            errors = np.abs(np.transpose([each.interval for each in figures]) - scores)
            aside = 1.04 ** (place - (len(methods) - 1) / 2)  # so that no bar hides another
            curves.append(
                axes.errorbar(np.multiply(budgets, aside), scores, errors, fmt="o-", ms=4)
            )
        axes.set(title=title, xscale="log", xlim=(budgets[0] / 2, budgets[-1] * 2))
        axes.set_xticks(budgets, map(in_short, budgets))
        axes.minorticks_off()
        axes.grid(alpha=0.25)
    panels[0].set_ylabel("win rate over the fair share")
    labels = [printable(each[0].name).replace("$", r"\$") for each in methods]
    figure.legend(curves, labels, loc="outside right center", frameon=False)
    picture = io.BytesIO()
    figure.savefig(picture, format=kind, dpi=110)
    return picture.getvalue()
