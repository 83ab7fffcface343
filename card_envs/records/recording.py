"""Writing games to a new file as they are played, so that stopping early loses none."""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from card_envs.records.record import Record, as_line
from card_envs.system.files import claim_file, errors_with_path, user_path
from card_envs.system.signals import defer_signals

Keep = Callable[[list[Record]], None]
Writer = Callable[[Path], AbstractContextManager[Keep]]


@contextmanager
def new_file(path: str | os.PathLike[str], writer: Writer) -> Iterator[Keep]:
    """Open a file that holds nothing yet, to add games to. A signal waits for each addition."""
    target = user_path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    with claim_file(target):
        if target.is_file() and target.stat().st_size:
            raise ValueError(
                f"{target} already exists. Record to another file, or remove that one."
            )
        with writer(target) as add:

            def keep(records: list[Record]) -> None:
                with defer_signals(), errors_with_path(target):
                    add(records)

            yield keep


@contextmanager
def json_lines(target: Path) -> Iterator[Keep]:
    """A writer of games as records. Lines reach the file at once, so even a crash loses none."""
    file = target.open("w", encoding="utf-8", newline="\n")

    def add(records: list[Record]) -> None:
        file.writelines(map(as_line, records))
        file.flush()

    try:
        yield add
    finally:
        with errors_with_path(target):
            file.close()
