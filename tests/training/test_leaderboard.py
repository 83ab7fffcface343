import pytest

from card_envs.agents import load_agent
from card_envs.training.evaluation.identity import identity
from card_envs.training.leaderboard import measurements, page
from card_envs.training.score import score

LINE = "leaderboard jack_change_it --decisions 4000 --search-decisions 50"


@pytest.fixture(autouse=True)
def quick_searchers(monkeypatch):
    monkeypatch.setattr(page, "SLOW", ("search-v1:2",))


def test_the_page_holds_what_score_gives_and_finished_measurements_are_kept(
    cli, tmp_path, monkeypatch
):
    status, _, played = cli(LINE)
    text = (tmp_path / "docs" / "leaderboard.md").read_text()
    assert (status, "Played jack_change_it-v0." in played) == (0, True)
    assert f"card-envs {LINE}\n" in text
    assert f"| ppo | {score('ppo', 'tiny', only='jack_change_it').tracks['main']} |" in text
    assert cli(LINE)[2] == []
    assert (tmp_path / "docs" / "leaderboard.md").read_text() == text
    monkeypatch.setattr(measurements, "_PLAYING", ("agents",))  # as if the code had changed
    assert "Played jack_change_it-v0." in cli(LINE)[2]


@pytest.mark.integration
def test_it_trains_best_responses_and_the_default_learner_when_asked(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(measurements, "GAMES", 200)
    monkeypatch.setattr(measurements, "SEEDS", 2)
    assert cli(f"{LINE} --exploit-steps 1000 --budgets 1000")[0] == 0
    text = (tmp_path / "docs" / "leaderboard.md").read_text()
    bounds = text.partition("## Exploitability")[2].partition("\n## ")[0]
    assert all(f"\n| {name} | " in bounds for name in page.NETWORKS)
    assert "| 1,000 steps | 2 |" in text


def test_other_weights_under_one_name_are_another_agent():
    agent = load_agent("ppo", "jack_change_it")
    before = identity(agent)
    agent.network.policy[0][0][0, 0] += 1
    assert identity(agent) != before
