"""Fused layers and deduplication give what the network itself does."""

from dataclasses import replace

import numpy as np
import pytest

import card_envs
from card_envs.agents import load_agent
from card_envs.agents.networks.runtime import Runtime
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
    runtime, seeds = Runtime(network), np.arange(len(seen))
    expected = sample(*network.logits(seen), masks, seeds)[0]
    assert_same(runtime.choose(seen, masks, seeds), expected)
    np.testing.assert_allclose(runtime.values(seen), network.values(seen), atol=1e-5)


@pytest.mark.parametrize("deduplicate", [False, True])
def test_layers_that_cannot_be_fused_are_left_to_the_network(deduplicate):
    network, (seen, masks) = load_agent("ppo", "traffic").network, with_repeats("traffic")
    (weights, biases), width = network.policy[0], masks.shape[1]
    policy, value = (((weights[:, :n].copy(), biases[:n]),) for n in (width, 1))
    linear, seeds = replace(network, policy=policy, value=value), np.arange(len(seen))
    masks = np.random.default_rng(0).permutation(masks)  # so that repeats differ in their masks
    runtime = Runtime(linear, deduplicate)
    assert runtime.fused_policy is None
    assert_same(runtime.choose(seen, masks, seeds), sample(*linear.logits(seen), masks, seeds)[0])
    assert_same(runtime.values(seen), linear.values(seen))
