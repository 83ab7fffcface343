import logging
import shutil
from pathlib import Path

import pytest

import card_envs
from card_envs.agents import choose, load_agent
from card_envs.agents.networks import trained_on
from card_envs.agents.networks.agent import NetworkAgent
from card_envs.agents.networks.weights import save_weights
from card_envs.training.evaluation.identity import as_it_began

GAME, SAMPLE = "jack_change_it", Path(__file__).parents[1] / "samples/run-1"


@pytest.mark.parametrize("game", card_envs.GAMES)
@pytest.mark.parametrize(
    "name",
    ["random", "heuristic", "search", "search:20", "ppo", "ppo:greedy", "expert", "expert:9"],
)
def test_the_name_that_a_result_prints_names_the_same_agent(name, game):
    printed = load_agent(name, game).name
    assert load_agent(printed, game).name == printed
    assert name == "random" or "-v" in printed


@pytest.mark.parametrize(
    ("name", "digests"),
    [
        ("ppo-v1", "79888a7dc2b8 f561e35b1292 2b6ad348ea4b 29ce7e2282d6"),
        ("ppo-v2", "a2f01a811d88 612c98cbee10 b481290b453a cef1e54eef2d"),
        ("dmc-v1", "35b091d95b75 58f5375275c9 73e625a2539d bcbddd39dde1"),
    ],
)
def test_the_weights_of_a_version_never_change(name, digests):
    assert [load_agent(name, game).digest() for game in card_envs.GAMES] == digests.split()


@pytest.mark.parametrize("name", ["ppo-v9", "ppo-v0", "heuristic-v2", "search-v7:10", "random-v1"])
def test_a_version_that_does_not_exist_is_refused(name):
    with pytest.raises(ValueError, match="This release has"):
        load_agent(name, GAME)


def test_a_users_own_run_or_module_keeps_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "expert.py").write_text("def bot(seen): return 0")
    assert load_agent("expert:bot", GAME).name == "expert:bot"
    for name in ("expert", "ppo"):
        shutil.copytree(SAMPLE, name)
    assert isinstance(load_agent("expert", GAME), NetworkAgent)
    assert load_agent("ppo", GAME).name.startswith("ppo-v")


@pytest.mark.parametrize(
    ("given", "stored", "resumed"),
    [
        ("ppo:greedy", "ppo-v0:greedy 0123abcd", "ppo-v0:greedy"),
        ("expert:9", "expert-v1:9@ppo-v0", "expert-v1:9@ppo-v0"),
        ("expert:8", "expert-v1:9@ppo-v0", "expert:8"),
        ("ppo-v1", "ppo-v0 0123abcd", "ppo-v1"),
    ],
)
def test_on_resuming_a_name_without_a_version_keeps_the_one_that_it_had(given, stored, resumed):
    assert as_it_began(given, stored, GAME) == resumed


def test_a_network_says_once_that_it_never_trained_under_these_rules(caplog):
    trained_on._say_once.cache_clear()
    with caplog.at_level(logging.WARNING):
        for rules in (
            {},
            {"players": 6, "max_steps": 50},
            {"wild_jacks": True},
            {"wild_jacks": True},
        ):
            choose("ppo-v1", card_envs.Table(GAME, 0, **rules))
    assert caplog.messages == [
        "The network 'ppo-v1' was never trained with wild_jacks=true, and may play poorly."
    ]


@pytest.mark.parametrize("about", [{}, {"recipe": None}, {"recipe": [1]}, {"recipe": {"rules": 3}}])
def test_weights_open_whatever_they_say_of_their_recipe(about, tmp_path):
    save_weights(tmp_path / "own.safetensors", load_agent("ppo-v1", GAME).network, **about)
    assert load_agent(tmp_path / "own.safetensors", GAME).network.trained_on == {}
