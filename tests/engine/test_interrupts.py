"""Ctrl-C at any moment leaves a collector, a batch or an environment fit to go on with."""

import copy
import itertools
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import gymnasium
import numpy as np
import pytest

import card_envs
from card_envs.engine.interrupts import uninterrupted
from card_envs.records import Record, read_records
from card_envs.records.recording import json_lines, new_file
from card_envs.selfplay import Collector
from tests.cases import assert_same

GAME, RULES = "truckin", {"players": 3, "routes": 1, "max_steps": 5}


def press():
    signal.raise_signal(signal.SIGINT)


def interrupted_copies(original, work, stride):
    """Copies whose work was interrupted, each at another of the calls where Python checks."""
    for moment in itertools.count(0, stride):
        twin, calls = copy.deepcopy(original), itertools.count()

        def watch(frame, event, _, calls=calls, moment=moment):
            if event in ("call", "c_return") and next(calls) == moment:
                press()

        try:
            sys.setprofile(watch)
            work(twin)
            sys.setprofile(None)
        except KeyboardInterrupt:
            sys.setprofile(None)
            yield twin
        else:
            assert next(calls) <= moment, "a Ctrl-C was swallowed"
            return


class Counting:
    """A policy whose answers depend on how often it was asked."""

    calls = 0

    def __call__(self, observations, masks, context):
        self.calls += 1
        return masks.argmax(axis=1), np.zeros(len(masks)), np.full(len(masks), self.calls / 99)


@pytest.mark.parametrize("options", [{}, {"opponents": ["self", "random"], "skip_forced": True}])
def test_a_collector_returns_each_decision_once(options):
    def finish(collector, policy):
        return vars(collector.collect(policy, 9 - policy.calls))

    start = Collector(card_envs.Tables(GAME, 3, 0, **RULES), context=True, **options), Counting()
    expected, made = finish(*copy.deepcopy(start)), set()
    for twin in interrupted_copies(start, lambda pair: pair[0].collect(pair[1], 5), stride=23):
        made.add(twin[1].calls)
        assert_same(finish(*twin), expected)
    assert made == set(range(6))


def shown_by_tables(tables):
    arrays = [tables.observations, tables.masks, tables.seats, tables.rewards, tables.truncated]
    return [*arrays, tables.events(40), len(tables.games.log.moves)]


def assert_all_or_nothing(original, work, shown):
    after = copy.deepcopy(original)
    work(after)
    sides, found = [repr(shown(each)) for each in (original, after)], set()
    for twin in interrupted_copies(original, work, stride=4):
        found.add(sides.index(repr(shown(twin))))
    assert found == {0, 1}


@pytest.mark.parametrize("call", ["step", "reset"])
def test_tables_make_all_of_a_call_or_none(call):
    tables = card_envs.Tables("traffic", 2, seed=0)
    for _ in range(31):  # the next move fills the log
        tables.step(tables.random_actions())
    arguments = [tables.random_actions()] if call == "step" else []
    assert_all_or_nothing(tables, lambda each: getattr(each, call)(*arguments), shown_by_tables)


@pytest.mark.parametrize("call", ["step", "reset"])
@pytest.mark.parametrize("kind", ["gym_env", "vec_env", "make_vec"])
def test_environments_make_all_of_a_call_or_none(kind, call):
    def shown(env):
        learners = env._learners
        return env.action_masks(), learners.observe(), learners.live, learners.batch.states["steps"]

    rules = RULES | {"max_steps": 3, "skip_forced": False}  # every step ends a game
    env = {
        "gym_env": lambda: card_envs.gym_env(GAME, **rules),
        "vec_env": lambda: card_envs.vec_env(GAME, 2, seed=0, **rules),
        "make_vec": lambda: gymnasium.make_vec(f"card_envs/{GAME}-v0", 2, **rules),
    }[kind]()
    env.reset() if kind == "vec_env" else env.reset(seed=0)
    arguments = [env.action_masks().argmax(axis=-1)] if call == "step" else []
    assert_all_or_nothing(env, lambda each: getattr(each, call)(*arguments), shown)


def test_a_recording_has_all_of_a_batch_or_none(tmp_path):
    records = [Record.of(card_envs.Table(GAME, seed, **RULES)) for seed in range(2)]
    with new_file(tmp_path / "games.jsonl", json_lines) as keep:
        tries = len(list(interrupted_copies(records, keep, stride=7)))
    kept = list(read_records(tmp_path / "games.jsonl"))
    assert kept == records * (len(kept) // 2)
    assert 1 < len(kept) // 2 <= tries


def test_a_second_press_does_not_wait():
    done = []

    @uninterrupted
    def work():
        for _ in range(2):
            press()
            done.append(True)

    with pytest.raises(KeyboardInterrupt):
        work()
    assert done == [True]
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_a_programs_own_handler_is_called_and_other_threads_work():
    heard = []
    signal.signal(signal.SIGINT, lambda *_: heard.append("after"))
    try:
        uninterrupted(lambda: (press(), heard.append("work")))()
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    assert heard == ["work", "after"]
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(uninterrupted(lambda: 7)).result() == 7
