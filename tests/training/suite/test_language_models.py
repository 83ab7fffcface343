"""A language model's scores: what unusable replies earn, and what resuming costs."""

import json
import re
import shutil
from pathlib import Path

import pytest

from card_envs.agents.text import TextAgent
from card_envs.training.evaluate import Stopped, evaluate
from card_envs.training.report import report
from card_envs.training.score import Score, score
from card_envs.training.tournament import tournament

GAME, SAMPLES = "jack_change_it", Path(__file__).parents[2] / "samples"


class Service:
    """Names a move at the first two steps and none later, until its budget is spent."""

    def __init__(self, budget=10**9):
        self.budget, self.paid = budget, 0

    def __call__(self, texts):
        if self.paid >= self.budget:
            raise ValueError("Out of credit.")
        self.paid += len(texts)
        early = (re.search(r"(?s)step [01]:.*Legal moves:\n- ([^\n]*)", text) for text in texts)
        return [f"Move: {found[1]}" if found else "" for found in early]


class Wrapper:
    def __init__(self, agent):
        self.agent, self.counts = agent, agent.counts

    def act(self, decisions):
        return self.agent.act(decisions)


def scored(agent, **options):
    return score(agent, "tiny", only=GAME, tracks="main", **options)


def test_a_model_that_refuses_scores_nothing_and_every_form_gives_the_rate():
    agent = TextAgent(lambda _: "I can't help with that", "refuser")
    result = scored(agent)
    assert result.score < 0.05  # it can win a game in which it never has a choice
    assert result.as_dict()["unusable_rate"] == result.unusable_rate == 1
    table, evaluation = report([result]), evaluate(GAME, agent, games=4)
    assert '"unusable rate","",1.0' in table.csv()
    assert all("100.0%" in text for text in (str(table), table.markdown()))
    assert all(re.search(r"unusable replies \d+ \(100.0%\)", str(x)) for x in (result, evaluation))
    with pytest.raises(ValueError, match="no credit for random moves"):
        scored(TextAgent(str, on_unusable="random"))


@pytest.mark.parametrize("wrap", [lambda agent: agent, Wrapper])
def test_a_resumed_score_pays_for_no_reply_twice(wrap, tmp_path):
    service = Service(budget=300)
    agent = wrap(TextAgent(service, batched=True))
    with pytest.raises(Stopped, match="Out of credit"):
        scored(agent, out=tmp_path)
    assert len((tmp_path / "progress.jsonl").read_text().splitlines()) > 1
    service.budget = 10**9
    result = scored(agent, out=tmp_path, resume=True)
    assert service.paid == result.counts["replies"]
    assert Score.load(tmp_path) == result == scored(agent, out=tmp_path, overwrite=True)
    assert service.paid == 2 * result.counts["replies"]
    with pytest.raises(ValueError, match="has changed"):
        scored(wrap(TextAgent(service, batched=True, moves=5)), out=tmp_path, resume=True)


def test_games_in_which_unusable_replies_moved_at_random_are_played_again(tmp_path):
    agent, file = TextAgent(Service(), batched=True), tmp_path / "progress.jsonl"
    result = scored(agent, out=tmp_path)
    header, first, *_ = map(json.loads, file.read_text().splitlines())
    del header["sources"], first["counts"][0]["forfeits"]
    first["winners"] = [3] * len(first["winners"])
    file.write_text(f"{json.dumps(header | {'format': 1})}\n{json.dumps(first)}\n")
    assert scored(agent, out=tmp_path, resume=True) == result


def test_two_models_of_one_name_keep_their_own_replies_in_a_tournament(tmp_path):
    agents = [
        TextAgent(Service(), "model", batched=True),
        TextAgent(lambda _: "", "model"),
        "random",
    ]
    result = tournament(GAME, agents, 4, players=2, out=tmp_path)
    assert result.matrix[0][2].unusable_rate < result.matrix[1][2].unusable_rate == 1
    assert "100.0% unusable" in str(result)
    assert '"unusable_rate","model #2","random",1.0' in (tmp_path / "results.csv").read_text()


def test_stored_scores_and_replies_open(tmp_path):
    stored = Score.load(SAMPLES / "score-2.json")
    assert stored.unusable_rate == json.loads(stored.as_json())["unusable_rate"] > 0
    assert Score.load(SAMPLES / "score-1.json").unusable_rate is None
    file = shutil.copy(SAMPLES / "replies-1.sqlite", tmp_path)
    cache = TextAgent(str, "model", cache=file).cache
    assert list(cache.read([cache.key("A prompt.", 7)]).values()) == ["Move: Q♥"]
