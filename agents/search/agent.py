"""The search agent: information-set Monte Carlo tree search, for any game.

Each round resamples the table once, and plays that one world out after every action still in the
race, with the same seed. So the differences between the actions show long before their values do.
Below the root, the searcher's own later decisions grow a tree of information sets. Everything else
follows the playout policy: the game's heuristic if it has one, and otherwise chance.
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
from card_envs.core.compiler.jit import compiled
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
BLIND_HORIZON = 1000  # for a game that has no such measure
CAUTION = 0.7  # standard errors by which an action must lead to overrule the heuristic
TREE_DEPTH = 8


class SearchAgent:
    """Makes at most `playouts` playouts for a decision, and fewer once its choice is clear."""

    batch_games = 16  # small jobs share out evenly among workers

    def __init__(self, game: str, playouts: SupportsIndex = DEFAULT_PLAYOUTS) -> None:
        self._ref = GameRef(game)
        self._playouts = whole_number("The size of a search", playouts, 1, MAX_PLAYOUTS)
        self._guided = find_heuristic(game) is not None
        self._policy = HeuristicAgent(game) if self._guided else RandomAgent()
        self.name = f"search-v{VERSION}:{self._playouts}"

    def act(self, decisions: Decisions) -> NDArray[np.int64]:
        game = self._ref.game
        _, masks, seeds = checked_arrays(decisions, game.id)
        decisions.check_waiting()
        actions = self._policy.act(decisions)
        states = np.zeros(3, game.state)
        runners = np.zeros(len(game.actions), trees.RUNNER)
        # A playout adds two entries at most, so the table stays under half full.
        tree = np.zeros(4 << self._playouts.bit_length(), trees.ENTRY)
        scratch = (
            np.zeros(game.layout.size, np.int8),
            np.zeros(len(game.actions), np.int8),
            np.zeros(2 * TREE_DEPTH, np.int64),
        )
        horizon = BLIND_HORIZON if game.progress is no_progress else HORIZON
        limits = self._playouts, horizon, CAUTION * self._guided
        for row in np.flatnonzero(np.count_nonzero(masks, axis=1) > 1):
            states[0] = decisions.games.states[decisions.tables[row]]
            seed, favourite = int(seeds[row]), int(actions[row])
            actions[row] = _kernel(game)(states, favourite, seed, *limits, runners, tree, *scratch)
        return actions


@compiled
def no_preference(observation: Array, action: int, noise: float) -> float:
    return 0.0


@compiled
def prospects(state: State, seat: int, progress: Kernel) -> float:
    """A seat's share of the win, or in a game that goes on, a guess at it."""
    if is_over(state):
        return share(state, seat)
    mine, total = progress(state, seat), 0.0
    for other in range(state["players"]):
        total += math.exp(min(progress(state, other) - mine, 50.0))
    return 1 / total


@compiled
def line_up(runners: Array, state: State, favourite: int) -> int:
    """Enter each legal action, the favourite first, and count them."""
    entered = legal_count(state)
    for index in range(entered):
        runner, action = runners[index], nth_legal(state, index)
        runner["action"], runner["racing"] = action, True
        runner["lead"] = runner["squares"] = 0.0
        if action == favourite:
            runner["action"] = runners[0]["action"]
            runners[0]["action"] = action
    return entered


@cache
def _kernel(game: Game) -> Kernel:
    apply, allow_actions, observe = game.apply, game.allow_actions, game.observe
    resample, progress = game.resample, game.progress
    size, action_count = game.layout.size, len(game.actions)
    heuristic = find_heuristic(game.id)
    score: Score = heuristic.score if heuristic else no_preference
    favoured = trees.FAVOURED if heuristic else 0.0

    def search(
        states: Array,
        favourite: int,
        seed: int,
        budget: int,
        horizon: int,
        caution: float,
        runners: Array,
        tree: Array,
        observation: Array,
        mask: Array,
        path: Array,
    ) -> int:
        """`states` are the real table, this round's world, and the playout."""
        world, state = states[1], states[2]
        seat, entered = states[0]["seat"], line_up(runners, states[0], favourite)
        for slot in range(len(tree)):
            tree[slot]["visits"] = tree[slot]["total"] = 0.0
        rounds, spent, challengers = 0, 0, entered - 1
        while challengers and spent + challengers < budget:
            rounds += 1
            round_seed = mix(seed, rounds)
            states[1] = states[0]
            reseed(world, round_seed)
            resample(world, seat)
            reseed(world, mix(round_seed, 0))
            update_legal(world, allow_actions)
            for index in range(entered):
                if not runners[index]["racing"]:
                    continue
                states[2] = states[1]
                action = runners[index]["action"]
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
                        action = trees.select(tree, key, mask, legal, action, favoured)
                        path[visited] = trees.visit(tree, key)
                        key = mix(key, action)
                        path[visited + 1] = trees.visit(tree, key)
                        in_tree = tree[path[visited + 1]]["visits"] > 1 and visited + 2 < len(path)
                        visited += 2
                runners[index]["latest"] = value = prospects(state, seat, progress)
                for depth in range(visited):
                    tree[path[depth]]["total"] += value
                spent += 1
            trees.end_round(runners, entered)
            challengers = trees.thin_out(runners, entered, rounds, spent / budget)
        return trees.winner(runners, entered, rounds, caution)

    return game.kernels.kernel(score, best_action, trees.select)(search)
