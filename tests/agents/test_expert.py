import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from card_envs import Table
from card_envs.agents import Decisions, choose, load_agent
from card_envs.agents.expert import agent as expert
from card_envs.agents.expert import belief
from card_envs.agents.expert.determinization import resampled
from card_envs.agents.networks.runtime import Runtime
from card_envs.training.evaluate import evaluate
from tests.cases import Case, moments

GAME, SAMPLES = "jack_change_it", Path(__file__).parents[1] / "samples"


@pytest.fixture(autouse=True)
def brief_inference(monkeypatch, request):
    if not request.node.get_closest_marker("integration"):
        monkeypatch.setattr(expert, "MAX_BELIEF_STEPS", 20)


def learnt(game, rules, steps):
    return belief.learn_belief(Runtime(load_agent("ppo", game).network), rules, steps)


@pytest.mark.parametrize("game", [GAME, "traffic", "truckin", "trading_poker"])
def test_its_choice_and_its_values_are_the_same_whatever_the_hidden_cards_are(game):
    agent, tried = load_agent("expert:40", game), 0
    for table in moments(Case(game, {"max_steps": 150}), 12):
        if len(legal := table.legal_actions()) > 1:
            before = table.position()
            worlds = [table, *(table.resample(table.seat, seed) for seed in range(2))]
            (action,) = {choose(agent, world, seed=tried) for world in worlds}
            values = [agent.action_values(Decisions.at(world, tried))[0] for world in worlds]
            np.testing.assert_equal(values[1:], values[:-1])
            assert action in legal == np.flatnonzero(np.isfinite(values[0])).tolist()
            assert table.position() == before
            tried += 1
    assert tried >= 2


def test_it_overrules_a_poor_network_where_the_evidence_is_clear():
    position = {"game": GAME, "hands": [["8H", "3H"], ["3D"]], "discards": ["7H"]}
    table, network = Table.from_position(position), str(SAMPLES / "run-1")
    wins, risks = (table.action_names.index(name) for name in ("play 8H", "play 3H"))
    assert {choose(network, table, seed) for seed in range(12)} == {wins, risks}
    agent = load_agent(f"expert:200@{network}", GAME)
    assert {choose(agent, table, seed) for seed in range(12)} == {wins}
    (values,) = agent.action_values(Decisions.at(table, 0))
    assert values[wins] == 1 > values[risks] + 0.2
    (chances,), (value,) = agent.assess(Decisions.at(table, 0))
    assert (chances[wins], value) == (1, 1)


@pytest.mark.parametrize(("players", "wider"), [(2, True), (4, False)])
def test_it_tries_more_actions_than_its_first_version_with_two_players_only(players, wider):
    def tried(name):
        agent, counts = load_agent(name, "truckin"), []
        agent._search = lambda _, prior, tried: counts.append(tried.sum()) or prior.argmax(axis=1)
        for seed in range(10):
            choose(agent, Table("truckin", seed=seed, players=players), 0)
        return sum(counts)

    assert (tried("expert") > tried("expert-v1")) == wider


def test_without_inference_it_learns_no_belief_and_still_finds_the_win(monkeypatch):
    monkeypatch.delattr(expert.ExpertAgent, "_belief")
    position = {"game": GAME, "hands": [["8H", "3H"], ["3D"]], "discards": ["7H"]}
    table, network = Table.from_position(position), load_agent(str(SAMPLES / "run-1"), GAME)
    agent = expert.ExpertAgent(network, 200, infers=False)
    assert agent.name.endswith("run-1 without inference")
    assert {table.action_names[choose(agent, table, seed)] for seed in range(12)} == {"play 8H"}


def test_it_leaves_a_circle_of_passes_that_search_would_keep_up(monkeypatch):
    hands = [
        ["5D", "6D", "9D", "8H", "9H", "8S", "9S"],
        ["7D", "8D", "6H", "7H", "3S", "7S", "10S"],
    ]
    position = {"game": "traffic", "hands": hands, "flow": ["3H"], "direction_pile": ["8"]}
    table, agent = Table.from_position(position), load_agent("expert:2", "traffic")
    monkeypatch.setattr(
        expert, "_best_and_eliminated", lambda _, prior, tolerance: (len(prior) - 1, prior < 0)
    )
    for passes in range(expert.CYCLE_WINDOW + 1):
        if passes >= expert.CYCLE_WINDOW - 2:
            chosen = {table.action_names[choose(agent, table, seed)] for seed in range(30)}
            assert (chosen == {"pass"}) == (passes < expert.CYCLE_WINDOW)
        table.play("pass")


def test_a_seat_that_drew_on_a_suit_is_believed_to_hold_little_of_it():
    hands = [["9H", "4H", "4C", "6S"], ["3C", "5D", "KS", "10C"]]
    table = Table.from_position({"game": GAME, "hands": hands, "discards": ["7H"], "stock": ["6D"]})
    table.play("play 9H")
    table.play("draw")
    assert table.seat == 0
    decisions, rules = Decisions.at(table), table.rules
    worlds = resampled(decisions, np.zeros(2000, np.int64), np.arange(2000))
    weights = np.exp(learnt(GAME, rules, 300).log_weights(worlds))
    hearts = np.array([sum(c[-1] == "H" for c in table.definition.hands(w)[1]) for w in worlds])
    assert np.average(hearts, weights=weights) < 0.6 * hearts.mean()


def test_a_private_memory_that_resampling_wipes_tells_the_belief_nothing():
    game = "trading_poker"
    table, agent = Table(game, seed=0), load_agent("ppo", game)
    while not Decisions.at(table).games.states["given"][0, table.seat - 1].any():
        table.play(choose(agent, table, 0))
    real = Decisions.at(table).games.states.copy()
    wiped = real.copy()
    wiped["given"] = 0
    weigh = learnt(game, table.rules, 100).log_weights
    assert weigh(real) == weigh(wiped) != 0


def test_its_belief_is_the_same_in_a_worker_as_in_a_process_with_more_threads():
    table, found = Table("truckin", seed=0, players=2), []
    worlds = resampled(Decisions.at(table), np.zeros(50, np.int64), np.arange(50))
    for threads in 1, 2:
        with threadpool_limits(threads, "blas"):
            found.append(learnt("truckin", table.rules, 20).log_weights(worlds))
    np.testing.assert_array_equal(*found)


@pytest.mark.parametrize(("rollouts", "steps"), [(9, 300), (500, 1500), (5000, 6000)])
def test_its_belief_trains_for_longer_with_a_larger_budget(rollouts, steps, monkeypatch):
    monkeypatch.undo()
    monkeypatch.setattr(expert, "_belief_cache", lambda *_: [])
    monkeypatch.setattr(expert, "learn_belief", lambda network, rules, steps, by_seat: steps)
    assert load_agent(f"expert:{rollouts}", GAME)._belief(Table(GAME).rules) == steps


@pytest.mark.parametrize(
    ("name", "games"),
    [("expert", 64), ("expert:4000", 8), ("search", 16), ("search:9", 16), ("search:100000", 1)],
)
def test_a_slower_search_takes_smaller_batches(name, games):
    assert load_agent(name, GAME).batch_games == games


def test_it_searches_on_an_onnx_file_without_pytorch():
    script = (
        "import sys; sys.modules['torch'] = None\n"
        "from card_envs.agents.expert import agent as expert; expert.MAX_BELIEF_STEPS = 2\n"
        "from card_envs.training.evaluate import evaluate\n"
        f"print(evaluate({GAME!r}, 'expert:8@network-1.onnx', games=2, players=2).agent)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=SAMPLES, capture_output=True, text=True
    )
    assert done.stdout == "expert-v2:8@network-1.onnx\n", done.stderr


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("expert:0", "from 1 to 100,000"),
        ("expert:1.5", "1 to 100,000 rollouts"),
        ("expert@heuristic", "has no weights to take"),
        ("expert@runs/none", "no run or weights file"),
    ],
)
def test_a_bad_name_is_refused(name, cause):
    with pytest.raises(ValueError, match=cause):
        load_agent(name, GAME)


@pytest.mark.integration
def test_it_beats_the_network_that_it_searches_with():
    network = str(SAMPLES / "run-1")
    assert evaluate(GAME, f"expert:100@{network}", network, 1000, players=2).interval[0] > 0.5
