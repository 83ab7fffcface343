"""The finished batches of a tournament or a score on disk, so that it can resume."""

import json
import logging
import warnings
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from card_envs.engine.checks import shown
from card_envs.records.jsonlines import at_line, read_lines
from card_envs.system.files import errors_with_path, write_atomically
from card_envs.training.evaluation.matches import Batch, Match, Played
from card_envs.training.parallel.workers import Workers

FORMAT = 1
JOURNAL_FILE = "progress.jsonl"

_log = logging.getLogger("card_envs.tournament")

Key = tuple[int, int, int]
"""A match's number, and the start and stop of a range of its deals."""


def stored_header(folder: Path | None, kind: str) -> dict[str, Any]:
    """What the tournament or score in a folder began as."""
    if folder is None or not (folder / JOURNAL_FILE).is_file():
        raise ValueError(f"There is no {kind} to resume. Name its folder with --out.")
    with warnings.catch_warnings(action="ignore"):
        _, header = next(read_lines(folder / JOURNAL_FILE), (0, None))
    return header if isinstance(header, dict) else {}


class Journal:
    """The first line says what is being played. Without a folder, it is kept in memory only."""

    def __init__(
        self,
        kind: str,
        folder: Path | None,
        about: Mapping[str, Any],
        matches: Sequence[Match],
        resume: bool,
        overwrite: bool,
    ) -> None:
        self._kind, self._matches = kind, matches
        self.batches: dict[Key, Played] = {}
        self._file = None if folder is None else folder / JOURNAL_FILE
        if self._file is None:
            return
        header = {"format": FORMAT, **about}
        if resume:
            self._read(self._file, header)
        elif self._file.exists() and not overwrite:
            raise ValueError(
                f"{folder} already holds a {kind}. Carry on with --resume, replace it with "
                "--overwrite, or choose another --out."
            )
        lines = [json.dumps(header) + "\n", *(_line(*each) for each in self.batches.items())]
        write_atomically(self._file, "".join(lines))  # without any line that a crash cut off

    def play_missing(self, keys: Sequence[Key], pool: Workers) -> Generator[tuple[Key, Batch]]:
        """Play the batches that it lacks, and keep those in which no agent failed."""
        waiting = [key for key in keys if key not in self.batches]
        with closing(pool.run(partial(_play, self._matches), waiting)) as batches:
            for key, batch in zip(waiting, batches, strict=True):
                if not batch.failure:
                    self._add(key, batch.played)
                yield key, batch

    def _add(self, key: Key, played: Played) -> None:
        self.batches[key] = played
        if self._file:
            with (
                errors_with_path(self._file),
                self._file.open("a", encoding="utf-8", newline="\n") as file,
            ):
                file.write(_line(key, played))

    def _read(self, file: Path, header: dict[str, Any]) -> None:
        with warnings.catch_warnings(action="ignore"):  # a batch that is cut off is played again
            lines = list(read_lines(file))
        _check_same(self._kind, file, stored_header(file.parent, self._kind), header)
        for number, line in lines[1:]:
            try:
                match, start, stop = map(int, line["batch"])
                shape = stop - start, self._matches[match].rules["players"]
                self.batches[match, start, stop] = Played(
                    np.array(line["winners"], np.uint8).reshape(shape),
                    np.array(line["steps"], np.int32).reshape(shape),
                    [{name: int(n) for name, n in each.items()} for each in line["counts"]],
                )
            except (AttributeError, LookupError, OverflowError, TypeError, ValueError):
                raise at_line(file, number, "It is damaged. Remove it, and resume.") from None


def _play(matches: Sequence[Match], key: Key) -> Batch:
    return matches[key[0]].play(range(*key[1:]))


def _check_same(kind: str, file: Path, stored: dict[str, Any], header: dict[str, Any]) -> None:
    advice = "Resume it as it began, or use --overwrite."
    for name, value in header.items():
        if name != "fingerprints" and stored.get(name) != value:
            raise ValueError(
                f"{file} is of a {kind} with {name} = {shown(stored.get(name))}, not "
                f"{shown(value)}. {advice}"
            )
    before = stored.get("fingerprints")
    for place, (agent, now) in enumerate(
        zip(header["agents"], header["fingerprints"], strict=True)
    ):
        if not isinstance(before, list):
            if now:
                _log.warning("%s does not tell whether %s has changed since.", file, shown(agent))
        elif before[place : place + 1] != [now]:
            raise ValueError(f"The agent {shown(agent)} has changed since {file} began. {advice}")


def _line(key: Key, played: Played) -> str:
    winners, steps = played.winners.ravel().tolist(), played.steps.ravel().tolist()
    line = {"batch": key, "winners": winners, "steps": steps, "counts": played.counts}
    return json.dumps(line, separators=(",", ":")) + "\n"
