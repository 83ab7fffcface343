"""Timing several things fairly: in turns, so that a busy moment slows them all."""

import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

Work = Callable[[], tuple[int, float]]
"""Does a little work, and returns how many steps and how many games that was."""


@dataclass(frozen=True)
class Case:
    """One thing to time."""

    subject: str
    """A game of ours, or a peer."""
    measure: str
    prepare: Callable[[], Work]
    against: str | None = None
    """What this is compared with: a peer, or another measure of the same subject."""
    cores: int = 1


@dataclass(frozen=True)
class Timing:
    """How fast a case ran."""

    subject: str
    measure: str
    rate: float
    """Steps a second: the median over the rounds."""
    spread: tuple[float, float]
    """The slowest and the fastest round."""
    games_a_second: float
    against: str | None
    ratio: float | None
    """The rate divided by the other's."""


@contextmanager
def _on_cores(count: int) -> Iterator[None]:
    """Keep this thread, and those that it starts, to so many cores. Only Linux can."""
    if sys.platform != "linux":
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(cores)[-count:])
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def _rates(work: Work, seconds: float) -> tuple[float, float]:
    """Steps and games a second, over at least that long."""
    steps, games = 0, 0.0
    start = time.perf_counter()
    while (elapsed := time.perf_counter() - start) < seconds or not steps:
        more_steps, more_games = work()
        steps, games = steps + more_steps, games + more_games
    return steps / elapsed, games / elapsed


def time_in_turns(cases: Sequence[Case], rounds: int, seconds: float) -> list[Timing]:
    """Time each case for `seconds` in each of `rounds`, after a warm-up."""
    works = []
    for case in cases:
        with _on_cores(case.cores):
            works.append(case.prepare())
            works[-1]()  # compiles
            _rates(works[-1], seconds / 2)
    samples: list[list[tuple[float, float]]] = [[] for _ in cases]
    for _ in range(rounds):
        for case, work, sample in zip(cases, works, samples, strict=True):
            with _on_cores(case.cores):
                sample.append(_rates(work, seconds))
    rates = [[rate for rate, _ in sample] for sample in samples]
    by_subject = {case.subject: each for case, each in zip(cases, rates, strict=True)}
    by_case = {(case.subject, case.measure): each for case, each in zip(cases, rates, strict=True)}
    timings = []
    for case, own, sample in zip(cases, rates, samples, strict=True):
        other = case.against or ""
        peer = by_case.get((case.subject, other)) or by_subject.get(other)
        ratio = statistics.median(own) / statistics.median(peer) if peer else None
        games = statistics.fmean(games for _, games in sample)
        rate, spread = statistics.median(own), (min(own), max(own))
        against = case.against if peer else None
        timings.append(Timing(case.subject, case.measure, rate, spread, games, against, ratio))
    return timings
