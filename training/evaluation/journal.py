"""The finished batches of a score or a tournament, and the file from which they resume."""

import json
import logging
import re
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from card_envs.engine.checks import shown
from card_envs.records.jsonlines import at_line, read_lines
from card_envs.system.files import errors_with_path, write_atomically
from card_envs.training.evaluation.folder import ResultFolder
from card_envs.training.evaluation.matches import Match, Played

FORMAT = 2
"""Format 1 has no `sources` in its header, and its batches did not seed agents' own generators."""
JOURNAL_FILE = "progress.jsonl"
ADVICE = "Resume it as it began, or use --overwrite."
_PER_AGENT = ("fingerprints", "sources")

_log = logging.getLogger("card_envs.evaluation")

Key = tuple[int, int, int]
"""A match's number, and the start and stop of a range of its deals."""


def stored_header(folder: ResultFolder) -> dict[str, Any]:
    """What the work that is to be resumed began as. It is empty for new work."""
    if not (folder.resume and folder.path):
        return {}
    if not (file := folder.path / JOURNAL_FILE).is_file():
        raise ValueError(f"There is no {folder.kind} to resume in {folder.path}. Check --out.")
    _, header = next(_lines(file), (0, None))
    return header if isinstance(header, dict) else {}


class Journal:
    """A header that says what is being played, and the batches so far, in a folder or in memory."""

    def __init__(
        self,
        folder: ResultFolder,
        header: dict[str, Any],
        matches: Sequence[Match],
        deals: Sequence[int],
    ) -> None:
        self.file = folder.path / JOURNAL_FILE if folder.path else None
        self.header = stored_header(folder) if folder.resume else {"format": FORMAT, **header}
        self.batches: dict[Key, Played] = {}
        self._matches, self._deals = matches, deals
        if folder.resume and self.file:
            _check_same(folder.kind, self.file, self.header, header)
            self._read(self.file)

    def missing(self) -> Iterator[Key]:
        """The matches' batches, less the deals that are kept, in whatever batches those were."""
        for number, (match, deals) in enumerate(zip(self._matches, self._deals, strict=True)):
            due = np.ones(deals, np.bool_)
            for _, start, stop in (key for key in self.batches if key[0] == number):
                due[start:stop] = False
            for batch in match.batches(deals):
                edges = np.diff(due[batch.start : batch.stop], prepend=False, append=False)
                for start, stop in (batch.start + np.flatnonzero(edges)).reshape(-1, 2).tolist():
                    yield number, start, stop

    def played(self) -> dict[int, Played]:
        """For each match that has begun, its finished deals in order."""
        parts: dict[int, list[Played]] = {}
        for key in sorted(key for key, played in self.batches.items() if played):
            parts.setdefault(key[0], []).append(self.batches[key])
        return {number: Played.joined(each) for number, each in parts.items()}

    def save(self) -> None:
        """Write the file anew, and so without any line that a crash cut off."""
        if self.file:
            lines = (_line(*each) for each in self.batches.items())
            write_atomically(self.file, "".join([json.dumps(self.header) + "\n", *lines]))

    def add(self, key: Key, played: Played) -> None:
        """Keep a batch, and append it to the file."""
        self.batches[key] = played
        if self.file:
            with (
                errors_with_path(self.file),
                self.file.open("a", encoding="utf-8", newline="\n") as file,
            ):
                file.write(_line(key, played))

    def _read(self, file: Path) -> None:
        for number, line in list(_lines(file))[1:]:
            try:
                match, start, stop = map(int, line["batch"])
                deals = range(self._deals[match])[start:stop]
                shape = len(deals), self._matches[match].rules["players"]
                self.batches[match, start, stop] = Played(
                    np.array(line["winners"], np.uint8).reshape(shape),
                    np.array(line["steps"], np.int32).reshape(shape),
                    [{name: int(n) for name, n in each.items()} for each in line["counts"]],
                )
            except (AttributeError, LookupError, OverflowError, TypeError, ValueError):
                raise at_line(file, number, "It is damaged. Remove it, and resume.") from None
            counts = self.batches[match, start, stop].counts
            if any(each.get("unusable_replies") and "forfeits" not in each for each in counts):
                del self.batches[match, start, stop]  # in format 1, such replies moved at random


def _lines(file: Path) -> Iterator[tuple[int, Any]]:
    with warnings.catch_warnings(action="ignore"):  # a batch that is cut off is played again
        return iter(list(read_lines(file)))


def _check_same(kind: str, file: Path, stored: dict[str, Any], header: dict[str, Any]) -> None:
    if stored.get("format") not in range(1, FORMAT + 1):
        raise ValueError(f"{file} is damaged, or in a newer format. Upgrade card-envs to open it.")
    if stored["format"] == 1:  # it names the folder ./ppo-v2 without the dot
        header = header | {"agents": [re.sub(r"(^|@)\./", r"\1", x) for x in header["agents"]]}
    for name, value in header.items():
        if name not in _PER_AGENT and stored.get(name) != value:
            raise ValueError(
                f"{file} is of a {kind} with {name} = {shown(stored.get(name))}, not "
                f"{shown(value)}. {ADVICE}"
            )
    for place, agent in enumerate(header["agents"]):
        for name in (name for name in _PER_AGENT if isinstance(stored.get(name), list)):
            if stored[name][place : place + 1] != [header[name][place]]:
                raise ValueError(
                    f"The agent {shown(agent)} has changed since {file} began. {ADVICE}"
                )
        if "fingerprints" not in stored and header["fingerprints"][place]:
            _log.warning("%s does not tell whether %s has changed since.", file, shown(agent))


def _line(key: Key, played: Played) -> str:
    winners, steps = played.winners.ravel().tolist(), played.steps.ravel().tolist()
    line = {"batch": key, "winners": winners, "steps": steps, "counts": played.counts}
    return json.dumps(line, separators=(",", ":")) + "\n"
