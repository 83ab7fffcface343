"""Playing a game at length, under all its options, with every check on."""

import itertools
import logging
import mmap
import os
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, SupportsIndex

import numpy as np

from card_envs.diagnostics.audit import Audit, Fault
from card_envs.engine.checks import checked_seed, whole_number
from card_envs.engine.game import Game
from card_envs.engine.options import Option, Rules
from card_envs.engine.registry import GameRef

DECISIONS, MAX_DECISIONS = 10**8, 10**12
_MOST_VARIANTS, _MOST_VALUES = 2048, 32
_SHORT_GAME = 40  # a step limit that truncates games in every phase


@dataclass(frozen=True)
class Soak:
    """What a soak test played, and what it found."""

    game: str
    seed: int
    variants: int
    """How many different sets of options were played."""
    decisions: int
    won: int
    truncated: int
    counted_cards: bool
    """Whether the game has `cards_add_up`."""
    seconds: float
    memory_mb: tuple[float, float] | None
    """Resident memory after the first tenth and at the end, where the system tells."""
    fault: str | None
    """What went wrong first. Play stopped there."""


def soak(
    game: str, decisions: SupportsIndex = DECISIONS, seed: SupportsIndex | None = 0, **rules: Any
) -> Soak:
    """Play at least that many decisions. `rules` fix some options; the others take all values.

    Numba reads its bounds-check flag once, on import, so play happens in a new process.
    """
    ref = GameRef(game)
    ref.game.rules(rules)
    job = (ref, rules, whole_number("decisions", decisions, 1, MAX_DECISIONS), checked_seed(seed))
    flags = {"NUMBA_BOUNDSCHECK": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    with tempfile.TemporaryDirectory() as folder:
        mailbox = Path(folder, "soak")
        mailbox.write_bytes(pickle.dumps(job))
        script = f"import sys, {__name__} as soak; soak.serve(sys.argv[1])"
        child = subprocess.run([sys.executable, "-c", script, mailbox], env=os.environ | flags)
        if child.returncode:
            raise ChildProcessError(
                f"The soak of {ref.game.id} died with status {child.returncode}."
            )
        result: Soak = pickle.loads(mailbox.read_bytes())
    return result


def serve(mailbox: str) -> None:
    """The new process's work: read the job from a file, and write the result in its place."""
    log = logging.getLogger("card_envs")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    with suppress(KeyboardInterrupt):  # the parent gets it too, and says so
        Path(mailbox).write_bytes(
            pickle.dumps(play_here(*pickle.loads(Path(mailbox).read_bytes())))
        )
        return
    sys.exit(1)


def play_here(ref: GameRef, fixed: Rules, decisions: int, seed: int) -> Soak:
    """Run a soak test in this process."""
    variants = variants_of(ref.game, fixed, seed)
    audit, began = Audit(ref, variants, seed), time.perf_counter()
    early, fault = None, None
    try:
        while audit.decisions < decisions:
            audit.play_round()
            if early is None and 10 * audit.decisions >= decisions:
                early = _resident_mb()
    except Fault as error:
        fault = str(error)
    late = _resident_mb()
    return Soak(
        game=ref.game.id,
        seed=seed,
        variants=len(variants),
        decisions=audit.decisions,
        won=audit.won,
        truncated=audit.truncated,
        counted_cards=ref.game.cards_add_up is not None,
        seconds=round(time.perf_counter() - began, 1),
        memory_mb=(early, late) if early and late else None,
        fault=fault,
    )


def variants_of(game: Game, fixed: Mapping[str, object], seed: int) -> list[Rules]:
    """Every combination of options that the game takes, or a sample if there are too many."""
    defaults = game.rules(fixed)
    values = {
        option.name: [fixed[option.name]] if option.name in fixed else _values(option, defaults)
        for option in game.options
    }
    variants = list(_accepted(game, values))
    order = np.random.default_rng(seed).permutation(len(variants))
    return [variants[index] for index in order[:_MOST_VARIANTS]]


def _values(option: Option, defaults: Rules) -> Sequence[object]:
    """The values of an option to try. None stands for the default."""
    default = defaults[option.name]
    if option.name == "max_steps":
        return [None, _SHORT_GAME]
    if isinstance(default, bool):
        return [False, True]
    if isinstance(default, int):
        return sorted(
            {round(value) for value in np.linspace(option.low, option.high, _MOST_VALUES)}
        )
    return [None]


def _accepted(game: Game, values: Mapping[str, Sequence[object]]) -> Iterator[Rules]:
    for combination in itertools.product(*values.values()):
        given = zip(values, combination, strict=True)
        with suppress(ValueError):  # these options don't go together
            yield game.rules({name: value for name, value in given if value is not None})


def _resident_mb() -> float | None:
    try:
        pages = int(Path("/proc/self/statm").read_text().split()[1])
    except OSError:
        return None
    return round(pages * mmap.PAGESIZE / 1e6, 1)
