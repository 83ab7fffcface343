import errno
import os
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import replace

import filelock
import numpy as np
import pytest

from card_envs.agents.weights import to_tensors
from card_envs.training.cli import main
from card_envs.training.evaluate import evaluate
from card_envs.training.ppo.checkpoint import Checkpoint
from card_envs.training.ppo.model import Model
from card_envs.training.train import Settings, train
from tests.training.conftest import flags, small


def checkpoint_of(folder):
    return Checkpoint.load(folder / "checkpoint.safetensors", "jack_change_it")


def contents(folder):
    return {
        file.name: file.read_bytes()
        for file in folder.iterdir()
        if file.name[0] != "." and file.is_file()
    }


@pytest.fixture
def folder(finished_run, tmp_path):
    return shutil.copytree(finished_run.folder, tmp_path / "run")


def test_ctrl_c_saves_and_resume_carries_on_with_everything(monkeypatch, tmp_path, capsys):
    learn, seen = Model.learn_one_rollout, []

    def watched(model, done):
        before = Checkpoint(current=model.network(), best=model.network())
        before.take_from(model)
        learn(model, done)
        seen.append((before, model.policy.optimizer.param_groups[0]["lr"], model.ent_coef))
        if len(seen) == 3:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(Model, "learn_one_rollout", watched)
    rates = {"learning_rate": 0.004, "final_learning_rate": 0, "entropy": 0.4, "final_entropy": 0}
    assert main(["train", "jack_change_it", "--out", str(tmp_path), *flags(**rates)]) == 130
    assert f"--resume --out {tmp_path}" in capsys.readouterr().err
    saved = checkpoint_of(tmp_path)
    assert (saved.steps, len(saved.pool), len(saved.curve)) == (1536, 1, 2)

    assert main(["train", "--resume", "--out", str(tmp_path)]) == 0
    assert [rate for _, rate, _ in seen] == pytest.approx([0.004, 0.003, 0.002, 0.001])
    assert [entropy for _, _, entropy in seen] == pytest.approx([0.4, 0.3, 0.2, 0.1])
    resumed, final = seen[3][0], checkpoint_of(tmp_path)
    np.testing.assert_equal(to_tensors(resumed.current), to_tensors(saved.current))
    np.testing.assert_equal(resumed.optimiser, saved.optimiser)
    np.testing.assert_equal(to_tensors(final.pool[0]), to_tensors(saved.pool[0]))
    assert final.optimiser["policy.0.weights.step"] == 4 * 2 * 2  # rollouts, epochs, batches
    assert (final.steps, len(final.pool), final.curve[:2]) == (2048, 2, saved.curve)


def test_the_anchor_is_the_policy_that_imitation_left_and_outlives_a_resume(tmp_path):
    settings = small(imitation=0.25, anchor=True, snapshots=4)
    train(settings, tmp_path / "anchored", progress=False)
    first = checkpoint_of(tmp_path / "anchored")
    np.testing.assert_equal(to_tensors(first.anchor), to_tensors(first.pool[0]))
    train(replace(settings, anchor=False), tmp_path / "free", progress=False)
    assert (
        checkpoint_of(tmp_path / "free").current.policy[0][0] != first.current.policy[0][0]
    ).any()
    train(replace(settings, steps=2560), tmp_path / "anchored", resume=True, progress=False)
    later = checkpoint_of(tmp_path / "anchored")
    np.testing.assert_equal(to_tensors(later.anchor), to_tensors(first.anchor))


def test_an_existing_run_is_replaced_only_when_asked(folder):
    (folder / "notes.txt").write_text("mine")
    before = contents(folder)
    with pytest.raises(ValueError, match="already holds a run"):
        train(small(seed=1), folder)
    with pytest.raises(ValueError, match="trained with seed = 0, not 1"):
        train(small(seed=1), folder, resume=True)
    with pytest.raises(ValueError, match="Unknown agent"):
        train(small(judge="nobody"), folder, overwrite=True)
    with filelock.FileLock(folder / ".lock"), pytest.raises(ValueError, match="Another process"):
        train(small(), folder, overwrite=True)
    assert contents(folder) == before
    train(small(seed=1), folder, overwrite=True, progress=False)
    assert Settings.of_run(folder).seed == 1
    assert (folder / "notes.txt").read_text() == "mine"


def test_a_full_disk_leaves_the_last_good_checkpoint(folder, monkeypatch, capsys):
    fsync, before = os.fsync, contents(folder)

    def full(descriptor):
        if os.fstat(descriptor).st_size > 10_000:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        fsync(descriptor)

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert main(["train", "--resume", "--out", str(folder), "--steps=4096"]) == 2
    assert "No space left" in capsys.readouterr().err
    assert contents(folder)["checkpoint.safetensors"] == before["checkpoint.safetensors"]
    assert not list(folder.glob("*.tmp"))
    assert main(["train", "--resume", "--out", str(folder)]) == 0
    assert checkpoint_of(folder).steps == 4096


def test_a_killed_run_resumes(tmp_path):
    options = flags(steps=512_000, evaluations=1000, evaluation_games=2)
    command = [sys.executable, "-m", "card_envs.training.cli", "train", "jack_change_it", *options]
    with subprocess.Popen([*command, "--out", tmp_path], stderr=subprocess.DEVNULL) as process:
        while not (tmp_path / "curve.csv").exists() and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    steps = checkpoint_of(tmp_path).steps
    assert main(["train", "--resume", "--out", str(tmp_path), f"--steps={steps + 512}"]) == 0
    assert checkpoint_of(tmp_path).steps == steps + 512


def test_a_cut_off_checkpoint_is_refused_and_kept(folder):
    file = folder / "checkpoint.safetensors"
    file.write_bytes(file.read_bytes()[:-100])
    before = contents(folder)
    with pytest.raises(ValueError, match="cut off"):
        train(small(), folder, resume=True)
    assert contents(folder) == before


def test_the_stored_sample_run_still_plays_and_resumes(request, tmp_path):
    folder = shutil.copytree(request.config.rootpath / "tests/samples/run-1", tmp_path / "run")
    assert evaluate("jack_change_it-v0", folder, games=8).games == 8
    run = train(
        Settings.load(folder / "settings.toml", steps=2560), folder, resume=True, progress=False
    )
    assert [row["steps"] for row in run.curve] == [1024, 1024, 2048, 2048, 2560, 2560]
