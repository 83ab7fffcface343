"""The speed of our games beside other card environments, all measured in one run."""

import importlib.metadata
import importlib.util
import os
import platform
import re
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import card_envs
from card_envs.diagnostics.speed.clock import Case, time_in_turns
from card_envs.diagnostics.speed.ours import MEASURES
from card_envs.diagnostics.speed.peers import peer_cases
from card_envs.engine.checks import choice, whole_number
from card_envs.engine.registry import find_game

_NEED_TRAIN = ("vec_env", "maskable_ppo", "training", "training_limit")
_PEERS_OF = {"vector_env": "vec_env", "evaluate": "tables"}
_PACKAGES = ("numba", "numpy", "open_spiel", "rlcard", "pettingzoo", "pgx", "jax", "torch")


def benchmark(
    games: Sequence[str], measures: Sequence[str], rounds: int, seconds: float, peers: bool
) -> dict[str, Any]:
    """Time each measure for `seconds` in each of `rounds`. No `measures` means all that can run."""
    games = [find_game(game).name for game in games]
    chosen = [choice("measure", measure, MEASURES) for measure in measures]
    trainable = importlib.util.find_spec("sb3_contrib")
    chosen = chosen or [measure for measure in MEASURES if trainable or measure not in _NEED_TRAIN]
    rounds = whole_number("rounds", rounds, 1, 1000)
    if not 0 < seconds <= 600:
        raise ValueError(f"seconds must be above 0 and at most 600, not {seconds}.")

    others = list(peer_cases()) if peers else []
    cases: list[Case] = []
    for measure in chosen:
        prepare, against = MEASURES[measure]
        kind, cores = _PEERS_OF.get(measure, measure), 2 if measure.endswith("threads_2") else 1
        cases += [case for case in others if case.measure == kind and case not in cases]
        cases += [Case(game, measure, partial(prepare, game), against, cores) for game in games]
    return {
        "machine": _machine(),
        "sizes": {game: _sizes(game) for game in games},
        "timings": [asdict(timing) for timing in time_in_turns(cases, rounds, seconds)],
    }


def _sizes(game: str) -> dict[str, int]:
    tables = card_envs.Tables(game, 1000, seed=0)
    held = [*vars(tables).values(), tables.games.states, *vars(tables.games.log).values()]
    arrays = [value for value in held if isinstance(value, np.ndarray)]
    return {
        "observation": tables.observations.shape[1],
        "actions": tables.masks.shape[1],
        "bytes_a_table": sum(array.nbytes for array in arrays) // len(tables),
    }


def _machine() -> dict[str, Any]:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text() if info.exists() else "")
    installed = {
        each.name.replace("-", "_"): each.version for each in importlib.metadata.distributions()
    }
    return {
        "processor": model[1] if model else platform.processor(),
        "cores": os.cpu_count(),
        "python": platform.python_version(),
        "card_envs": card_envs.__version__,
        **{name: installed[name] for name in _PACKAGES if name in installed},
    }
