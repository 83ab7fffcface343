"""The belief: how likely a hidden hand is, given how its holder has played.

`resample` deals the unseen cards evenly. But a seat that drew on hearts holds few, and a good
player keeps some cards longer than others. So the network plays itself for a moment, and a small
classifier learns to tell what another seat really saw from what it would see in a resampled world.
Its logit is the log-likelihood ratio between the two, which gives the weight that a world deserves.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice

import numpy as np
from numpy.typing import NDArray

from card_envs.agents.expert.determinization import resampled, resampled_from
from card_envs.agents.networks.canonicalizer import Canonicalizer
from card_envs.agents.networks.history import network_arrays
from card_envs.agents.networks.numpy_network import Floats, Network
from card_envs.agents.networks.runtime import Runtime
from card_envs.core.chance import SEEDS
from card_envs.engine.agent_batch import AgentBatch
from card_envs.engine.game import Game, States
from card_envs.engine.game_batch import Numbers
from card_envs.engine.options import Rules
from card_envs.engine.registry import GameRef, find_game
from card_envs.system.blas import one_blas_thread

_TABLES, _DECISIONS_PER_BATCH = 256, 2
_UNITS, _LEARNING_RATE = 128, 4e-3

_Observations = NDArray[np.int8]


@dataclass(frozen=True)
class Belief:
    """Gives worlds their importance weights, by a classifier of observations."""

    classifier: Runtime

    def log_weights(self, worlds: States) -> Floats:
        """The log-weight of worlds resampled for their seat to move. Hands count as independent."""
        places = range(1, worlds["players"][0])
        return sum((self.of_hand(worlds, each) for each in places), np.zeros(1, np.float32))

    def of_hand(self, worlds: States, place: int) -> Floats:
        """The log-weight of the hand so many places to the left of the seat to move."""
        game = find_game(self.classifier.network.game)
        return self.classifier.values(_observe_other(game, worlds, place))


def _observe_other(game: Game, states: States, places: Numbers | int) -> NDArray[np.int8]:
    """The observation of the seat so many places to the left of the one to move."""
    seats, size = (states["seat"] + places) % states["players"], len(states)
    seen, masks = (np.empty((size, n), np.int8) for n in (game.layout.size, len(game.actions)))
    game.kernels.observe_rows(states, seats, np.ones(size, np.bool_), seen, masks)
    return seen


@one_blas_thread()
def learn_belief(network: Runtime, rules: Rules, steps: int, by_seat: bool = False) -> Belief:
    """Train a belief on the network's self-play, from a fixed seed. A step takes milliseconds.

    With `by_seat`, it weighs the worlds of the game's `resample_from`.
    """
    rng, game = np.random.default_rng(0), find_game(network.network.game)
    pairs, plain = _pairs(network, rules, by_seat, rng), Canonicalizer.of(game)
    drawn = [each[_TABLES:].max(axis=0) for each in islice(pairs, steps // 16 + 1)]
    highest = np.max(drawn, axis=0)[plain.inputs].max(axis=0)
    # A private memory that `resample` wipes would give the real one away, whatever its hand is.
    scale = (highest > 0) / np.maximum(highest, 1) ** 0.5
    scaled = Canonicalizer(plain.inputs, plain.actions, plain.prefer, scale.astype(np.float32))
    weights, biases, head = _fit(scaled, pairs, steps, rng)
    layers = (weights, biases), (head[:, None], np.zeros(1, np.float32))
    return Belief(Runtime(Network(game.id, scaled, (), layers)))


def _pairs(
    network: Runtime, rules: Rules, by_seat: bool, rng: np.random.Generator
) -> Iterator[_Observations]:
    """Another seat's observations in self-play: the real ones, then those in resampled worlds."""
    batch = AgentBatch(GameRef(network.network.game), [rules], _TABLES, [], skip_forced=True)
    history = network.network.history
    if not history:
        batch.games.log.switch_off()
    rows, over = np.arange(_TABLES), np.ones(_TABLES, np.bool_)
    for step in count():
        deals, hidden, choices = rng.integers(SEEDS, size=(3, _TABLES))
        batch.deal(deals, over)
        waiting = batch.decisions(rows)
        if step % _DECISIONS_PER_BATCH == 0:
            places = rng.integers(1, rules["players"], _TABLES)
            if by_seat:
                sides = batch.states, resampled_from(batch.game, batch.states, rows, 1, hidden)
            else:
                sides = batch.states, resampled(waiting, rows, hidden)
            yield np.concatenate([_observe_other(batch.game, each, places) for each in sides])
        seen = network_arrays(waiting, history=history)[0] if history else waiting.observations
        batch.play(rows, network.choose(seen, waiting.masks, choices))
        over = batch.over()


def _fit(
    scaled: Canonicalizer, pairs: Iterator[_Observations], steps: int, rng: np.random.Generator
) -> list[Floats]:
    """Train one hidden layer with Adam, on the logistic loss of the real one's lead in a pair."""
    inputs = len(scaled.scale)
    parameters = [
        rng.standard_normal((inputs, _UNITS), np.float32) * 0.1,
        np.zeros(_UNITS, np.float32),
        np.zeros(_UNITS, np.float32),
    ]
    weights, biases, head = parameters
    means, squares = ([np.zeros_like(each) for each in parameters] for _ in range(2))
    for step, seen in enumerate(islice(pairs, steps)):
        features = scaled.dense(seen, scaled.frames(seen))
        hidden = np.maximum(features @ weights + biases, 0)
        real, other = (hidden @ head).reshape(2, _TABLES)
        error = (1 - np.tanh((real - other) / 2)) / 2
        d_logits = np.concatenate([error, -error]) / _TABLES
        d_hidden = np.outer(d_logits, head) * (hidden > 0)
        gradients = features.T @ d_hidden, d_hidden.sum(axis=0), d_logits @ hidden
        for each, gradient, mean, square in zip(parameters, gradients, means, squares, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            each += _LEARNING_RATE * (1 - step / steps) * mean / (np.sqrt(square) + 1e-8)
    return parameters
