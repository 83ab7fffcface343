"""The examples that need nothing but the project's own environment."""

import re
import runpy

import pytest
from scipy.stats import binomtest

from tests.ecosystem.running import ROOT, assert_learned


@pytest.fixture
def output_of(tmp_path, monkeypatch, capsys, one_torch_thread):
    def run_example(name):
        monkeypatch.chdir(tmp_path)
        runpy.run_path(str(ROOT / "examples" / f"{name}.py"), run_name="__main__")
        return capsys.readouterr().out

    return run_example


@pytest.mark.parametrize("name", ["gymnasium_example", "sb3_example", "selfplay_ppo"])
def test_it_learns(name, output_of):
    assert_learned(output_of(name))


@pytest.mark.integration
def test_with_shaping_maskable_ppo_learns_trading_poker(output_of):
    output = output_of("sb3_trading_poker")
    assert float(re.search(r"95% interval ([\d.]+)%", output)[1]) > 20, output  # random wins 4%


@pytest.mark.integration
def test_is_mcts_beats_random_play(output_of):
    wins, games = map(int, re.findall(r"\d+", output_of("openspiel_example")))
    assert binomtest(wins, games, alternative="greater").pvalue < 0.01
