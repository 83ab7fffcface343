import csv
import io
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from markdown_it import MarkdownIt

from card_envs.training.report import report
from card_envs.training.score import Score
from card_envs.training.suite import over_seeds
from card_envs.training.suite.protocol import GAMES
from tests.training.suite.made_up import made_up

ODD = "=1+1 | *a* _b_ <i> [c](d) $e$ 5% \\input{f} & ~^#\n"


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_the_statistics_over_seeds_are_those_of_their_definitions():
    scores = np.array([[0.0, 1, 2, 3], [4, 5, 6, 100]])
    assert over_seeds.interquartile_mean(scores, 0).score == 3.5
    other = np.array([[1.0, 1], [200, 200]])  # in the first game: 2 wins and 1 tie of 4
    assert over_seeds.probability_of_improvement(scores, other).score == 2.5 / 4 / 2


def test_the_bootstrap_resamples_runs_within_each_game_and_never_games():
    alike = np.repeat([[0.0], [1], [2], [7]], 3, axis=1)
    assert over_seeds.interquartile_mean(alike, 0).interval == (1.5, 1.5)
    low, high = over_seeds.interquartile_mean(alike + np.array([0, 0.1, 0.2]), 0).interval
    assert 1.5 <= low < 1.6 < high <= 1.7


def test_results_with_one_name_are_runs_of_one_method(rng):
    runs = [made_up(name, x, rng) for name, x in [("a", 1.5), ("b", 0.5)] * 3 + [("c", 1)]]
    table = report(runs)
    assert [(each.name, len(each.runs)) for each in table.methods] == [("a", 3), ("b", 3), ("c", 1)]
    assert [each.iqm and round(each.iqm.score, 1) for each in table.methods] == [1.5, 0.5, None]
    assert {pair: each.score for pair, each in table.improvements.items()} == {("a", "b"): 1}
    assert table.methods[2].tracks["main"].interval == runs[-1].interval


def test_runs_that_tie_are_as_uncertain_as_their_deals(rng):
    def tied(one):
        return [replace(one, cells=[replace(x, agent=run) for x in one.cells]) for run in "123"]

    one = made_up("a", 1.5, rng)
    table = report(tied(one) + tied(made_up("b", 0.5, rng)))
    method = table.methods[0]
    assert method.tracks["main"].interval == pytest.approx(one.interval)
    assert method.games[GAMES[0]].interval == pytest.approx(one.games[GAMES[0]].interval)
    assert np.ptp(method.iqm.interval) == pytest.approx(np.ptp(one.interval))
    assert table.improvements["a", "b"].interval == pytest.approx((0.757, 1), abs=1e-3)


def test_a_folder_with_a_score_beside_the_runs_of_another_is_refused(rng, tmp_path):
    (tmp_path / "run-1").mkdir()
    for folder in tmp_path, tmp_path / "run-1":
        made_up("a", 1, rng).save(folder / "score.json")
    with pytest.raises(ValueError, match="both a score and the runs of another"):
        report([tmp_path])


def test_names_stay_text(rng):
    table = report([made_up(ODD, 1, rng)])
    shown = ODD.replace("\n", "\\n")
    cells = [
        t for t in MarkdownIt("gfm-like", {"linkify": False}).parse(table.markdown()) if t.children
    ]
    assert [(t.type, t.content) for t in cells[7].children] == [("text", shown)]
    assert {row["method"] for row in csv.DictReader(io.StringIO(table.csv()))} == {f"'{shown}"}
    assert (
        r"=1+1 \textbar{} {*}a{*} \_b\_ \textless{}i\textgreater{} {[}c{]}(d) \$e\$ 5\% "
        r"\textbackslash{}input\{f\} \& \textasciitilde{}\textasciicircum{}\#\textbackslash{}n & "
    ) in table.latex()


def test_a_partial_suite_says_so_in_every_form(rng):
    table = report([made_up("a", 1, rng, games=GAMES[:1])])
    for text in str(table), table.markdown(), table.latex(), table.csv():
        assert "partial score" in text
    assert table.as_dict()["complete"] is False


@pytest.mark.parametrize(
    "change",
    [{"size": "tiny"}, {"seed": 1}, {"games": GAMES[:2]}],
    ids=lambda each: next(iter(each)),
)
def test_unlike_results_are_refused(rng, change):
    with pytest.raises(ValueError, match=f"'a' has {next(iter(change))} .* and 'b' has"):
        report([made_up("a", 1, rng), made_up("b", 1, rng, **change)])


def test_another_suite_and_a_result_given_twice_are_refused(rng):
    one = made_up("a", 1, rng)
    with pytest.raises(ValueError, match="has suite cards-v2"):
        report([one, replace(one, suite="cards-v1")])
    with pytest.raises(ValueError, match="given twice"):
        report([one, one])


def test_the_command_writes_every_form(cli, rng):
    for name in "ab":
        made_up(ODD + name, 1, rng).save(f"{name}.json")
    starts = {"t.md": b"cards-v2", "t.tex": b"\\begin", "t.csv": b'"method"', "t.png": b"\x89PNG"}
    assert cli("report a.json b.json " + " ".join(f"--out {name}" for name in starts))[0] == 0
    assert all(Path(name).read_bytes().startswith(start) for name, start in starts.items())
    assert "kind of file" in cli("report a.json --out t.doc")[2][0]
    assert "holds a score" in cli("report a.json --out b.json")[2][0]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 3}, "newer format"),
        ({"suite": "cards-v9"}, "of the suite 'cards-v9'"),
        ({"size": "full"}, "not those of cards-v2 at size full"),
        ({"cells": []}, "not those of"),
        ({"cells": [{}]}, "has no 'interval'"),
        ({"cells": 3}, "can't be read"),
    ],
)
def test_a_file_that_is_no_such_score_is_refused(rng, tmp_path, change, cause):
    file = tmp_path / "score.json"
    file.write_text(json.dumps(made_up("a", 1, rng).as_dict() | change))
    with pytest.raises(ValueError, match=cause):
        Score.load(file)


def test_a_file_opens_as_a_shell_saves_it(rng, tmp_path):
    result = made_up("Zoë", 1, rng)
    for encoding in "utf-8-sig", "utf-16":
        (tmp_path / "score.json").write_text(
            json.dumps(result.as_dict(), ensure_ascii=False), encoding
        )
        assert Score.load(tmp_path) == result
