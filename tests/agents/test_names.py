import logging
import re
import shutil
from pathlib import Path

import pytest

import card_envs
from card_envs.agents import choose, load_agent
from card_envs.agents.baselines import as_it_began
from card_envs.agents.loading import load_network
from card_envs.agents.networks import trained_on
from card_envs.agents.networks.agent import NetworkAgent
from card_envs.agents.networks.weights import save_weights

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
        ("ppo-v3", "5f5dd7dd0b73 77d148f41769 0886e88abeb8 66e36b9cbb5d"),
        ("ppo-sibling-v1", "e73eccb5a4f5 27be0041f08c b84977fe7b18 a79150f89e7f"),
        ("qv-learning-v1", "f17f6066cfb6 f66e7acae28e da02ee06e184 bcde0befc5b7"),
        ("ppo-exploiter-v1", "6f22bc0a7102 37b3f39623ea 80802f66a65c 22cc64f9c2ec"),
    ],
)
def test_the_weights_of_a_version_never_change(name, digests):
    assert [load_agent(name, game).digest() for game in card_envs.GAMES] == digests.split()


@pytest.mark.parametrize("name", ["ppo-v9", "ppo-v0", "heuristic-v2", "search-v7:10", "random-v1"])
def test_a_version_that_does_not_exist_is_refused(name):
    with pytest.raises(ValueError, match="This release has"):
        load_agent(name, GAME)


@pytest.mark.parametrize(
    ("name", "printed"),
    [
        ("ppo", "ppo-v3"),
        ("ppo-v2", "ppo-v2"),
        ("PPO-V1:Greedy", "ppo-v1:greedy"),
        ("dmc", "dmc-v1"),
        ("QV-learning:greedy", "qv-learning-v1:greedy"),
        ("heuristic-v1", "heuristic-v1"),
        ("Cautious", "cautious-v1"),
        ("search-v1:9", "search-v1:9"),
        ("expert", "expert-v2:500@ppo-v3"),
        ("expert-v1", "expert-v1:500@ppo-v2"),
        ("Expert:9@DMC", "expert-v2:9@dmc-v1"),
    ],
)
def test_a_baselines_name_means_the_baseline_whatever_is_on_disk(
    name, printed, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    for folder in {name, *re.split("[:@]", name), "ppo"}:
        shutil.copytree(SAMPLE, folder)
    agent = load_agent(name, GAME)
    assert agent.name == printed
    if isinstance(agent, NetworkAgent):
        assert agent.digest() != load_agent(SAMPLE, GAME).digest()


@pytest.mark.parametrize("folder", ["ppo-v2", "random", "Expert", "ppo-v9", "expert@ppo"])
def test_a_folder_with_a_baselines_name_is_a_path_and_is_labelled_so(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(SAMPLE, folder)
    weights = load_agent(SAMPLE, GAME).digest()
    for path in f"./{folder}", Path(folder):
        agent = load_agent(path, GAME)
        assert (agent.name, agent.digest()) == (f"./{folder}", weights)
    assert load_agent(f"./{folder}:GREEDY", GAME).name == f"./{folder}:greedy"
    agent = load_agent(f"expert:9@./{folder}", GAME)
    assert (agent.name, agent.fingerprint) == (f"expert-v2:9@./{folder}", weights)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("expert:bot", "not 'bot'.* a module needs another name"),
        ("dmc:bot", "dmc takes no option ':bot'.* a module needs another name"),
        ("random:greedy", "random takes no option ':greedy'"),
        ("ppo:", "ppo takes no option ':'"),
        ("search:9@ppo", "search takes no option '@ppo'"),
        ("expert@", "Unknown agent ''"),
        ("expert@ppo:greedy", "Leave out :greedy"),
    ],
)
def test_an_option_that_a_baseline_does_not_take_is_refused(name, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for module in "expert", "dmc":
        (tmp_path / f"{module}.py").write_text("def bot(seen): return 0")
    with pytest.raises(ValueError, match=cause):
        load_agent(name, GAME)


def test_a_greedy_agent_does_not_pass_for_its_network():
    for agent in "ppo:greedy", load_agent(f"{SAMPLE}:greedy", GAME):
        with pytest.raises(ValueError, match="Leave out :greedy"):
            load_network(agent, GAME)


@pytest.mark.parametrize(
    ("given", "stored", "resumed"),
    [
        ("ppo:greedy", "ppo-v0:greedy 0123abcd", "ppo-v0:greedy"),
        ("expert:9", "expert-v1:9@ppo-v2", "expert-v1:9"),
        ("expert:8@PPO", "expert-v1:9@ppo-v0", "expert-v1:8@PPO-v0"),
        ("expert@ppo-v1", "expert-v1:500@ppo-v1", "expert-v1@ppo-v1"),
        ("expert@runs/ppo", "expert-v1:500@runs/ppo", "expert-v1@runs/ppo"),
        ("ppo", "./ppo-v1 0123abcd", "ppo"),
        ("ppo", "ppo-sibling-v1 0123abcd", "ppo"),
        ("ppo-v1", "ppo-v0 0123abcd", "ppo-v1"),
    ],
)
def test_on_resuming_a_name_without_a_version_keeps_the_one_that_it_had(given, stored, resumed):
    assert as_it_began(given, stored) == resumed


def test_a_network_says_once_that_it_never_trained_under_these_rules(caplog):
    trained_on._warn_once.cache_clear()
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
