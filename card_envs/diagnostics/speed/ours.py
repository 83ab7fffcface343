"""What we time of our own games: four players, and random legal play."""

import itertools
from collections.abc import Callable
from functools import partial
from statistics import fmean

import gymnasium
import numpy as np

import card_envs
from card_envs.diagnostics.playouts import random_playouts
from card_envs.diagnostics.speed import learning, peers
from card_envs.diagnostics.speed.clock import Work
from card_envs.diagnostics.speed.loops import aec_loop, random_from, script_loop, vec_env_loop
from card_envs.engine.registry import find_game
from card_envs.training.evaluate import evaluate

BATCH, LEARNERS = 4096, 1024


def _tables(game: str, count: int = BATCH, threads: int = 1) -> Work:
    """Step a batch. Long games outlast the timing, so they are counted by their mean length."""
    tables = card_envs.Tables(game, count, seed=0, threads=threads)
    length = fmean(random_playouts(card_envs.Table(game, seed), 1, seed) for seed in range(1000))

    def work() -> tuple[int, float]:
        tables.step(tables.random_actions())
        return count, count / length

    for _ in range(200):  # until the games are out of step with each other
        work()
    return work


def _write_limit(game: str) -> Work:
    """Merely filling a step's observations and masks, which no simulator can beat."""
    tables = card_envs.Tables(game, BATCH, seed=0)

    def work() -> tuple[int, int]:
        tables.observations.fill(1)
        tables.masks.fill(1)
        return BATCH, 0

    return work


def _vector_env(game: str) -> Work:
    env = gymnasium.make_vec(f"card_envs/{find_game(game).id}", LEARNERS)
    generator, info = np.random.default_rng(0), env.reset(seed=0)[1]
    resetting = 0

    def work() -> tuple[int, int]:
        nonlocal info, resetting
        _, _, terminated, truncated, info = env.step(random_from(info["action_mask"], generator))
        steps, resetting = LEARNERS - resetting, int(np.count_nonzero(terminated | truncated))
        return steps, resetting

    return work


def _playouts(game: str) -> Work:
    seeds = itertools.count()

    def work() -> tuple[int, int]:
        seed = next(seeds)
        return random_playouts(card_envs.Table(game, seed), 200, seed), 200

    return work


def _calls(game: str, call: Callable[[card_envs.Table, int], object]) -> Work:
    tables = card_envs.Tables(game, 100, seed=0, autoreset=False)
    for _ in range(20):
        tables.step(tables.random_actions(), where=~tables.terminated)
    each = [tables.table(index) for index in range(len(tables))]

    def work() -> tuple[int, int]:
        for index, table in enumerate(each):
            call(table, index)
        return len(each), 0

    return work


def _evaluation(game: str) -> Work:
    """Evaluate the heuristic against random play at the smallest table. Its steps are games."""
    seeds, players = itertools.count(), find_game(game).player_counts[0]

    def work() -> tuple[int, int]:
        games = evaluate(game, "heuristic", "random", 4096, next(seeds), players=players).games
        return games, games

    return work


def _start(game: str) -> Work:
    return script_loop(
        f"import card_envs\nenv = card_envs.env({game!r})\nenv.reset(seed=0)\n"
        "env.step(env.last()[0]['action_mask'].argmax())"
    )


MEASURES: dict[str, tuple[Callable[[str], Work], str | None]] = {
    "tables": (_tables, peers.OPEN_SPIEL),
    "tables_40960": (partial(_tables, count=10 * BATCH), "tables"),
    "tables_40960_threads_2": (partial(_tables, count=10 * BATCH, threads=2), "tables_40960"),
    "write_limit": (_write_limit, None),
    "aec": (lambda game: aec_loop(card_envs.env(game)), peers.LEDUC),
    "vec_env": (
        lambda game: vec_env_loop(card_envs.vec_env(game, LEARNERS, seed=0)),
        peers.LEDUC_VEC,
    ),
    "vector_env": (_vector_env, peers.LEDUC_VEC),
    "playouts": (_playouts, peers.OPEN_SPIEL_PLAYOUTS),
    "copy": (partial(_calls, call=lambda table, _: table.copy()), None),
    "resample": (partial(_calls, call=lambda table, seed: table.resample(0, seed)), None),
    "evaluate": (_evaluation, None),
    "maskable_ppo": (learning.maskable_ppo, None),
    "training": (learning.self_play, "maskable_ppo"),
    "training_limit": (learning.arithmetic_limit, "training"),
    "start": (_start, peers.IMPORTS),
}
