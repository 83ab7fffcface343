"""Search's short cuts give what the network itself does."""

from dataclasses import replace

import numpy as np
import pytest

import card_envs
from card_envs.agents import load_agent
from card_envs.agents.expert.evaluator import Evaluator
from card_envs.agents.networks.sampling import sample
from tests.cases import assert_same, pick


def with_repeats(game):
    tables, rng = card_envs.Tables(game, 100, seed=0), np.random.default_rng(0)
    for _ in range(30):
        tables.step(pick(rng, tables.masks))
    rows = rng.integers(100, size=300)
    return tables.observations[rows], tables.masks[rows]


@pytest.mark.parametrize("game", card_envs.GAMES)
def test_it_chooses_and_values_as_its_network_does(game):
    network, (seen, masks) = load_agent("ppo", game).network, with_repeats(game)
    evaluator, seeds = Evaluator(network), np.arange(len(seen))
    expected = sample(*network.logits(seen), masks, seeds)[0]
    assert_same(evaluator.choose(seen, masks, seeds), expected)
    np.testing.assert_allclose(evaluator.values(seen), network.values(seen), atol=1e-5)


def test_rows_that_differ_only_in_their_masks_are_not_taken_for_repeats():
    network, (seen, masks) = load_agent("ppo", "traffic").network, with_repeats("traffic")
    seen, seeds = seen[:1].repeat(len(seen), axis=0), np.arange(len(seen))
    expected = sample(*network.logits(seen), masks, seeds)[0]
    assert_same(Evaluator(network).choose(seen, masks, seeds), expected)


def test_a_value_without_a_hidden_layer_is_left_to_the_network():
    network, (seen, _) = load_agent("ppo", "traffic").network, with_repeats("traffic")
    weights, biases = network.value[0]
    linear = replace(network, value=((weights[:, :1].copy(), biases[:1]),))
    assert_same(Evaluator(linear).values(seen), linear.values(seen))
