"""OpenAI's client, Inspect and TRL, each on the puzzles. Nothing leaves this machine."""

import json
import re
from statistics import fmean

import pytest

from card_envs.agents.text import messages
from card_envs.training.puzzles import load_puzzles, read_puzzles, write_puzzles
from tests.ecosystem.chat_service import HANG_UP, serving
from tests.ecosystem.running import ROOT, python_with, run

pytestmark = pytest.mark.integration
GAME = "jack_change_it"


@pytest.fixture(scope="module")
def inspect_python(tmp_path_factory):
    return python_with("inspect", tmp_path_factory.mktemp("layers"))


@pytest.fixture(scope="module")
def model():
    """A model that refuses every fifth puzzle and solves the others, and its true score."""
    replies, scores = {}, []
    for place, puzzle in enumerate(load_puzzles(GAME)):
        move = max(puzzle.values, key=puzzle.values.get) if place % 5 else None
        replies[messages(puzzle.table())[-1]["content"]] = f"Move: {move}" if move else "No."
        scores.append(puzzle.score(move))
    return lambda chat: replies.get(chat[-1]["content"], "Still no."), fmean(scores)


def test_the_manuals_client_outlasts_a_failing_service_and_pays_once(
    inspect_python, model, tmp_path
):
    page = (ROOT / "docs" / "language-models.md").read_text()
    (tmp_path / "my_model.py").write_text(re.search(r"(?s)```py\n(from openai.*?)```", page)[1])
    command = "puzzles", "my_model:agent", "--only", GAME, "--cache", "replies.sqlite", "--json"
    reply, expected = model
    with serving(reply, {3: 429, 40: 401, 70: 500, 90: HANG_UP, 110: 503}) as service:
        where = {"cwd": tmp_path, "OPENAI_BASE_URL": service.url, "OPENAI_API_KEY": "none"}
        with pytest.raises(AssertionError, match="failed with AuthenticationError"):
            run(inspect_python, "-m", "card_envs.training.cli", *command, **where)
        result = json.loads(run(inspect_python, "-m", "card_envs.training.cli", *command, **where))
    assert result["score"] == pytest.approx(expected)
    counts = {"replies": 120, "unusable_replies": 40, "forfeits": 20, "service_errors": 3}
    assert result["counts"] == counts
    assert service.statuses[200] == 120


def test_inspect_gives_the_true_score_and_the_unusable_rate(inspect_python, model, tmp_path):
    reply, expected = model
    task = (ROOT / "examples" / "inspect_task.py").read_text()
    (tmp_path / "task.py").write_text(task)  # Inspect takes no absolute path
    options = "-T", f"game={GAME}", "--model", "openai-api/mock/model", "--log-format", "json"
    with serving(reply, {7: 500}) as service:
        where = {
            "MOCK_BASE_URL": service.url,
            "MOCK_API_KEY": "none",
            "XDG_DATA_HOME": str(tmp_path),
        }
        run(inspect_python, "-m", "inspect_ai", "eval", "task.py", *options, cwd=tmp_path, **where)
    (log,) = (json.loads(file.read_text()) for file in tmp_path.glob("logs/*.json"))
    assert log["status"] == "success", log["error"]
    means = {each["name"]: each["metrics"]["mean"]["value"] for each in log["results"]["scores"]}
    assert means == pytest.approx({"score": expected, "unusable": 0.2})


def test_grpo_teaches_a_model_the_best_move(tmp_path):
    python = python_with("trl", tmp_path / "layers")
    puzzle = read_puzzles(ROOT / "tests" / "samples" / "puzzles-1.jsonl")[0]
    write_puzzles(tmp_path / "puzzles.jsonl", [puzzle])
    where = {"cwd": tmp_path, "HF_HUB_OFFLINE": "1"}
    replies = (f"Move: {move}" for move in puzzle.values)
    run(python, ROOT / "tests" / "ecosystem" / "tiny_model.py", "tiny", *replies, **where)
    flags = "--use_cpu --bf16 false --max_completion_length 1 --learning_rate 0.02 --max_steps 40"
    example = ROOT / "examples" / "trl_grpo.py", "tiny", "puzzles.jsonl", "--logging_steps", 1
    run(python, *example, *flags.split(), **where)
    state = tmp_path / "runs" / "trl_grpo" / "checkpoint-40" / "trainer_state.json"
    first, *later = json.loads(state.read_text())["log_history"]
    assert first["reward"] < 0.5
    assert first["unusable_rate"] > 0
    assert fmean(step["reward"] for step in later[-10:]) > 0.8  # the second best move gets 0.23
