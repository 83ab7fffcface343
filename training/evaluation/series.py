"""A long series of matches that can stop and resume, such as a score or a tournament."""

import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any, Generic, TypeVar

import numpy as np

from card_envs.agents.text.cache import REPLIES_FILE, caching
from card_envs.engine.checks import shown
from card_envs.engine.decisions import Agent, name_of
from card_envs.system.files import discard, side_file, write_atomically
from card_envs.training.evaluation.folder import ResultFolder
from card_envs.training.evaluation.identity import fingerprint, identity, source_hash
from card_envs.training.evaluation.journal import ADVICE, JOURNAL_FILE, Journal, Key
from card_envs.training.evaluation.matches import Batch, Match, Played, Stopped
from card_envs.training.evaluation.parts import is_users, text_agents
from card_envs.training.evaluation.playing import must_play_in_order
from card_envs.training.parallel.workers import Workers

Result = TypeVar("Result")

_REPLAYED_DEALS, _REPLAY_SECONDS = 32, 10  # of each match, and in all
_log = logging.getLogger("card_envs.evaluation")


class Series(ABC, Generic[Result]):
    """Matches that make one result. A subclass sets these attributes, and makes the result."""

    agents: Sequence[Agent]
    matches: Sequence[Match]
    deals: Sequence[int]
    """How many each match has."""
    about: Mapping[str, Any]
    """All that decides the result, besides the agents."""
    files: Mapping[str, Callable[[Result], str | bytes]]
    """The result's files, and how to make each."""
    other_files: Sequence[str] = ()
    """Patterns for any other files that earlier work of this kind may have left."""

    @abstractmethod
    def result(self, played: dict[int, Played]) -> Result:
        """The result of all deals, given by the match's number."""

    @abstractmethod
    def so_far(self, played: dict[int, Played]) -> Result | None:
        """What can be said after a part of the deals."""

    def finished(self, number: int) -> None:
        """Note that a match has ended."""

    def run(self, folder: ResultFolder, workers: Workers) -> Result:
        """Play what the folder lacks, and write the result's files there."""
        models = [model for agent in self.agents for model in text_agents(agent)]
        with (
            folder.claimed([JOURNAL_FILE, REPLIES_FILE, *self.files, *self.other_files]),
            caching(models, folder.path and folder.path / REPLIES_FILE),
        ):
            journal = Journal(folder, self._header(), self.matches, self.deals)
            if (journal.batches or workers.elsewhere) and must_play_in_order(self.matches):
                journal.batches, workers = {}, Workers()
            self._replay(journal)
            journal.save()
            files = {folder.path / name: self.files[name] for name in self.files if folder.path}
            for file in filter(lambda file: file.is_file(), files):
                discard(file)
            result = self._play(journal, workers)
            for file, form in files.items():
                with side_file(file):  # resuming makes it again
                    write_atomically(file, form(result))
        return result

    def _header(self) -> dict[str, Any]:
        traits = {"agents": identity, "fingerprints": fingerprint, "sources": source_hash}
        return {**self.about} | {key: [*map(trait, self.agents)] for key, trait in traits.items()}

    def _play(self, journal: Journal, workers: Workers) -> Result:
        keys = list(journal.missing())
        with closing(workers.run(partial(_play_batch, self.matches), keys)) as batches:
            for key, batch in zip(keys, batches, strict=True):
                if failure := batch.failure:
                    journal.batches[key] = batch.played  # it is not whole, so not for the file
                    raise Stopped(failure, self.so_far(journal.played())) from failure.__cause__
                journal.add(key, batch.played)
                if key[2] == self.deals[key[0]]:
                    self.finished(key[0])
        return self.result(journal.played())

    def _replay(self, journal: Journal) -> None:
        """Play the first kept deals again, and refuse a user's agent that now plays otherwise.

        Each such agent replays one batch, and more while there is time. No language model does.
        """
        played, deadline = journal.played(), time.monotonic() + _REPLAY_SECONDS
        checked, exempt = set[int](), {id(agent) for agent in self.agents if text_agents(agent)}
        for number, deals in self._first_batches(journal):
            match = replace(self.matches[number], reseeds=journal.header["format"] > 1)
            own = {id(agent): shown(name_of(agent)) for agent in match.agents if is_users(agent)}
            late = time.monotonic() > deadline
            if not own or exempt & own.keys() or (late and checked >= own.keys()):
                continue
            checked |= own.keys()
            before = np.stack([played[number].winners[deals], played[number].steps[deals]])
            if np.array_equal(now := _outcomes(match, deals), before):
                continue
            who = " or ".join(own.values())
            if np.array_equal(now, _outcomes(match, deals)):
                raise ValueError(
                    f"The agent {who} has changed since {journal.file} began: it plays the same "
                    f"deals differently. {ADVICE}"
                )
            exempt |= own.keys()
            _log.warning("The agent %s never plays alike twice, so a change may not show.", who)

    def _first_batches(self, journal: Journal) -> list[tuple[int, range]]:
        """The kept batches at the start of each match, the earliest first."""
        gaps = {number: start for number, start, _ in reversed(list(journal.missing()))}
        found = [
            (number, batch)
            for number, (match, deals) in enumerate(zip(self.matches, self.deals, strict=True))
            for batch in match.batches(deals)
            if batch.start < _REPLAYED_DEALS and batch.stop <= gaps.get(number, deals)
        ]
        return sorted(found, key=lambda each: each[1].start)


def _play_batch(matches: Sequence[Match], key: Key) -> Batch:
    return matches[key[0]].play(range(*key[1:]))


def _outcomes(match: Match, deals: range) -> Any:
    batch = match.play(deals)
    if batch.failure:
        raise Stopped(batch.failure) from batch.failure.__cause__
    return np.stack([batch.played.winners, batch.played.steps])
