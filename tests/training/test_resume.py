import errno
import io
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import filelock
import numpy as np
import pytest

from card_envs.agents import baselines
from card_envs.agents.networks.weights import load_weights, read_tensors, to_tensors, write_tensors
from card_envs.system.files import claim_folder
from card_envs.training.cli import main
from card_envs.training.evaluate import evaluate
from card_envs.training.ppo import SelfPlayPPO
from card_envs.training.runs.checkpoint import Checkpoint
from card_envs.training.runs.judging import Judge
from card_envs.training.runs.model import capture
from card_envs.training.sweep import sweep
from card_envs.training.train import Settings, train
from tests.processes import start, wait_for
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
    learn, seen, discounts = SelfPlayPPO.train, [], []

    def watched(model):
        before = Checkpoint(None, None, None)
        capture(model, before, "")
        learn(model)
        discounts.append(model.gamma)
        entropy = model.ent_coef(model._current_progress_remaining)
        seen.append((before, model.policy.optimizer.param_groups[0]["lr"], entropy))
        if len(seen) == 3:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(SelfPlayPPO, "train", watched)
    rates = {"learning_rate": 0.004, "final_learning_rate": 0, "entropy": 0.4, "final_entropy": 0}
    rates["kl_penalty"] = 0.8
    options = flags(**rates, opponents="self,past", batch=4096, epochs=2, gamma=0.9, gamma_rise=0.5)
    assert main(["train", "jack_change_it", "--out", str(tmp_path), *options]) == 130
    assert f"--resume --out {tmp_path}" in capsys.readouterr().err
    saved = checkpoint_of(tmp_path)
    assert (saved.steps, len(saved.pool), len(saved.curve)) == (1536, 1, 2)

    assert main(["train", "--resume", "--out", str(tmp_path)]) == 0
    assert [rate for _, rate, _ in seen] == pytest.approx([0.004, 0.003, 0.002, 0.001])
    assert [entropy for _, _, entropy in seen] == pytest.approx([0.4, 0.3, 0.2, 0.1])
    assert discounts == pytest.approx([0.9, 0.9485, 0.997, 0.997])
    resumed, final = seen[3][0], checkpoint_of(tmp_path)
    np.testing.assert_equal(to_tensors(resumed.current), to_tensors(saved.current))
    np.testing.assert_equal(to_tensors(resumed.average), to_tensors(saved.average))
    assert resumed.damping == saved.damping
    assert saved.damping["share"] < 1
    np.testing.assert_equal(resumed.optimiser, saved.optimiser)
    np.testing.assert_equal(to_tensors(final.pool[0]), to_tensors(saved.pool[0]))
    assert final.optimiser["policy.0.biases.step"] == 4 * 2  # rollouts, epochs
    assert (final.steps, len(final.pool), final.curve[:2]) == (2048, 2, saved.curve)


@pytest.mark.parametrize(
    ("number", "owner", "method"),
    [(signal.SIGTERM, SelfPlayPPO, "train"), (signal.SIGHUP, Judge, "_by_size")],
    ids=["in an update", "in an evaluation"],
)
def test_any_signal_saves_and_the_curve_misses_no_point(
    monkeypatch, tmp_path, number, owner, method
):
    usual, line = getattr(owner, method), ["train", "JACK_CHANGE_IT", "--out", str(tmp_path)]
    with monkeypatch.context() as patch:
        patch.setattr(owner, method, lambda *args: signal.raise_signal(number) or usual(*args))
        assert main([*line, *flags(steps=512, evaluations=1)]) == 128 + number
    assert (checkpoint_of(tmp_path).steps, checkpoint_of(tmp_path).curve) == (512, [])
    assert main([*line, "--resume"]) == 0
    assert [row["steps"] for row in checkpoint_of(tmp_path).curve] == [512, 512]


def test_a_run_whose_checkpoint_is_gone_is_not_trained_afresh(folder):
    (folder / "checkpoint.safetensors").unlink()
    before = contents(folder)
    with pytest.raises(ValueError, match=r"has no checkpoint\.safetensors"):
        train(small(steps=4096), folder, resume=True)
    assert contents(folder) == before


@pytest.mark.parametrize("error", [errno.EPIPE, errno.EIO])
def test_no_side_file_and_no_lost_terminal_ends_a_run(folder, monkeypatch, caplog, error):
    class Gone(io.StringIO):
        def write(self, text):
            raise OSError(error, os.strerror(error))

    blocked = ("curve.csv", "curve.png", "evaluation.json")
    for name in blocked:
        (folder / name).unlink()
        (folder / name).mkdir()
    shutil.rmtree(folder / "tensorboard")
    (folder / "tensorboard").touch()
    monkeypatch.setattr(sys, "stderr", Gone())
    assert train(small(steps=2560), folder, resume=True).evaluations[0].games == 40
    assert checkpoint_of(folder).steps == 2560
    assert all(name in caplog.text for name in (*blocked, "tensorboard"))


def test_a_tilde_names_a_run_its_settings_and_its_agent(folder, monkeypatch, cli):
    monkeypatch.setenv("HOME", str(folder.parent))
    assert Settings.load("~/run/settings.toml") == Settings.of_run("~/run")
    assert Settings.load("DEMO") == Settings.load("demo")
    assert evaluate("jack_change_it", Path("~/run"), games=2, players=2).agent == str(folder)
    assert cli("train --resume --out ~/run")[0] == 0


def test_a_sweep_resumes_only_as_it_began(tmp_path):
    def resume(vary=None, **changes):
        return sweep(small(evaluations=1, **changes), tmp_path, 1, vary, resume=True)

    def files():
        return {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}

    (tmp_path / "sweep.png").mkdir()
    assert resume({"steps": [1024, 512]}).spreads
    before = files()
    for vary, changes, cause in (
        ({"steps": [512, 1024]}, {}, "choice-1-seed-0 was trained with steps = 1024, not 512"),
        ({"steps": [1024, 2048]}, {}, "choice-2-seed-0 was trained with steps = 512, not 2048"),
        (None, {"steps": 512}, "steps = 1024, not 512"),
        ({"entropy": [small().entropy, 0.5]}, {}, "choice-2-seed-0 was trained with entropy"),
    ):
        with pytest.raises(ValueError, match=cause):
            resume(vary, **changes)
    with claim_folder(tmp_path), pytest.raises(ValueError, match="Another process"):
        resume({"steps": [1024, 512]})
    assert files() == before


@pytest.mark.integration
def test_the_workers_of_a_sweep_save_when_only_its_parent_is_told_to_stop(tmp_path):
    line = ["sweep", "jack_change_it", "--out", str(tmp_path), "--seeds=3", "--workers=2"]
    line += flags(steps=10**9)  # no evaluation comes, and so no checkpoint unless it is told
    parent = start(f"import sys, card_envs.training.cli as cli; sys.exit(cli.main({line}))")
    try:
        wait_for(lambda: len(list(tmp_path.glob("*/tensorboard"))) == 2)
        parent.send_signal(signal.SIGINT)
        _, errors = parent.communicate(timeout=300)
    finally:
        parent.kill()
    assert (parent.returncode, "Traceback" in errors) == (130, False)
    assert [checkpoint_of(run).curve for run in tmp_path.iterdir()] == [[], []]


def test_the_anchor_is_the_policy_that_imitation_left_and_outlives_a_resume(tmp_path):
    settings = small(imitation=0.25, anchor=True, snapshots=4, opponents={"self": 1, "past": 1})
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
    assert re.search(r"No space left.*checkpoint\.safetensors", capsys.readouterr().err)
    assert contents(folder)["checkpoint.safetensors"] == before["checkpoint.safetensors"]
    assert not list(folder.glob("*.tmp"))
    assert main(["train", "--resume", "--out", str(folder)]) == 0
    assert checkpoint_of(folder).steps == 4096


@pytest.mark.integration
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


def test_a_run_of_format_1_resumes_with_that_formats_defaults(request, tmp_path):
    folder = shutil.copytree(request.config.rootpath / "tests/samples/run-1", tmp_path / "run")
    began = Settings.of_run(folder)
    assert (began.epochs, began.kl_penalty, began.opponents["past"]) == (2, 0, 0.3)
    for steps in (2560, 3072):
        assert main(["train", "--resume", f"--out={folder}", f"--steps={steps}"]) == 0
        assert Settings.of_run(folder) == replace(began, steps=steps)


@pytest.mark.parametrize(("stored", "meant"), [(1, "ppo-v1"), (2, "ppo-v2"), (3, "ppo-v1")])
def test_a_run_resumes_against_the_version_that_it_began_with(stored, meant, tmp_path, monkeypatch):
    settings = small(steps=512, evaluations=1, opponents={"ppo": 1})
    with monkeypatch.context() as earlier:
        earlier.setitem(baselines._UNBEATEN, ("ppo", "jack_change_it-v0"), int(meant[-1]))
        train(settings, tmp_path, progress=False)
    if stored < 3:
        tensors, about = read_tensors(file := tmp_path / "checkpoint.safetensors", "checkpoint", 3)
        del about["names"]
        write_tensors(file, "checkpoint", tensors, about | {"format": stored})
    train(replace(settings, steps=4096), tmp_path, resume=True, progress=False)
    state = checkpoint_of(tmp_path)
    assert (state.steps, state.names["ppo"]) == (pytest.approx(4096, abs=1024), meant)
    assert "ppo-v3" not in state.met


@pytest.mark.parametrize("role", ["opponents", "teacher", "judge"])
def test_a_run_is_not_resumed_with_another_agent_under_the_same_name(role, request, folder):
    changes = {"opponents": {folder: 1}, "teacher": folder, "judge": folder}
    settings = small(steps=512, evaluations=1, imitation=0.5, **{role: changes[role]})
    run = train(settings, folder.parent / "second", progress=False).folder
    train(settings, run, resume=True, progress=False)
    before = contents(run)
    shutil.copy(request.config.rootpath / "tests/samples/run-1/weights.safetensors", folder)
    with pytest.raises(ValueError, match=f"The agent {re.escape(str(folder))} has changed"):
        train(replace(settings, steps=1024), run, resume=True)
    assert contents(run) == before


def test_a_run_is_not_resumed_with_an_edited_extractor(request, tmp_path, monkeypatch):
    def write(text):
        (tmp_path / "edited_network.py").write_text(text)
        sys.modules.pop("edited_network", None)

    monkeypatch.syspath_prepend(tmp_path)
    source = (request.config.rootpath / "tests/training/networks.py").read_text()
    settings = small(network="edited_network:WithDropout", steps=512, evaluations=1)
    write(source)
    train(settings, tmp_path / "run", progress=False)
    write(source + "# a comment\n")
    train(settings, tmp_path / "run", resume=True, progress=False)
    write(source.replace("return self.layers(inputs)\n", "return -self.layers(inputs)\n"))
    with pytest.raises(ValueError, match="The network edited_network:WithDropout has changed"):
        train(settings, tmp_path / "run", resume=True)


def test_a_short_run_that_is_resumed_as_a_long_one_finds_its_damping_anew(tmp_path, monkeypatch):
    folder = train(small(kl_penalty=0.8), tmp_path, progress=False).folder
    assert checkpoint_of(folder).damping["share"] < 0.1
    shares, usual = [], SelfPlayPPO.train
    monkeypatch.setattr(SelfPlayPPO, "train", lambda m: shares.append(m.damping.share) or usual(m))
    train(small(steps=3072, kl_penalty=0.8), folder, resume=True, progress=False)
    assert shares[0] == 1


def test_a_loss_that_turns_nan_leaves_the_last_good_checkpoint(tmp_path, capsys):
    options = flags(network="tests.training.networks:FailsLater", evaluations=4, batch=4096)
    assert main(["train", "jack_change_it", "--out", str(tmp_path), *options]) == 2
    assert "card-envs: The loss became nan at step 1,536." in capsys.readouterr().err
    assert load_weights(tmp_path, "jack_change_it")[1]["steps"] in (0, 512, 1024)
    network = "tests.training.networks:FailsLater"
    assert (
        Checkpoint.load(tmp_path / "checkpoint.safetensors", "jack_change_it", network).steps
        == 1024
    )


@pytest.mark.parametrize("sample", ["run-1", "run-2", "run-3"])
def test_the_stored_sample_run_still_plays_and_resumes(request, tmp_path, sample):
    folder = shutil.copytree(request.config.rootpath / "tests/samples" / sample, tmp_path / "run")
    assert evaluate("jack_change_it-v0", folder, games=8).games == 8
    run = train(
        Settings.load(folder / "settings.toml", steps=2560), folder, resume=True, progress=False
    )
    assert [row["steps"] for row in run.curve] == [1024, 1024, 2048, 2048, 2560, 2560]
