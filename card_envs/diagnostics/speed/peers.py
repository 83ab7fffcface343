"""Other card environments, each driven in the fastest way that we know of."""

import importlib.util
import random
from collections.abc import Iterator
from functools import partial
from typing import Any

import gymnasium
import numpy as np
import pettingzoo

from card_envs.diagnostics.speed.clock import Case, Work
from card_envs.diagnostics.speed.loops import aec_loop, script_loop, vec_env_loop

OPEN_SPIEL = "OpenSpiel crazy_eights"
OPEN_SPIEL_PLAYOUTS = "OpenSpiel crazy_eights in C++"
LEDUC = "PettingZoo leduc_holdem"
LEDUC_VEC = "DummyVecEnv of leduc_holdem"
UNO = "RLCard uno"
IMPORTS = "Numba, Gymnasium and PettingZoo alone"

_CRAZY_EIGHTS = "crazy_eights(players=4,use_special_cards=true,reshuffle=true)"
_PGX_BATCH = 4096
_BARE_START = """
import gymnasium, numba, pettingzoo

@numba.njit(cache=True)
def double(number):
    return 2 * number

double(1)
"""


def peer_cases() -> Iterator[Case]:
    """The peers that are installed."""
    yield Case(IMPORTS, "start", partial(script_loop, _BARE_START))
    if importlib.util.find_spec("pyspiel"):
        yield Case(OPEN_SPIEL, "tables", _open_spiel)
        yield Case(OPEN_SPIEL_PLAYOUTS, "playouts", _open_spiel_playouts)
    if importlib.util.find_spec("rlcard"):
        yield Case(UNO, "tables", _uno)
        if importlib.util.find_spec("pygame"):
            yield Case(LEDUC, "aec", lambda: aec_loop(_leduc()))
            if importlib.util.find_spec("stable_baselines3"):
                yield Case(LEDUC_VEC, "vec_env", _leduc_vec)
    if importlib.util.find_spec("pgx"):
        for name in ("kuhn_poker", "leduc_holdem"):
            yield Case(f"Pgx {name}", "tables", partial(_pgx, name))


def _open_spiel() -> Work:
    """Play from Python, with one reused observer and the legal actions' list for a mask.

    Chance nodes don't count as steps.
    """
    import pyspiel
    from open_spiel.python.observation import make_observation

    game, chance = pyspiel.load_game(_CRAZY_EIGHTS), random.Random(0).random
    observer = make_observation(game)

    def work() -> tuple[int, int]:
        state, steps = game.new_initial_state(), 0
        while (player := state.current_player()) != pyspiel.PlayerId.TERMINAL.value:
            if player >= 0:
                observer.set_from(state, player)
                steps += 1
            legal = state.legal_actions()  # at a chance node: the cards, which are equally likely
            state.apply_action(legal[int(chance() * len(legal))])
        return steps, 1

    return work


def _open_spiel_playouts() -> Work:
    import pyspiel

    game, seeds = pyspiel.load_game(_CRAZY_EIGHTS), random.Random(0)
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(4)]

    def play() -> Any:
        state = game.new_initial_state()
        pyspiel.evaluate_bots(state, bots, seeds.getrandbits(31))
        return state

    # Counting a game's decisions in Python would slow the peer down, so that is done beforehand.
    moves = [sum(item.player >= 0 for item in play().full_history()) for _ in range(2000)]
    mean = float(np.mean(moves))

    def work() -> tuple[int, int]:
        for _ in range(50):
            play()
        return round(50 * mean), 50

    return work


def _uno() -> Work:
    import rlcard

    env, chance = rlcard.make("uno", {"seed": 0}), random.Random(0)

    def work() -> tuple[int, int]:
        state, steps = env.reset()[0], 0
        while not env.is_over():
            state = env.step(chance.choice(list(state["legal_actions"])))[0]
            steps += 1
        return steps, 1

    return work


def _leduc() -> Any:
    return pettingzoo.make("aec", "classic/leduc_holdem-v4")


class _LeducLearner(gymnasium.Env[Any, Any]):
    """One learner against a random opponent, as `gym_env` is."""

    def __init__(self) -> None:
        self._env, self._chance = _leduc(), random.Random(0)
        self._me = self._env.possible_agents[0]
        self.observation_space = self._env.observation_space(self._me)["observation"]
        self.action_space = self._env.action_space(self._me)

    def _until_my_turn(self) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        while True:
            seen, _, terminated, truncated, _ = self._env.last()
            if terminated or truncated or self._env.agent_selection == self._me:
                self._mask = seen["action_mask"]
                return seen["observation"], self._env.rewards[self._me], terminated, truncated, {}
            self._env.step(self._chance.choice(seen["action_mask"].nonzero()[0]))

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        ended = True
        while ended:
            self._env.reset()
            observation, _, ended, _, _ = self._until_my_turn()
        return observation, {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        self._env.step(action)
        return self._until_my_turn()

    def action_masks(self) -> Any:
        return self._mask


def _leduc_vec() -> Work:
    from stable_baselines3.common.vec_env import DummyVecEnv

    return vec_env_loop(DummyVecEnv([_LeducLearner] * 16))


def _pgx(name: str) -> Work:
    """Sampling, stepping and resetting a batch, all in one compiled call."""
    import jax
    import pgx
    from pgx.experimental import act_randomly, auto_reset

    env = pgx.make(name)
    step = jax.vmap(auto_reset(env.step, env.init))

    def advance(state: Any, key: Any) -> tuple[Any, Any, Any]:
        key, to_act, to_step = jax.random.split(key, 3)
        actions = act_randomly(to_act, state.legal_action_mask)
        state = step(state, actions, jax.random.split(to_step, _PGX_BATCH))
        return state, key, state.terminated.sum()

    key, compiled = jax.random.PRNGKey(0), jax.jit(advance)
    state = jax.jit(jax.vmap(env.init))(jax.random.split(key, _PGX_BATCH))

    def work() -> tuple[int, int]:
        nonlocal state, key
        state, key, ended = compiled(state, key)
        return _PGX_BATCH, int(ended)

    return work
