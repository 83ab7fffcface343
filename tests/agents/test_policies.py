"""Agents play inside a kernel just as they do when Python asks them."""

import copy
import itertools
import pickle
from dataclasses import replace

import numpy as np
import pytest

import card_envs
from card_envs.agents import load_agent
from card_envs.agents.heuristics import agent as heuristic
from card_envs.agents.networks.fused_network import fuse
from card_envs.agents.networks.sampling import sample
from card_envs.agents.simple.random import RandomAgent
from card_envs.core.compiler.jit import JIT, compiled
from card_envs.engine.agent_batch import AgentBatch
from card_envs.engine.decisions import AgentError
from card_envs.engine.registry import GameRef
from tests.cases import assert_same, pick

pytestmark = pytest.mark.skipif(not JIT, reason="nothing is compiled")


class Wrapped:
    """Passes everything on, and so has to be asked from Python."""

    def __init__(self, agent):
        self.agent, self.calls = agent, 0

    def act(self, decisions):
        self.calls += 1
        return self.agent.act(decisions)

    def __getattr__(self, name):
        return getattr(self.agent, name)


def played(game, agents, tables=6, **rules):
    ref = GameRef(game)
    batch = AgentBatch(ref, [ref.game.rules(rules)], tables, agents)
    batch.lineups[:] = np.arange(batch.lineups.size).reshape(tables, -1) % len(agents)
    batch.deal(np.arange(tables), np.ones(tables, np.bool_))
    batch.run()
    return batch


@pytest.mark.parametrize("game", card_envs.GAMES)
def test_a_mixed_table_makes_and_logs_the_same_moves(game, monkeypatch):
    agents = [
        load_agent(name, game) for name in ("random", "heuristic", "ppo", "ppo:greedy", "ppo")
    ]
    asked = played(game, [Wrapped(agent) for agent in agents], max_steps=300)
    assert all(agent.calls for agent in asked.agents)
    monkeypatch.delattr(AgentBatch, "_ask")
    inside = played(game, agents, max_steps=300)
    assert inside.over().all()
    for row in range(6):
        assert inside.table(row).actions_played == asked.table(row).actions_played
        assert inside.table(row).position() == asked.table(row).position()


def test_long_games_go_on_after_a_pause():
    few, many = (played("trading_poker", [RandomAgent()], tables) for tables in (3, 40))
    assert many.over().all()
    assert many.states["steps"].sum() > 200_000
    assert_same(many.games.log.lengths, many.states["steps"])
    assert many.table(2).position() == few.table(2).position()


def test_a_subclass_or_a_replaced_act_is_asked():
    class Lowest(RandomAgent):
        def act(self, decisions):
            return decisions.masks.argmax(axis=1)

    patched = RandomAgent()
    patched.act = Lowest().act
    first, second, stock = (
        played("traffic", [agent], max_steps=30).table(0).actions_played
        for agent in (Lowest(), patched, RandomAgent())
    )
    assert first == second != stock


@compiled
def tiring(seen, action, noise):
    if noise > 0.9:
        raise KeyError("tired")
    return 0.0


@compiled
def clueless(seen, action, noise):
    return np.nan


@compiled
def untyped(seen, action, noise):
    return seen.nothing


@pytest.mark.parametrize(
    ("score", "told"),
    [(tiring, "KeyError: 'tired'"), (clueless, "an illegal action"), (untyped, "TypingError")],
)
def test_a_heuristic_that_fails_is_blamed(score, told, tmp_path, monkeypatch):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path / score.__name__))
    agent = heuristic.HeuristicAgent("traffic")
    agent._score = score
    with pytest.raises(AgentError, match=told):
        played("traffic", [agent])


def test_an_agent_of_another_game_is_refused():
    for name in ("heuristic", "ppo"):
        with pytest.raises(AgentError, match="plays truckin-v0, not traffic-v0"):
            played("traffic", [load_agent(name, "truckin")])


@pytest.mark.parametrize("widths", [(5,), (64, 65), (192, 7, 130)])
def test_a_fused_network_of_any_shape_draws_as_its_logits_say(widths):
    shipped, rng = load_agent("ppo", "truckin").network, np.random.default_rng(0)
    sizes = len(shipped.canonicalizer.scale), *widths, 70
    layers = [
        (rng.normal(0, rows**-0.5, (rows, units)), rng.normal(0, 1, units))
        for rows, units in itertools.pairwise(sizes)
    ]
    network = replace(shipped, policy=tuple((w.astype("f4"), b.astype("f4")) for w, b in layers))
    tables, seeds = card_envs.Tables("truckin", 300, seed=0), np.arange(300)
    for _ in range(30):
        tables.step(pick(rng, tables.masks))
    seen, masks = tables.observations, tables.masks
    for greedy in (False, True):
        expected = sample(*network.logits(seen), masks, seeds, greedy)[0]
        assert_same(fuse(network, network.policy).choose(seen, masks, seeds, greedy), expected)


def test_a_network_that_is_copied_plays_by_its_own_weights():
    agent = load_agent("ppo-v1", "traffic")

    def moves(player):
        return played("traffic", [player], max_steps=60).table(0).actions_played

    before, copies = moves(agent), [copy.deepcopy(agent), pickle.loads(pickle.dumps(agent))]
    assert [moves(each) for each in copies] == [before] * 2
    policies = [each._runtime.fused_policy.compiled_policy(False) for each in (agent, *copies)]
    assert len({each.data for each in policies}) == 3
