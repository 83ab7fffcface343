"""The folder in which a score or a tournament keeps its progress and its results."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from card_envs.engine.checks import flag
from card_envs.system.files import claim_folder, discard, user_path


@dataclass(frozen=True)
class ResultFolder:
    """A folder, if there is one, and what to do about the work that it already holds."""

    kind: str
    """What is played, for messages."""
    path: Path | None
    resume: bool
    overwrite: bool

    @classmethod
    def of(
        cls, kind: str, out: str | os.PathLike[str] | None, resume: bool, overwrite: bool
    ) -> ResultFolder:
        """The folder that a user's arguments ask for."""
        if flag("resume", resume) & flag("overwrite", overwrite):
            raise ValueError(f"A {kind} is either resumed or overwritten. Ask for one of them.")
        if out is None and (resume or overwrite):
            wish = "resume" if resume else "overwrite"
            raise ValueError(f"There is no {kind} to {wish}. Name its folder with --out.")
        return cls(kind, None if out is None else user_path(out), resume, overwrite)

    @contextmanager
    def claimed(self, patterns: Iterable[str]) -> Iterator[None]:
        """Keep other writers out. Files that match are resumed, removed, or a reason to refuse."""
        if self.path is None:
            yield
            return
        with claim_folder(self.path):
            earlier = [file for each in patterns for file in self.path.glob(each) if file.is_file()]
            if earlier and not (self.resume or self.overwrite):
                raise ValueError(
                    f"{self.path} already holds a {self.kind}. Carry on with --resume, replace it "
                    "with --overwrite, or choose another --out."
                )
            for file in earlier if self.overwrite else ():
                discard(file)
            yield
