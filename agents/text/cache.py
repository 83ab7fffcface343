"""Paid replies on disk, in SQLite, which takes several writers and survives a kill."""

import hashlib
import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

FORMAT = 1
REPLIES_FILE = "replies.sqlite"
_LOCK_SECONDS = 60


@dataclass(frozen=True)
class ReplyCache:
    """One agent's replies in a file that others may share. Without a path, nothing is kept."""

    path: Path | None
    owner: str

    def key(self, question: object, seed: int) -> str:
        """What a reply is kept under. The seed tells apart two decisions that read alike."""
        return hashlib.sha256(json.dumps([self.owner, seed, question]).encode()).hexdigest()

    def read(self, keys: Iterable[str]) -> dict[str, str]:
        """The replies that are kept under any of these keys."""
        if self.path is None:
            return {}
        with _opened(self.path) as file:
            query = "SELECT key, reply FROM replies WHERE key = ?"
            return {k: json.loads(text) for key in keys for k, text in file.execute(query, [key])}

    def write(self, replies: Mapping[str, str]) -> None:
        """Keep replies, as JSON strings, since a reply can hold half a character."""
        if self.path is not None:
            with _opened(self.path) as file:
                rows = [(key, json.dumps(reply)) for key, reply in replies.items()]
                file.executemany("INSERT OR IGNORE INTO replies VALUES (?, ?)", rows)


@contextmanager
def caching(agents: Iterable[object], path: Path | None) -> Iterator[None]:
    """Meanwhile keep in this file the replies of each `TextAgent` that has no file of its own."""
    namesakes = Counter[str]()
    with ExitStack() as stack:
        for agent in agents:
            cache = getattr(agent, "cache", None)
            if path and isinstance(cache, ReplyCache) and cache.path is None:
                stack.callback(setattr, agent, "cache", cache)
                owner = cache.owner + "\n" * namesakes[cache.owner]  # they may be other models
                vars(agent)["cache"] = ReplyCache(path.absolute(), owner)
                namesakes[cache.owner] += 1
        yield


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, _LOCK_SECONDS)) as file, file:
            file.execute("BEGIN IMMEDIATE")
            (version,) = file.execute("PRAGMA user_version").fetchone()
            if version > FORMAT:
                raise ValueError(f"{path} is in a newer format. Upgrade card-envs to open it.")
            if not version:
                file.execute("CREATE TABLE replies (key TEXT PRIMARY KEY, reply TEXT NOT NULL)")
                file.execute(f"PRAGMA user_version = {FORMAT}")
            yield file
    except (sqlite3.Error, OSError) as error:
        raise ValueError(f"Can't keep replies in {path}: {error}.") from error
