"""Nothing that is meant for training deals the games of an evaluation, whatever the two seeds."""

import gymnasium
import pytest

import card_envs
from card_envs.records import read_records
from card_envs.selfplay import Collector
from card_envs.training.collect import collect
from card_envs.training.evaluate import evaluate
from card_envs.training.ppo.env import SelfPlayEnv

GAME, RULES, SEEDS, COUNT = "traffic", {"players": 2, "max_steps": 4}, range(8), 16


@pytest.fixture(scope="module")
def tested():
    """The seeds of the evaluated deals."""
    seen = set()

    class Witness:
        def act(self, decisions):
            seen.update(_deal_of(decisions.true_table(row)) for row in range(len(decisions)))
            return decisions.masks.argmax(axis=1)

    for seed in SEEDS:
        evaluate(GAME, Witness(), "random", 2 * COUNT, seed, **RULES)
    assert len(seen) == len(SEEDS) * COUNT
    return seen


def _deal_of(table):
    return table.origin.dealt_with


def tables(seed, folder):
    batch = card_envs.Tables(GAME, COUNT, seed, **RULES)
    for _ in range(10):
        yield from map(batch.table, range(COUNT))
        batch.step(batch.random_actions())


def collector(seed, folder):
    batch = card_envs.Tables(GAME, COUNT, seed, **RULES)
    playing = Collector(batch, opponents="random")
    for _ in range(5):
        playing.collect(lambda seen, masks: (masks.argmax(axis=1), seen[:, 0], seen[:, 0]), 1)
        yield from map(batch.table, range(COUNT))


def collected(seed, folder):
    collect(GAME, "random", folder / f"{seed}.jsonl", COUNT, seed, **RULES)
    return (record.table() for record in read_records(folder / f"{seed}.jsonl"))


def _episodes(env, seed):
    for first in (seed, *[None] * COUNT):
        env.reset(seed=first)
        yield env.table


def env(seed, folder):
    return _episodes(card_envs.env(GAME, **RULES), seed)


def gym_env(seed, folder):
    return _episodes(card_envs.gym_env(GAME, **RULES), seed)


def _batches(envs, **seeding):
    for keywords in (seeding, {}, {}):
        envs.reset(**keywords)
        yield from map(envs._learners.table, range(COUNT))


def make_vec(seed, folder):
    return _batches(gymnasium.make_vec(f"card_envs/{GAME}-v0", COUNT, **RULES), seed=seed)


def vec_env(seed, folder):
    return _batches(card_envs.vec_env(GAME, COUNT, seed=seed, **RULES))


def self_play_env(seed, folder):
    return _batches(SelfPlayEnv(GAME, COUNT, seed, **RULES))


@pytest.mark.parametrize(
    "source", [tables, collector, collected, env, gym_env, make_vec, vec_env, self_play_env]
)
def test_training_deals_no_evaluated_game(source, tested, tmp_path):
    trained = {_deal_of(table) for seed in SEEDS for table in source(seed, tmp_path)}
    assert len(trained) > COUNT
    assert not trained & tested
