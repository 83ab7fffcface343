"""What the generic tests run over: every game, each player count, and each option changed."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pytest

import card_envs
from card_envs import Table
from card_envs.agents import choose, load_agent
from card_envs.agents.heuristics.agent import find_heuristic
from card_envs.engine.registry import find_game
from tests import fifth_game

GAMES = {name: find_game(name) for name in card_envs.GAMES} | {"high_card": fifth_game.GAME}


@dataclass(frozen=True, eq=False)
class Case:
    game: str
    rules: dict

    def __str__(self):
        return "-".join([self.game, *(f"{name}={value}" for name, value in self.rules.items())])

    @property
    def settled(self):
        return GAMES[self.game].rules(self.rules)

    @property
    def players(self):
        return self.settled["players"]

    def within(self, max_steps):
        """The rules, with games cut off early. Random play can last for thousands of steps."""
        return {"max_steps": max_steps, **self.rules}


def _changes(game):
    """For each option, a value that is not its default."""
    defaults = game.rules({})
    for option in game.options:
        default = defaults[option.name]
        if isinstance(default, bool):
            yield option.name, not default
        elif isinstance(default, list):
            yield option.name, [f"Zoë {seat}" for seat in range(len(default))]
        elif option.name == "max_steps":
            yield option.name, 9
        elif option.name != "players":
            yield option.name, default - 1 if default > option.low else default + 1


def _everything_changed(name, game):
    changes = {key: value for key, value in _changes(game) if isinstance(value, bool)}
    return Case(name, {"players": game.player_counts[-1], **changes})


SIZES = [Case(name, {"players": n}) for name, game in GAMES.items() for n in game.player_counts]
OPTIONS = [Case(name, dict([each])) for name, game in GAMES.items() for each in _changes(game)]
CASES = [*SIZES, *OPTIONS, *(_everything_changed(name, game) for name, game in GAMES.items())]

every_game = pytest.mark.parametrize("game", GAMES)
every_size = pytest.mark.parametrize("case", SIZES, ids=str)
every_option = pytest.mark.parametrize("case", OPTIONS, ids=str)
every_case = pytest.mark.parametrize("case", CASES, ids=str)


def best_agent(game):
    return "heuristic" if find_heuristic(game) else "random"


@cache
def script(case, seed=0):
    """The actions of a whole game. Random moves reach odd corners, and good ones an ending."""
    table, rng = Table(case.game, seed, **case.rules), np.random.default_rng(seed)
    agent, actions = load_agent(best_agent(case.game), case.game), []
    while not table.done:
        at_random = table.steps < 100 and rng.random() < 0.4
        action = (
            rng.choice(table.legal_actions())
            if at_random
            else choose(agent, table, rng.integers(99))
        )
        table.play(action)
        actions.append(int(action))
    return actions


def moments(case, count, seed=0):
    """Copies of a table at decisions all through its game, the first and the end among them."""
    table, actions = Table(case.game, seed, **case.rules), script(case, seed)
    chosen = {0, *np.random.default_rng(seed).integers(len(actions), size=count).tolist()}
    for step, action in enumerate(actions):
        if step in chosen:
            yield table.copy()
        table.play(action)
    yield table


def pick(rng, masks):
    """A legal action for a mask, or for each row of masks."""
    return (rng.random(np.shape(masks)) + masks).argmax(axis=-1)


def mask_of(table):
    return np.isin(np.arange(len(table.action_names)), table.legal_actions())


def assert_same(one, other):
    np.testing.assert_equal(one, other)
