"""Rows of text as plain columns, Markdown, LaTeX and CSV. Whatever a cell holds stays text."""

import csv
import io
import re
from collections.abc import Sequence

from rich.cells import cell_len, set_cell_size

from card_envs.text.plain import not_a_formula, printable

Rows = Sequence[Sequence[str]]
"""A table's rows, of which the first is the heading."""

_LATEX = str.maketrans(
    {char: f"\\{char}" for char in "#$%&_{}"}
    | {char: f"{{{char}}}" for char in "[]*`'-"}  # they may join what stands before them
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


def aligned(rows: Rows) -> str:
    """Plain text in columns."""
    safe = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*safe, strict=True)]
    return "\n".join("  ".join(map(set_cell_size, row, widths)).rstrip() for row in safe)


def markdown(rows: Rows) -> str:
    """A Markdown table."""
    heading, *body = ([_in_markdown(cell) for cell in row] for row in rows)
    lines = heading, ["---"] * len(heading), *body
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _in_markdown(text: str) -> str:
    """Text, escaped for Markdown. An underscore inside a word means nothing there, and stays."""
    return re.sub(r"[\\`*\[\]<>|&~$@#:]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text))


def latex(rows: Rows) -> str:
    """A `tabular` with the rules of the booktabs package."""
    heading, *body = (" & ".join(map(in_latex, row)) + r" \\" for row in rows)
    begin = rf"\begin{{tabular}}{{l{'r' * (len(rows[0]) - 1)}}}"
    lines = begin, r"\toprule", heading, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"
    return "\n".join(lines) + "\n"


def in_latex(text: str) -> str:
    """Text, escaped for LaTeX."""
    return re.sub(r"(?<=\w)\{-\}(?=\w)", "-", printable(text).translate(_LATEX))


def as_csv(rows: Sequence[Sequence[object]]) -> str:
    """CSV, in which no text passes for a formula."""
    text = io.StringIO()
    safe = ([not_a_formula(x) if isinstance(x, str) else x for x in row] for row in rows)
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(safe)
    return text.getvalue()
