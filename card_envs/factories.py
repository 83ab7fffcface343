"""The front door: the functions that make environments, and turn agents' names into agents."""

from __future__ import annotations

import logging
from collections import namedtuple
from importlib.metadata import entry_points
from typing import TYPE_CHECKING, Any, SupportsIndex

import gymnasium
import pettingzoo
from gymnasium.vector import AutoresetMode
from numpy.typing import DTypeLike

from card_envs.adapters.aec import CardEnv
from card_envs.adapters.learners import Learners
from card_envs.adapters.single import LearnerEnv
from card_envs.adapters.vector import LearnerVectorEnv
from card_envs.engine import registry
from card_envs.system.extras import require_extra

if TYPE_CHECKING:
    from collections.abc import Sequence

    from card_envs.adapters.openspiel import SpielGame
    from card_envs.adapters.sb3 import LearnerVecEnv
    from card_envs.agents import AgentLike
    from card_envs.agents.text.env import TextEnv
    from card_envs.engine.rewards import Reward

    Opponents = AgentLike | Sequence[AgentLike]


_Seating = namedtuple("_Seating", "seat skip_forced on_illegal dtype shaping reward")


def env(
    game: str,
    *,
    render_mode: str | None = None,
    on_illegal: str = "forfeit",
    dtype: DTypeLike = "float32",
    **rules: Any,
) -> CardEnv:
    """A PettingZoo AEC environment. `rules` are the game's options, such as `players=3`.

    A seat that makes an illegal move forfeits; with `on_illegal="raise"` the move raises
    `IllegalMove` instead, and changes nothing. `dtype` is that of the observations.
    """
    return CardEnv(game, render_mode=render_mode, on_illegal=on_illegal, dtype=dtype, **rules)


def gym_env(
    game: str,
    opponents: Opponents = "random",
    *,
    seat: SupportsIndex | None = None,
    skip_forced: bool = True,
    render_mode: str | None = None,
    on_illegal: str = "forfeit",
    dtype: DTypeLike = "float32",
    shaping: float = 0.0,
    reward: Reward | None = None,
    **rules: Any,
) -> LearnerEnv:
    """A Gymnasium environment for one learner, with `opponents` in the other seats.

    `opponents` is one agent, or a list with one for each seat to the learner's left.
    The learner's seat is drawn anew each game unless `seat` fixes it. With `skip_forced`, a
    decision that has one legal action is made without asking anyone.

    `shaping` is for games that a beginner hardly ever finishes: it also pays for gains in the
    game's progress, and truncates a game that makes none. `reward` is a function of your own.
    """
    seating = _Seating(seat, skip_forced, on_illegal, dtype, shaping, reward)._asdict()
    return LearnerEnv(_learners(game, 1, opponents, rules, **seating), render_mode)


# `gymnasium.make` looks here before it offers modes of its own, such as "rgb_array_list".
vars(gym_env)["metadata"] = LearnerEnv.metadata


def text_env(
    game: str,
    opponents: Opponents = "random",
    *,
    seat: SupportsIndex | None = None,
    rules: bool = True,
    moves: SupportsIndex = 0,
    render_mode: str | None = None,
    **options: Any,
) -> TextEnv:
    """A Gymnasium environment like `gym_env`, whose observations are prompts and actions replies.

    `rules` and `moves` are as for `prompt`, and `options` are the game's, such as `players=3`.
    """
    from card_envs.agents.text.env import TextEnv
    from card_envs.agents.text.prompts import Prompter

    learners = _learners(game, 1, opponents, options, seat=seat)
    return TextEnv(LearnerEnv(learners, render_mode), Prompter(rules, moves))


def vector_env(
    game: str,
    num_envs: SupportsIndex,
    opponents: Opponents = "random",
    *,
    seat: SupportsIndex | None = None,
    skip_forced: bool = True,
    render_mode: str | None = None,
    on_illegal: str = "forfeit",
    dtype: DTypeLike = "float32",
    shaping: float = 0.0,
    reward: Reward | None = None,
    autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    max_episode_steps: SupportsIndex | None = None,
    **rules: Any,
) -> LearnerVectorEnv:
    """What `gymnasium.make_vec` calls: tables that are each like `gym_env`, played as one batch."""
    seating = _Seating(seat, skip_forced, on_illegal, dtype, shaping, reward)._asdict()
    learners = _learners(game, num_envs, opponents, rules, **seating)
    return LearnerVectorEnv(learners, render_mode, autoreset_mode, max_episode_steps)


def vec_env(
    game: str,
    count: SupportsIndex,
    opponents: Opponents = "random",
    seed: SupportsIndex | None = None,
    *,
    seat: SupportsIndex | None = None,
    skip_forced: bool = True,
    render_mode: str | None = None,
    on_illegal: str = "forfeit",
    dtype: DTypeLike = "float32",
    shaping: float = 0.0,
    reward: Reward | None = None,
    **rules: Any,
) -> LearnerVecEnv:
    """A Stable-Baselines3 `VecEnv` of `count` tables, each like `gym_env`, played as one batch."""
    require_extra("train", "vec_env", "stable_baselines3")
    from card_envs.adapters.sb3 import LearnerVecEnv

    seating = _Seating(seat, skip_forced, on_illegal, dtype, shaping, reward)._asdict()
    return LearnerVecEnv(
        _learners(game, count, opponents, rules, seed=seed, **seating), render_mode
    )


def openspiel_game(game: str, **rules: Any) -> SpielGame:
    """The game as a `pyspiel.Game`, for OpenSpiel's Python algorithms."""
    require_extra("openspiel", "openspiel_game", "pyspiel")
    from card_envs.adapters.openspiel import load

    return load(game, rules)


def _learners(
    game: str, count: object, opponents: Opponents, rules: dict[str, Any], **seating: object
) -> Learners:
    from card_envs.agents import load_agent

    ref = registry.GameRef(game)
    return Learners(ref, [ref.game.rules(rules)], count, [opponents], load=load_agent, **seating)


def register_game(game_id: str, source: str) -> None:
    """Add a game: `register_game("nim-v0", "my_package.nim:GAME")`.

    It then works wherever a game is named. Its module is imported when it is first used.
    """
    registry.register(game_id, source)
    env_id = f"card_envs/{game_id}"
    if env_id not in pettingzoo.aec_registry:
        pettingzoo.register("aec", env_id, "card_envs:env", kwargs={"game": game_id})
    if env_id not in gymnasium.registry:
        gymnasium.register(
            env_id,
            entry_point="card_envs:gym_env",
            vector_entry_point="card_envs.factories:vector_env",
            kwargs={"game": game_id},
        )


def register_installed_games() -> None:
    """Register packages' entry points. No game is imported, so none can break the rest."""
    for entry in entry_points(group="card_envs.games"):
        try:
            register_game(entry.name, entry.value)
        except ValueError as error:
            package = entry.dist.name if entry.dist else entry.value
            logging.getLogger("card_envs.games").warning(
                "Ignoring a game of %s: %s", package, error
            )
