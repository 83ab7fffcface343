import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest

import card_envs
from card_envs.agents import Decisions, load_agent
from card_envs.training.cli import main
from card_envs.training.evaluate import evaluate
from card_envs.training.export import export
from card_envs.training.train import train
from tests.training.conftest import small

GAME, SAMPLES = "jack_change_it", Path(__file__).parents[1] / "samples"
SAMPLE = SAMPLES / "network-1.onnx"


def assert_plays_alike(game, agent, file):
    results = [evaluate(game, each, "heuristic", 40) for each in (agent, file)]
    assert results[0] == replace(results[1], agent=results[0].agent)
    decisions = Decisions.at(card_envs.Table(game, 3), 0)
    ours, theirs = (load_agent(each, game).assess(decisions) for each in (agent, file))
    for one, other in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(one, other, atol=1e-4)


@pytest.mark.parametrize(
    "game", [GAME, *(pytest.param(g, marks=pytest.mark.integration) for g in card_envs.GAMES[1:])]
)
def test_a_shipped_network_plays_the_same_games_from_its_export(game, tmp_path, capfd):
    file = tmp_path / "new" / "ppo.onnx"
    assert main(["export", game, "--agent=ppo", f"--out={file}"]) == 0
    assert capfd.readouterr().out == f"Wrote {file}\n"
    assert_plays_alike(game, "ppo", file)
    assert str(Path(card_envs.__file__).parent).encode() not in file.read_bytes()


@pytest.mark.integration
def test_the_worked_example_exports(tmp_path):
    train(small(network="examples.card_embeddings:CardEmbeddings"), tmp_path, progress=False)
    export(GAME, tmp_path, tmp_path / "own.onnx")
    assert_plays_alike(GAME, tmp_path, tmp_path / "own.onnx")


@pytest.mark.integration
def test_a_saved_model_exports(tmp_path):
    """Greedily, since a model and a network draw their actions in different orders."""
    model, file = SAMPLES / "model-1.zip", tmp_path / "model.onnx"
    export(GAME, model, file)
    results = [evaluate(GAME, f"{each}:greedy", games=40) for each in (model, file)]
    assert results[0] == replace(results[1], agent=results[0].agent)


def test_the_stored_sample_plays_without_pytorch_or_its_authors_code(tmp_path):
    script = (
        "import sys; sys.modules.update(torch=None, tests=None)\n"
        "from card_envs.training.evaluate import evaluate\n"
        f"print(evaluate({GAME!r}, {str(SAMPLE)!r}, games=40).mean_steps)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == f"{evaluate(GAME, SAMPLES / 'run-2', games=40).mean_steps}\n", done.stderr


def test_a_file_takes_the_games_own_observations_and_gives_its_own_actions():
    table = card_envs.Table(GAME, 1)
    session, legal = onnxruntime.InferenceSession(SAMPLE), table.legal_actions()
    odds = np.exp(session.run(["logits"], {"observations": table.observe()[None]})[0][0, legal])
    expected = load_agent(SAMPLES / "run-2", GAME).assess(Decisions.at(table))[0][0, legal]
    assert len(legal) > 1
    np.testing.assert_allclose(odds / odds.sum(), expected, atol=1e-5)


def relabelled(**metadata):
    model = onnx.load(SAMPLE)
    onnx.helper.set_model_props(model, {f"card_envs.{k}": text for k, text in metadata.items()})
    return model.SerializeToString()


@pytest.mark.parametrize(
    ("game", "content", "cause"),
    [
        ("traffic", SAMPLE.read_bytes, "trained for 'jack_change_it-v0', not 'traffic-v0'"),
        (GAME, lambda: SAMPLE.read_bytes()[:5000], "is damaged, or is no ONNX file"),
        (GAME, lambda: b"", "is damaged, or is no ONNX file"),
        (GAME, relabelled, "names no card-envs game"),
        (GAME, lambda: relabelled(format="3"), "Upgrade card-envs"),
        ("traffic", lambda: relabelled(format="1", game="traffic-v0"), "is damaged"),
    ],
)
def test_a_bad_file_gets_one_line(game, content, cause, tmp_path, capfd):
    (tmp_path / "bad.onnx").write_bytes(content())
    assert main(["evaluate", game, "--agent", str(tmp_path / "bad.onnx")]) == 2
    (line,) = capfd.readouterr().err.splitlines()
    assert cause in line


@pytest.mark.parametrize(
    ("agent", "name", "cause"),
    [
        ("heuristic", "a.onnx", "has no weights to take"),
        ("ppo:greedy", "a.onnx", ":greedy"),
        ("ppo", "a.zip", "must end in .onnx"),
    ],
)
def test_what_cannot_be_exported_leaves_no_file(agent, name, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        export(GAME, agent, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_the_stored_sample_with_a_history_plays_as_its_run_does():
    assert_plays_alike(GAME, SAMPLES / "run-3", SAMPLES / "network-2.onnx")
