"""The libraries whose pins conflict with ours, each in the layer that `make` builds for it."""

import pytest

from tests.ecosystem.running import ROOT, assert_learned, python_with, run

pytestmark = pytest.mark.integration


@pytest.mark.parametrize("trainer", ["rllib", "tianshou", "torchrl"])
def test_it_learns_in_self_play(trainer, tmp_path):
    python = python_with(trainer, tmp_path / "layers")
    assert_learned(run(python, ROOT / "examples" / f"{trainer}_example.py", cwd=tmp_path))


def test_gymnasium_records_videos(tmp_path):
    python = python_with("video", tmp_path / "layers")
    output = run(python, ROOT / "tests" / "ecosystem" / "videos.py", cwd=tmp_path)
    frames = dict(map(str.split, output.splitlines()))
    assert int(frames["one"]) == int(frames["batch"]) > 2
