"""A mistake gets an error that names it, and changes nothing."""

import pickle
import tracemalloc
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import card_envs
from card_envs import IllegalMove, Table, Tables
from card_envs.agents import Decisions, choose
from card_envs.agents.text import prompt
from card_envs.records import Record
from tests.cases import GAMES, Case, assert_same, every_case, every_game, moments
from tests.engine.test_tables import buffers

pytestmark = pytest.mark.usefixtures("fifth_game")

MAKERS = {
    "Table": Table,
    "Tables": partial(Tables, count=2),
    "env": card_envs.env,
    "gym_env": card_envs.gym_env,
    "vec_env": partial(card_envs.vec_env, count=2),
}
every_maker = pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)

NOT_INTEGERS = (1.5, float("nan"), True, np.True_, np.float32("inf"), np.array([1]), [1], b"1", {})
BAD_SEEDS = (*NOT_INTEGERS, -1, "1", 2.0**53, -(10**5000), [10**5000])


def refuses(subject, call, error, match):
    before = pickle.dumps(subject)
    with pytest.raises(error, match=match):
        call()
    assert pickle.dumps(subject) == before


@every_maker
def test_an_unknown_name_gets_the_nearest_one(make):
    with pytest.raises(ValueError, match=r"Unknown game 'Trafic'\. Did you mean 'traffic'"):
        make("Trafic")
    with pytest.raises(ValueError, match=r"Unknown game 'traffic-v9'.* traffic-v0"):
        make("traffic-v9")
    with pytest.raises(ValueError, match=r"Unknown traffic option 'jokers'\. Did you mean 'joker'"):
        make("traffic", jokers=True)
    for name in (None, 3, ["traffic"], "", "os:getcwd"):
        with pytest.raises(ValueError, match="Unknown game"):
            make(name)


def test_a_name_in_any_case_and_a_whole_float_mean_what_they_say():
    expected = Table("truckin", 1000, players=2, routes=1)
    for name in ("TRUCKIN", "Truckin-V0", "CARD_ENVS/truckin-v0"):
        table = Table(name, 1e3, players=2.0, routes=np.float32(1))
        assert repr(table.position()) == repr(expected.position())
    assert choose("PPO:greedy", table) == choose("ppo:greedy", table)
    assert table.view(1.0) == expected.view(1)
    assert Tables("truckin", 3.0, players=2).observe(1.0).shape[0] == 3


@pytest.mark.parametrize("use", [partial(choose, "ppo"), Decisions.at, Record.of, prompt])
def test_what_takes_a_table_says_so(use):
    for other in (Tables("traffic", 2), card_envs.env("traffic"), "traffic", None):
        with pytest.raises(ValueError, match=r"Give a table, .* tables\.table\(index\)"):
            use(other)


@pytest.mark.parametrize(
    ("maker", "arguments", "message"),
    [
        ("gym_env", {"opponents": "heuristics"}, "Did you mean 'heuristic'"),
        ("vec_env", {"opponents": 3}, "An agent is a name"),
        ("gym_env", {"seat": 4}, "seat must be a whole number from 0 to 3"),
        ("vec_env", {"seat": -1}, "seat must be a whole number from 0 to 3"),
        ("gym_env", {"skip_forced": "no"}, "skip_forced must be true or false"),
        ("gym_env", {"on_illegal": "ignore"}, "Choose from: forfeit, raise"),
        ("env", {"on_illegal": None}, "Choose from: forfeit, raise"),
        ("env", {"render_mode": "ascii"}, "Did you mean 'ansi'"),
        ("vec_env", {"dtype": bool}, "dtype must be .* such as 'int8'"),
        ("env", {"dtype": "flaot32"}, "dtype must be .* such as 'int8'"),
        ("Tables", {"autoreset": "false"}, "autoreset must be true or false"),
        ("Tables", {"threads": 0}, "threads must be a whole number from 1 to 256"),
        ("Tables", {"count": 0}, "count must be a whole number from 1"),
        ("vec_env", {"count": 2.5}, "count must be a whole number from 1"),
    ],
)
def test_a_bad_setting_is_named(maker, arguments, message):
    with pytest.raises(ValueError, match=message):
        MAKERS[maker]("traffic", **arguments)


@every_game
@every_maker
def test_an_impossible_player_count_is_told_what_is_allowed(game, make):
    counts = GAMES[game].player_counts
    for players in (counts[0] - 1, counts[-1] + 1, "4", 4.5, None):
        with pytest.raises(
            ValueError, match=f"{game}, players .* {counts[0]} to {counts[-1]}, not"
        ):
            make(game, players=players)


def test_limits_are_refused_before_anything_is_allocated():
    tables = Tables("traffic", 2)
    card_envs.vec_env("traffic", 2)
    tracemalloc.start()
    try:
        for call, message in (
            (partial(Tables, "traffic", 2**22 + 1), "count .* to 4,194,304"),
            (partial(card_envs.vec_env, "traffic", 2**22 + 1), "count .* to 4,194,304"),
            (partial(Tables, "traffic", 10**5000), "count .* not a huge number"),
            (partial(Tables, "traffic", 2**22, threads=257), "threads .* to 256"),
            (partial(Tables, "traffic", 2**22, max_steps=10**7 + 1), "max_steps .* to 10,000,000"),
            (partial(Tables, "traffic", 2**22, seed=-1), "A seed must be"),
            (partial(card_envs.vec_env, "traffic", 2**22, seed=-1), "A seed must be"),
            (partial(tables.reset, range(10**30)), r"seeds must have shape \(2,\)"),
            (partial(tables.step, range(10**7)), r"actions must have shape \(2,\)"),
        ):
            with pytest.raises(ValueError, match=message):
                call()
        assert tracemalloc.get_traced_memory()[1] < 10**6
    finally:
        tracemalloc.stop()


@every_game
def test_a_bad_action_changes_nothing(game):
    table, env, single = Table(game, 0), card_envs.env(game), card_envs.gym_env(game)
    env.reset(seed=0)
    single.reset(seed=0)
    size = len(table.action_names)
    for subject, play in ((table, table.play), (env, env.step), (single, single.step)):
        for action in (*NOT_INTEGERS, 1.0, None):
            refuses(subject, partial(play, action), TypeError, "whole number or a name")
        for action in (-1, size, 2**63, np.uint64(2**64 - 1), 10**5000):
            refuses(subject, partial(play, action), IllegalMove, f"has actions 0 to {size - 1}")
        refuses(subject, partial(play, "fold"), IllegalMove, f"Unknown {game} action 'fold'")


@every_case
def test_an_action_outside_the_mask_changes_nothing(case):
    game = GAMES[case.game]
    for table in moments(case, 2):
        before, twin = table.position(), table.copy()
        for action in set(range(len(game.actions))) - set(table.legal_actions()):
            if table.done or not game.is_misplay(table.states[0], action):
                with pytest.raises(IllegalMove, match="is over" if table.done else "may not"):
                    table.play(action)
        assert table.position() == before
        assert pickle.dumps(table) == pickle.dumps(twin)


@every_game
def test_a_bad_seed_or_seat_changes_nothing(game):
    table, env, single = Table(game, 0), card_envs.env(game), card_envs.gym_env(game)
    env.reset(seed=0)
    single.reset(seed=0)
    for seed in BAD_SEEDS:
        for subject, call in (
            (table, partial(Table, game)),
            (table, partial(Table.from_position, table.position())),
            (table, partial(table.resample, 0)),
            (table, partial(Tables, game, 1)),
            (env, env.reset),
            (single, single.reset),
        ):
            refuses(subject, partial(call, seed=seed), ValueError, "A seed must be a whole number")
    for seat in (*NOT_INTEGERS, -1, 4, "0"):
        for call in (table.observe, table.view, table.text, table.resample):
            refuses(table, partial(call, seat), ValueError, "seat must be .* from 0 to 3")
        for call in (env.observe, env.action_space, env.observation_space):
            refuses(env, partial(call, seat), ValueError, "Unknown agent")
        for call in (Decisions.at(table).view, Decisions.at(table).resample):
            refuses(table, partial(call, seat), ValueError, "row must be .* from 0 to 0")


@every_game
def test_a_bad_batch_changes_nothing(game):
    tables, envs = Tables(game, 3, seed=0), card_envs.vec_env(game, 3, seed=0)
    envs.reset()
    good = tables.random_actions()
    for batch, message in (
        ([0, 0], r"shape \(3,\)"),
        (np.zeros((3, 1), int), r"shape \(3,\)"),
        ([0, [0, 1], 0], "ragged|whole number"),
        ({0, 1, 2}, r"shape \(3,\)|whole number"),
        (np.zeros(3), "whole numbers, not float64"),
        (np.ones(3, bool), "whole numbers, not bool"),
        (["0", "1", "2"], "whole number"),
    ):
        for call in (tables.step, tables.observe, tables.reset):
            refuses(tables, partial(call, batch), ValueError, message)
        refuses(envs._learners, partial(envs.step, batch), ValueError, message)
    for where in ([0, 1, 2], [True], True, np.ones((3, 1), bool)):
        refuses(tables, partial(tables.step, good, where=where), ValueError, "where must")
        refuses(tables, partial(tables.reset, where=where), ValueError, "where must")
    wrong = np.flatnonzero(tables.masks[2] == 0)[-1]
    for action in (wrong, -1, len(tables.action_names), 2**63 - 1, -(2**63)):
        refuses(tables, partial(tables.step, [*good[:2], action]), IllegalMove, "Table 2: ")
    for seats in (4, -1, [0, 0, 4], [-1, 0, 0], np.full(3, 2**64 - 1, np.uint64)):
        refuses(tables, partial(tables.observe, seats), ValueError, "from 0 to 3")
    for seeds in (-1, [0, 1, -1], np.array([0, 1, -1]), [0, 1, 0.5]):
        refuses(tables, partial(tables.reset, seeds), ValueError, "A seed must be")
    for index in (3, -1, 1.5):
        refuses(tables, partial(tables.table, index), ValueError, "index must be .* 0 to 2")


@every_game
def test_a_batch_may_come_in_any_integer_type_or_memory_layout(game):
    tables, plain = Tables(game, 3, seed=0), Tables(game, 3, seed=0)
    for form in (
        list,
        tuple,
        lambda actions: actions.astype(np.uint8),
        lambda actions: actions.astype(">i4"),
        lambda actions: np.repeat(actions, 2)[::2],
        lambda actions: np.broadcast_to(actions, 3),
    ):
        actions = plain.random_actions()
        plain.step(actions)
        tables.step(form(actions), where=np.broadcast_to(True, 3))
        assert_same(buffers(tables), buffers(plain))


ANYTHING = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(-2, 22),
    st.integers(),
    st.integers(0, 9).map(np.int8),
    st.floats(),
    st.text(max_size=3),
    st.lists(st.text(max_size=3) | st.integers(), max_size=7),
)


def options_for(game, wild):
    """Mostly sound values, so that one wild value is not hidden behind another."""
    defaults = game.rules({})

    def sound(option):
        if isinstance(defaults[option.name], list):
            return st.lists(st.text(min_size=1, max_size=5), min_size=4, max_size=4)
        return st.integers(option.low, option.high) if option.high else st.booleans()

    tame = st.fixed_dictionaries({}, optional={each.name: sound(each) for each in game.options})
    names = st.sampled_from(list(defaults)) | st.text("abc ", min_size=1, max_size=3)
    return st.builds(dict.__or__, tame, st.dictionaries(names, ANYTHING, max_size=wild))


@every_game
@settings(max_examples=60)
@given(data=st.data())
def test_any_options_give_a_sound_game_or_an_error_that_names_one(game, data):
    rules = data.draw(options_for(GAMES[game], wild=1))
    try:
        table, refusal = Table(game, 0, **rules), None
    except ValueError as error:
        table, refusal = None, str(error)
    if table is None:
        assert game in refusal
        assert any(name in refusal for name in rules)
        return
    assert all(value is None or table.rules[name] == value for name, value in rules.items())
    assert table.rules == Case(game, table.rules).settled
    while not table.done and table.steps < 20:
        table.play(table.legal_actions()[-1])
    assert Table.from_position(table.position()).view(0) == table.view(0)
    table.text(0).encode()
