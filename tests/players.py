"""Agents as users write them, for tests to enter by `tests.players:name`."""

import os
import random
import signal
import threading
from collections import Counter
from pathlib import Path

import numpy as np

from card_envs.agents import load_agent

_RNG = np.random.default_rng(0)


def lowest(observation):
    return int(np.flatnonzero(observation["action_mask"])[0])


def illegal(observation):
    return int(np.flatnonzero(observation["action_mask"] == 0)[0])


class Counting:
    """Remembers how many decisions it has made in each game, and plays by that."""

    def __init__(self):
        self.made, self.counts = {}, Counter()

    def act(self, decisions):
        actions = []
        for row, key in enumerate(zip(decisions.tables, decisions.seats, strict=True)):
            self.made[key] = 0 if decisions.starts[row] else self.made[key] + 1
            self.counts["games"] += int(decisions.starts[row])
            legal = np.flatnonzero(decisions.masks[row])
            actions.append(legal[self.made[key] % len(legal)])
        return actions


class Fragile:
    """Plays at random in batches of 20 games, and raises once it has started `games` games."""

    name, batch_games = "fragile", 20

    def __init__(self, games=50, error=KeyError):
        self.left, self.error, self.started = games, error, 0

    def act(self, decisions):
        self.started += int(decisions.starts.sum())
        if self.started > self.left:
            raise self.error("worn out")
        return load_agent("random", decisions.game).act(decisions)


class Mortal(Counting):
    """The first worker that finds the file `fuse` removes it, and kills itself in mid-batch."""

    batch_games = 20

    def __init__(self, fuse):
        super().__init__()
        self.fuse, self.home = Path(fuse), os.getpid()

    def act(self, decisions):
        if os.getpid() != self.home and not decisions.starts.any():
            try:
                self.fuse.unlink()
            except FileNotFoundError:
                pass
            else:
                os.kill(os.getpid(), signal.SIGKILL)
        return super().act(decisions)


class Locked(Counting):
    def __init__(self):
        super().__init__()
        self.lock = threading.Lock()


class Lucky:
    """Plays at random, by a generator of its own."""

    def __init__(self):
        self.rng = np.random.default_rng(0)

    def act(self, decisions):
        return ((1 + self.rng.random(decisions.masks.shape)) * decisions.masks).argmax(axis=1)


class Restless:
    """Plays by how often it was called, in this game or any other."""

    calls = 0

    def act(self, decisions):
        self.calls += 1
        legal = map(np.flatnonzero, decisions.masks)
        return [each[self.calls // 3 % len(each)] for each in legal]


def _pick(legal):
    return int(
        legal[_RNG.integers(len(legal))] if random.random() < 0.5 else np.random.choice(legal)
    )


def gambler(observation):
    """Draws on its module's generator, and on the global ones, through a helper."""
    return _pick(np.flatnonzero(observation["action_mask"]))


_CALLS = [0]


def restless(observation):
    """Plays by a count that its module keeps."""
    _CALLS[0] += 1
    legal = np.flatnonzero(observation["action_mask"])
    return legal[_CALLS[0] // 5 % len(legal)]
