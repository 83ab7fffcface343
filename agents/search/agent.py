"""The search agent: information-set Monte Carlo tree search, for any game.

Each round resamples the table once, and plays that one world out after every action that is not yet
eliminated, with common random numbers. So differences between actions show long before their values
do. Below the root, the searcher's own later decisions grow a tree of information sets. Everything
else follows the playout policy: the game's heuristic if it has one, and otherwise chance.
"""

import math
from functools import cache
from typing import SupportsIndex

import numpy as np
from numpy.typing import NDArray

from card_envs.agents.checks import checked_arrays
from card_envs.agents.heuristics.agent import HeuristicAgent, find_heuristic
from card_envs.agents.heuristics.scoring import Score, best_action
from card_envs.agents.search import tree as trees
from card_envs.agents.simple.random import RandomAgent
from card_envs.core.chance import mix, reseed
from card_envs.core.compiler.jit import compiled, kernel
from card_envs.core.driving import (
    Array,
    Kernel,
    advance,
    no_progress,
    update_legal,
    write_mask,
    write_observation,
)
from card_envs.core.state import State, is_over, legal_count, nth_legal, share
from card_envs.engine.checks import whole_number
from card_envs.engine.decisions import Decisions
from card_envs.engine.game import Game
from card_envs.engine.registry import GameRef

VERSION = 1
"""Any change to how it plays raises this, and so does a new version of a heuristic."""

DEFAULT_PLAYOUTS, MAX_PLAYOUTS = 1000, 1_000_000
HORIZON = 40  # decisions, after which a playout is scored by the game's measure of progress
HORIZON_WITHOUT_PROGRESS = 1000  # for a game that has no such measure
OVERRULE_Z = 0.7  # standard errors by which an action must lead to overrule the heuristic
TREE_DEPTH = 8


class SearchAgent:
    """Searches with at most `playouts` playouts a decision, and fewer once its choice is clear."""

    def __init__(self, game: str, playouts: SupportsIndex = DEFAULT_PLAYOUTS) -> None:
        self._ref = GameRef(game)
        self._playouts = whole_number("The size of a search", playouts, 1, MAX_PLAYOUTS)
        self._guided = find_heuristic(game) is not None
        self._policy = HeuristicAgent(game) if self._guided else RandomAgent()
        self.name = f"search-v{VERSION}:{self._playouts}"
        # Short jobs share out evenly among workers, and a stop loses little.
        self.batch_games = min(16, max(1, 16_000 // self._playouts))

    def act(self, decisions: Decisions) -> NDArray[np.int64]:
        """A legal action for each row."""
        game = self._ref.game
        _, masks, seeds = checked_arrays(decisions, game.id)
        decisions.check_waiting()
        actions = self._policy.act(decisions)
        states = np.zeros(3, game.state)
        arms = np.zeros(len(game.actions), trees.ARM)
        # A playout adds two entries at most, so the table stays under half full.
        tree = np.zeros(4 << self._playouts.bit_length(), trees.ENTRY)
        scratch = (
            np.zeros(game.layout.size, np.int8),
            np.zeros(len(game.actions), np.int8),
            np.zeros(2 * TREE_DEPTH, np.int64),
        )
        horizon = HORIZON_WITHOUT_PROGRESS if game.progress is no_progress else HORIZON
        limits = self._playouts, horizon, OVERRULE_Z * self._guided
        for row in np.flatnonzero(np.count_nonzero(masks, axis=1) > 1):
            states[0] = decisions.games.states[decisions.tables[row]]
            seed, default = int(seeds[row]), int(actions[row])
            actions[row] = _kernel(game)(states, default, seed, *limits, arms, tree, *scratch)
        return actions


@compiled
def no_preference(observation: Array, action: int, noise: float) -> float:
    """The score of random playouts, for a game without a heuristic."""
    return 0.0


@compiled
def expected_share(state: State, seat: int, progress: Kernel) -> float:
    """A seat's share of the win, or in a game that goes on, a guess at it."""
    if is_over(state):
        return share(state, seat)
    mine, total = progress(state, seat), 0.0
    for other in range(state["players"]):
        total += math.exp(min(progress(state, other) - mine, 50.0))
    return 1 / total


@compiled
def reset_arms(arms: Array, state: State, default: int) -> int:
    """Give each legal action an arm, the default first, and count them."""
    count = legal_count(state)
    for index in range(count):
        arm, action = arms[index], nth_legal(state, index)
        arm["action"], arm["active"] = action, True
        arm["lead"] = arm["squares"] = 0.0
        if action == default:
            arm["action"] = arms[0]["action"]
            arms[0]["action"] = action
    return count


@cache
def _kernel(game: Game) -> Kernel:
    """The compiled search for a game."""
    apply, allow_actions, observe = game.apply, game.allow_actions, game.observe
    resample, progress = game.resample, game.progress
    size, action_count = game.layout.size, len(game.actions)
    heuristic = find_heuristic(game.id)
    score: Score = heuristic.score if heuristic else no_preference
    default_prior = trees.HEURISTIC_PRIOR if heuristic else 0.0

    def search(
        states: Array,
        default: int,
        seed: int,
        budget: int,
        horizon: int,
        overrule_z: float,
        arms: Array,
        tree: Array,
        observation: Array,
        mask: Array,
        path: Array,
    ) -> int:
        """Search one decision. `states` are the real table, this round's world, and the playout."""
        world, state = states[1], states[2]
        seat, count = states[0]["seat"], reset_arms(arms, states[0], default)
        for slot in range(len(tree)):
            tree[slot]["visits"] = tree[slot]["total"] = 0.0
        rounds, spent, challengers = 0, 0, count - 1
        while challengers and spent + challengers < budget:
            rounds += 1
            round_seed = mix(seed, rounds)
            states[1] = states[0]
            reseed(world, round_seed)
            resample(world, seat)
            reseed(world, mix(round_seed, 0))
            update_legal(world, allow_actions)
            for index in range(count):
                if not arms[index]["active"]:
                    continue
                states[2] = states[1]
                action = arms[index]["action"]
                key, visited, in_tree = mix(0, action), 0, True
                for step in range(1, horizon + 1):
                    advance(state, action, apply, allow_actions)
                    if is_over(state):
                        break
                    legal, mover = legal_count(state), state["seat"]
                    if legal == 1:
                        action = nth_legal(state, 0)
                        continue
                    write_observation(state, mover, observation, size, observe)
                    write_mask(state, mover, mask, action_count)
                    action = best_action(observation, mask, mix(round_seed, step), score)
                    if in_tree and mover == seat:
                        key = trees.key_after(key, observation)
                        action = trees.select(tree, key, mask, legal, action, default_prior)
                        path[visited] = trees.visit(tree, key)
                        key = mix(key, action)
                        path[visited + 1] = trees.visit(tree, key)
                        in_tree = tree[path[visited + 1]]["visits"] > 1 and visited + 2 < len(path)
                        visited += 2
                arms[index]["latest"] = value = expected_share(state, seat, progress)
                for depth in range(visited):
                    tree[path[depth]]["total"] += value
                spent += 1
            trees.end_round(arms, count)
            challengers = trees.eliminate(arms, count, rounds, spent / budget)
        return trees.best_arm(arms, count, rounds, overrule_z)

    return kernel(game.name)(search)
