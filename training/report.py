"""Several scores as one table, with statistics over the runs of each method."""

import os
from collections.abc import Sequence

from card_envs.training.suite.methods import Method, improvements, methods_of
from card_envs.training.suite.reports import Report
from card_envs.training.suite.scores import Score, score_files

__all__ = ["Method", "Report", "report"]

MAX_RESULTS = 1000


def report(results: Sequence[Score | str | os.PathLike[str]]) -> Report:
    """One table from scores, or from their files or folders.

    Those with one name are runs of one method. All must be of the same suite, size, seed and games.
    """
    if not isinstance(results, list | tuple) or not 1 <= len(results) <= MAX_RESULTS:
        raise ValueError(
            f"A report takes a list of 1 to {MAX_RESULTS:,} scores, or of their files."
        )
    scores: list[Score] = []
    for each in results:
        scores += [each] if isinstance(each, Score) else map(Score.load, score_files(each))
    methods = methods_of(scores)
    return Report(methods, improvements(methods))
