"""Several scores as one table, with statistics over the runs of each method."""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from statistics import fmean
from typing import Any

import numpy as np

from card_envs.engine.checks import choice, shown
from card_envs.engine.registry import find_game
from card_envs.system.extras import require_extra
from card_envs.system.files import user_path, write_atomically
from card_envs.training.evaluation.intervals import student_interval
from card_envs.training.suite import tables
from card_envs.training.suite.protocol import MAIN
from card_envs.training.suite.scores import Estimate, Score

__all__ = ["Method", "Report", "report"]

FORMAT = 1
MAX_RESULTS = 1000
SUFFIXES = (".md", ".tex", ".csv", ".json", ".png", ".svg", ".pdf")


@dataclass(frozen=True)
class Method:
    """The results that share a name. With several, each interval is over runs and not deals."""

    name: str
    runs: list[Score]
    games: dict[str, Estimate]
    tracks: dict[str, Estimate]
    """`tracks["main"]` is the method's score."""
    iqm: Estimate | None
    """The interquartile mean, with a stratified bootstrap interval. None for a single run."""


@dataclass(frozen=True)
class Report:
    """A table with a row for each method."""

    methods: list[Method]
    improvements: dict[tuple[str, str], Estimate]
    """For each two methods with several runs: the chance that the first beats the second."""

    def markdown(self) -> str:
        """The table as Markdown, under a line that names the suite."""
        return "\n".join([f"{self._heading()}.\n", *map(tables.markdown, self._tables())])

    def latex(self) -> str:
        """The table as LaTeX, with a caption that names the suite. It needs booktabs."""
        caption = f"\\caption{{{tables.in_latex(self._heading())}.}}\n"
        body = "\n".join(
            f"\\resizebox{{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}}{{!}}{{%\n{each}}}\n"
            for each in map(tables.latex, self._tables())
        )
        return f"\\begin{{table}}\n\\centering\n{caption}{body}\\end{{table}}\n"

    def csv(self) -> str:
        """A row for each figure."""
        first = self.methods[0].runs[0]
        about = {"suite": first.suite, "size": first.size, "seed": first.seed}
        about |= {"complete": str(first.complete).lower()}
        rows: list[Sequence[object]] = [
            ("method", "runs", "measure", "other", "value", "low", "high", *about)
        ]
        for place, method in enumerate(self.methods):
            figures = [(name, "", column[place]) for name, column in self._columns().items()]
            figures += [
                ("probability of improvement", other, chance)
                for (name, other), chance in self.improvements.items()
                if name == method.name
            ]
            rows += [
                (method.name, len(method.runs), *what, each.score, *each.interval, *about.values())
                for *what, each in figures
                if each
            ]
        return tables.as_csv(rows)

    def as_dict(self) -> dict[str, Any]:
        """The report as its JSON holds it, with every run's own result."""
        methods = [
            asdict(each.tracks[MAIN]) | asdict(each) | {"runs": [r.as_dict() for r in each.runs]}
            for each in self.methods
        ]
        improvements = [
            {"method": name, "other": other, "probability": each.score, "interval": each.interval}
            for (name, other), each in self.improvements.items()
        ]
        top = {"format": FORMAT, "complete": self.methods[0].runs[0].complete}
        return top | {"methods": methods, "improvements": improvements}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the table as .md, .tex, .csv or .json, or its plot as .png, .svg or .pdf."""
        file = user_path(path)
        suffix = choice("kind of file", file.suffix.lower(), SUFFIXES)
        texts = {".md": self.markdown, ".tex": self.latex, ".csv": self.csv}
        texts[".json"] = lambda: json.dumps(self.as_dict(), indent=2) + "\n"
        write_atomically(file, texts[suffix]() if suffix in texts else self._plot(suffix[1:]))

    def __str__(self) -> str:
        return "\n\n".join([f"{self._heading()}.", *map(tables.aligned, self._tables())])

    def _repr_markdown_(self) -> str:
        return self.markdown()

    def _plot(self, kind: str) -> bytes:
        require_extra("report", "A plot", "matplotlib")
        from card_envs.training.suite.plot import draw

        return draw(self._heading(), [each.name for each in self.methods], self._columns(), kind)

    def _heading(self) -> str:
        return self.methods[0].runs[0].heading

    def _columns(self) -> dict[str, list[Estimate | None]]:
        first, methods = self.methods[0], self.methods
        columns: dict[str, list[Estimate | None]] = {
            "score" if first.runs[0].complete else "partial score": [
                m.tracks[MAIN] for m in methods
            ],
            "IQM": [each.iqm for each in methods],
        }
        for track in dict.fromkeys(
            name for each in methods for name in each.tracks if name != MAIN
        ):
            columns[f"{track} track"] = [each.tracks.get(track) for each in methods]
        for game in first.games:
            columns[find_game(game).title] = [each.games[game] for each in methods]
        return {name: column for name, column in columns.items() if any(column)}

    def _tables(self) -> list[tables.Rows]:
        columns = {"method": [each.name for each in self.methods]}
        if any(each.iqm for each in self.methods):
            columns["runs"] = [str(len(each.runs)) for each in self.methods]
        columns |= {name: [str(x or "") for x in each] for name, each in self._columns().items()}
        scores = [list(columns), *zip(*columns.values(), strict=True)]
        chances = [(*pair, str(chance)) for pair, chance in self.improvements.items()]
        heading = "method", "other", "probability of improvement"
        return [scores, [heading, *chances]] if chances else [scores]


def report(results: Sequence[Score | str | os.PathLike[str]]) -> Report:
    """One table from scores, or from their files. Those with one name are runs of one method.

    They must be of the same suite, size, seed and games.
    """
    if not isinstance(results, list | tuple) or not 1 <= len(results) <= MAX_RESULTS:
        raise ValueError(
            f"A report takes a list of 1 to {MAX_RESULTS:,} scores, or of their files."
        )
    scores = [each if isinstance(each, Score) else Score.load(each) for each in results]
    groups: dict[str, list[Score]] = {}
    for each in scores:
        _check_alike(scores[0], each, groups.setdefault(each.name, []))
        groups[each.name].append(each)
    methods = [_method(name, runs) for name, runs in groups.items()]
    improvements = {}
    for first, second in combinations([each for each in methods if each.iqm], 2):
        from card_envs.training.suite.over_seeds import probability_of_improvement

        chance = probability_of_improvement(_by_game(first.runs), _by_game(second.runs))
        improvements[first.name, second.name] = chance
    return Report(methods, improvements)


def _check_alike(first: Score, other: Score, same_name: Sequence[Score]) -> None:
    for what in "suite", "size", "seed", "games":
        one, two = (getattr(each, what) for each in (first, other))
        one, two = (", ".join(one), ", ".join(two)) if what == "games" else (one, two)
        if one != two:
            raise ValueError(
                f"{shown(first.name)} has {what} {one}, and {shown(other.name)} has {two}. "
                "One table takes only results that are alike in that."
            )
    if any(each.cells == other.cells for each in same_name):
        raise ValueError(
            f"A result of {shown(other.name)} is given twice. Its runs must be trained apart."
        )


def _method(name: str, runs: list[Score]) -> Method:
    if len(runs) == 1:
        return Method(name, runs, runs[0].games, runs[0].tracks, None)
    require_extra("report", "A report over several runs", "scipy")
    from card_envs.training.suite.over_seeds import interquartile_mean

    games, tracks = _means([run.games for run in runs]), _means([run.tracks for run in runs])
    return Method(name, runs, games, tracks, interquartile_mean(_by_game(runs)))


def _means(runs: Sequence[dict[str, Estimate]]) -> dict[str, Estimate]:
    """For each figure that all runs have: its mean, with Student's interval."""
    shared = [name for name in runs[0] if all(name in run for run in runs)]
    columns = {name: [run[name].score for run in runs] for name in shared}
    return {name: Estimate(fmean(x), student_interval(x, np.inf)) for name, x in columns.items()}


def _by_game(runs: Sequence[Score]) -> Any:
    return np.transpose([[each.score for each in run.games.values()] for run in runs])
