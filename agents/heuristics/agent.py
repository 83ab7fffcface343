"""The heuristic agent: for each game, a page of rules that scores every legal action."""

import importlib
import importlib.util
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np
from numba.core.errors import NumbaError
from numpy.typing import NDArray

from card_envs.agents.checks import checked_arrays
from card_envs.agents.heuristics import styles
from card_envs.agents.heuristics.scoring import Score, best_action
from card_envs.core.compiler.jit import kernel
from card_envs.core.driving import Kernel
from card_envs.engine.decisions import Decisions
from card_envs.engine.game import Game
from card_envs.engine.game_batch import GameBatch
from card_envs.engine.policies import CompiledPolicy, address_of
from card_envs.engine.registry import GameRef


def find_heuristic(game: str) -> ModuleType | None:
    """The module with a game's `score` and `VERSION`, if it has one."""
    found = GameRef(game).game
    if found.heuristic:
        return _own_heuristic(found.id, found.heuristic)
    module = f"card_envs.agents.heuristics.games.{found.name}"
    return importlib.import_module(module) if importlib.util.find_spec(module) else None


def _own_heuristic(game: str, name: str) -> ModuleType:
    try:
        module = importlib.import_module(name)
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise ValueError(f"Can't load the heuristic of {game} from {name}. {cause}") from error
    if not (hasattr(module, "score") and hasattr(module, "VERSION")):
        raise ValueError(f"The heuristic of {game}, {name}, needs a compiled score and a VERSION.")
    return module


def styles_of(game: Game) -> dict[str, Score]:
    """A game's styles, as their scores by name."""
    module = f"card_envs.agents.heuristics.styles.{game.name}"
    return importlib.import_module(module).STYLES if importlib.util.find_spec(module) else {}


@cache
def _kernels(game: Game, score: Score) -> tuple[Kernel, Kernel]:
    """The kernels for one decision, which serves as a `CompiledPolicy`, and for a batch."""

    def choose(observation: Any, mask: Any, seed: int, data: int) -> int:
        return best_action(observation, mask, seed, score)

    def choose_rows(observations: Any, masks: Any, seeds: Any, actions: Any) -> None:
        for row in range(len(masks)):
            actions[row] = best_action(observations[row], masks[row], seeds[row], score)

    return kernel(game.name)(choose), kernel(game.name)(choose_rows)


class HeuristicAgent:
    """Takes the legal action with the best score, under a game's heuristic or one `style` of it."""

    def __init__(self, game: str, style: str | None = None) -> None:
        self._ref = GameRef(game)
        if style in (scores := styles_of(self._ref.game)):
            self._score, self.name = scores[style], f"{style}-v{styles.VERSION}"
        elif not style and (module := find_heuristic(game)):
            self._score, self.name = module.score, f"heuristic-v{module.VERSION}"
        else:
            kind = style or "heuristic"
            raise ValueError(f"{self._ref.game.name} has no {kind} agent. Try random or search.")

    def compiled_policy(self, games: GameBatch) -> CompiledPolicy | None:
        """Its policy for the engine's kernels to call."""
        game = self._ref.game
        if games.ref.game is not game:
            return None
        try:
            return CompiledPolicy(address_of(_kernels(game, self._score)[0]))
        except NumbaError:
            return None  # `act` fails likewise, and is blamed for it

    def act(self, decisions: Decisions) -> NDArray[np.int64]:
        """A legal action for each row."""
        game = self._ref.game
        actions = np.zeros(len(decisions), np.int64)
        _kernels(game, self._score)[1](*checked_arrays(decisions, game.id), actions)
        return actions
