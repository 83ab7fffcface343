"""Methods as one table, and its forms: text, Markdown, LaTeX, CSV, JSON and a plot."""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from card_envs.engine.checks import choice
from card_envs.engine.registry import find_game
from card_envs.system.extras import require_extra
from card_envs.system.files import user_path, write_atomically
from card_envs.training.suite import tables
from card_envs.training.suite.methods import Method
from card_envs.training.suite.protocol import MAIN
from card_envs.training.suite.scores import Estimate

FORMAT = 1
SUFFIXES = (".md", ".tex", ".csv", ".json", ".png", ".svg", ".pdf")


@dataclass(frozen=True)
class Report:
    """A table with a row for each method."""

    methods: list[Method]
    """The table's rows."""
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
        """The table as CSV, with a row for each figure."""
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
            if (rate := method.unusable_rate) is not None:
                what = ["unusable rate", ""]
                rows.append((method.name, len(method.runs), *what, rate, "", "", *about.values()))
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
        if any(
            rates := ["" if (x := m.unusable_rate) is None else f"{x:.1%}" for m in self.methods]
        ):
            columns["unusable replies"] = rates
        scores = [list(columns), *zip(*columns.values(), strict=True)]
        chances = [(*pair, str(chance)) for pair, chance in self.improvements.items()]
        heading = "method", "other", "probability of improvement"
        return [scores, [heading, *chances]] if chances else [scores]
