from collections import Counter

import numpy as np
import pytest

import card_envs
from card_envs import Table
from card_envs.agents import Decisions, choose, load_agent
from card_envs.agents.baselines import shipped_weights
from card_envs.agents.networks.weights import load_weights
from card_envs.engine.registry import find_game
from card_envs.training.evaluate import evaluate
from card_envs.training.recipes import ppo_v3
from card_envs.training.settings import Settings
from card_envs.training.settings.formats import in_todays_terms


def frequencies(agent, table, draws=3000):
    counts = Counter(choose(agent, table, seed) for seed in range(draws))
    return np.array([counts[action] for action in range(len(table.action_names))]) / draws


def test_random_takes_each_legal_action_equally_often():
    table = Table("trading_poker", seed=0)
    expected = np.isin(range(len(table.action_names)), table.legal_actions()) / 6
    np.testing.assert_allclose(frequencies("random", table), expected, atol=0.025)


@pytest.mark.parametrize(
    ("game", "players", "least"),
    [
        ("jack_change_it", 2, 0.57),
        ("jack_change_it", 4, 0.31),
        ("traffic", 2, 0.85),
        ("traffic", 4, 0.67),
        ("truckin", 2, 0.96),
        ("truckin", 4, 0.77),
        ("trading_poker", 4, 0.85),
    ],
)
def test_the_heuristic_beats_random_play(game, players, least):
    assert evaluate(game, "heuristic", games=4000, players=players).win_rate > least


@pytest.mark.parametrize(
    ("agent", "players", "most"), [("heuristic", 4, 0.01), ("heuristic", 8, 0.01), ("ppo", 4, 0.01)]
)
def test_trading_poker_agents_finish_their_games(agent, players, most):
    deals = 600 if agent == "heuristic" else 100
    assert (
        evaluate("trading_poker", agent, agent, deals * players, players=players).truncated_rate
        < most
    )


def trading(mine, theirs, **position):
    others = [["2C", "4C", "9D", "JD", "KC"], ["3C", "8C", "QD", "2D", "6D"]]
    hands = [mine.split(), theirs.split(), *others]
    return Table.from_position({"game": "trading_poker", "hands": hands, **position})


def usual_choice(table):
    return table.action_names[
        frequencies(load_agent("heuristic", "trading_poker"), table, 50).argmax()
    ]


RUN_OF_THREE, SCATTERED = "5H 6H 7H 2S 9S KS QC", "AH 8H 3S 10S 7C KD 4D"


def test_the_trading_poker_heuristic_washes_a_poor_hand_and_keeps_its_run_at_the_pile():
    assert usual_choice(trading(SCATTERED, RUN_OF_THREE)) == "wash"
    table = trading(RUN_OF_THREE, SCATTERED, phase="pile")
    while table.seat == 0:
        table.play(choose("heuristic", table, seed=0))
    assert table.view(0)["given"][0] == ["QC", "2S", "9S", "KS"]


@pytest.mark.parametrize(
    ("asker", "terms", "answer"),
    [
        (SCATTERED, [["H"], ["S"]], "accept"),
        (SCATTERED, [["C"], ["H"]], "counter"),  # it would break the run
        ("AH 3S 4S 5S 6S", [["H"], ["S"]], "counter"),  # the asker is one away
    ],
)
def test_the_trading_poker_heuristic_weighs_an_offer(asker, terms, answer):
    table = trading(RUN_OF_THREE, asker, turn=1, partner=0, phase="answer", terms=terms)
    assert usual_choice(table) == answer


def test_the_trading_poker_heuristic_refuses_a_bad_counter_offer():
    talk = {"partner": 1, "phase": "answer", "countered": True, "terms": [["H"], ["C"]]}
    assert usual_choice(trading(RUN_OF_THREE, SCATTERED, **talk)) == "refuse"


@pytest.mark.parametrize("game", card_envs.GAMES)
@pytest.mark.parametrize(
    ("agent", "opponent"), [("ppo-v1", "heuristic-v1"), ("ppo", "heuristic-v1"), ("ppo", "ppo-v1")]
)
def test_each_shipped_agent_beats_those_before_it(game, agent, opponent):
    players = find_game(game).player_counts[0]
    result = evaluate(game, agent, opponent, 6000 if players == 2 else 2000, players=players)
    assert result.interval[0] > result.fair_share


@pytest.mark.parametrize("game", card_envs.GAMES)
def test_ppo_is_the_latest_version_that_beats_the_one_before(game):
    best = "ppo-v2" if game == "trading_poker" else "ppo-v3"
    assert (load_agent("ppo", game).name, load_agent("expert", game).name) == (
        best,
        f"expert-v2:500@{best}",
    )


@pytest.mark.parametrize("game", card_envs.GAMES)
@pytest.mark.parametrize("version", [1, 2])
def test_shipped_weights_are_small_and_came_from_their_recipe(game, version):
    path = shipped_weights(find_game(game).id, version)
    about = load_weights(path, game)[1]
    recipe = game if version == 1 else f"{game}-ppo-v2"
    settings = Settings.from_dict(in_todays_terms(about["recipe"], version))
    assert path.stat().st_size < 3_000_000
    assert settings == Settings.load(recipe, game=about["game"])
    assert about["steps"] > 0
    assert version == 1 or met_in_training(recipe) == {"self"}


@pytest.mark.parametrize("game", card_envs.GAMES)
def test_ppo_v3_is_small_came_from_its_recipe_and_met_only_its_own_runs(game):
    path, planned = shipped_weights(find_game(game).id, 3), ppo_v3.stages(game)
    network, about = load_weights(path, game)
    last = network.architecture() | [*planned.values()][-1]
    assert Settings.from_dict(about["recipe"]) == Settings.from_dict(last)
    assert network.provenance["met"] == sorted([*planned][:-1])
    assert path.stat().st_size < 2_000_000


def met_in_training(recipe):
    """Its opponents and its judge, with those of the recipes' runs that it builds on."""
    settings, met = Settings.load(recipe), set()
    for name in {*settings.opponents, settings.judge, settings.init} - {""}:
        met |= met_in_training(name.removeprefix("runs/")) if "/" in name else {name}
    return met


def test_two_of_the_shipped_network_finish_their_games_of_traffic():
    assert evaluate("traffic", "ppo", "ppo", 400, players=2).truncated_rate < 0.03


def test_the_shipped_network_holds_its_own_in_long_games_of_truckin():
    assert evaluate("truckin", "ppo", "heuristic", 1000, routes=20).interval[0] > 0.25


def test_a_network_samples_from_its_policy_unless_it_is_greedy(request):
    run, table = (
        request.config.rootpath / "tests/samples/run-1",
        Table.from_position(
            {"game": "jack_change_it", "hands": [["3C", "9D", "9H"], ["KH"]], "discards": ["9C"]}
        ),
    )
    agent = load_agent(run, "jack_change_it")
    (probabilities,), (value,) = agent.assess(Decisions.at(table))
    assert np.flatnonzero(probabilities).tolist() == table.legal_actions()
    assert 0.05 < probabilities.max() < 0.9
    assert -1 <= value <= 1
    np.testing.assert_allclose(frequencies(agent, table), probabilities, atol=0.03)
    assert (
        frequencies(load_agent(f"{run}:greedy", "jack_change_it"), table, 20)[
            probabilities.argmax()
        ]
        == 1
    )


@pytest.mark.parametrize("name", ["heuristic", "ppo"])
def test_an_agent_refuses_another_games_decisions(name):
    with pytest.raises(ValueError, match="plays traffic-v0, not truckin-v0"):
        load_agent(name, "traffic").act(Decisions.at(Table("truckin")))
