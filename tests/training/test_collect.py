import importlib.util
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from card_envs import Table
from card_envs.records import read_records, to_arrays, to_frame
from card_envs.training.collect import collect
from card_envs.training.evaluate import Stopped
from tests.cases import assert_same
from tests.players import Fragile

SHORT = {"players": 2, "max_steps": 12}
SAMPLE = Path(__file__).parents[1] / "samples" / "decisions-1.parquet"


def test_the_deals_differ_and_parquet_holds_the_records_decisions(cli):
    line = "collect traffic --agent heuristic --opponent random --games 300 --players 2"
    for name in ("games.jsonl", "games.parquet"):
        status, out, _ = cli(f"{line} --rule max_steps=30 --out {name} --json")
        assert status == 0
    records, rows = list(read_records("games.jsonl")), pd.read_parquet("games.parquet")
    assert len({record.seed for record in records}) == json.loads(out)["games"] == 300
    assert [record.agents.index("random") for record in records] == [1, 0] * 150
    frame, (samples,) = to_frame(records), to_arrays(records)
    pd.testing.assert_frame_equal(rows[frame.columns], frame)
    assert_same(np.stack(rows["observation"]), samples.observations)
    assert_same(np.stack(rows["mask"]), samples.masks)
    assert_same(rows.action_number.to_numpy(), samples.actions)
    assert json.loads(out)["decisions"] == len(rows)


@pytest.mark.integration
def test_workers_write_the_same_file(tmp_path):
    for workers in (1, 2):
        collect("traffic", "random", tmp_path / f"{workers}.parquet", 600, workers=workers, **SHORT)
    assert (tmp_path / "1.parquet").read_bytes() == (tmp_path / "2.parquet").read_bytes()


@pytest.mark.parametrize(("error", "raised"), [(KeyError, Stopped), (KeyboardInterrupt,) * 2])
@pytest.mark.parametrize(("name", "read"), [("g.jsonl", to_frame), ("g.parquet", pd.read_parquet)])
def test_a_run_that_stops_keeps_its_games(tmp_path, error, raised, name, read):
    with pytest.raises(raised):
        collect("traffic", Fragile(90, error), tmp_path / name, 100, **SHORT)
    assert read(tmp_path / name).record.nunique() == 40
    assert [file.name for file in tmp_path.iterdir()] == [name]


def test_a_full_disk_keeps_a_parquet_files_games_so_far(tmp_path):
    resource = pytest.importorskip("resource")
    whole, cut = tmp_path / "whole.parquet", tmp_path / "cut.parquet"
    collect("traffic", "random", whole, 1536, **SHORT)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (whole.stat().st_size * 4 // 5, limits[1]))
    try:
        with pytest.raises(OSError, match=r"cut\.parquet"):
            collect("traffic", "random", cut, 1536, **SHORT)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    kept, rows = pq.read_table(cut), pq.read_table(whole)
    assert len(kept) >= 256 * SHORT["max_steps"]
    assert kept.equals(rows.filter(rows["record"].to_numpy() <= kept["record"][-1].as_py()))
    assert sorted(tmp_path.iterdir()) == [cut, whole]


def test_mistakes_leave_the_folder_as_it_was(cli, tmp_path, monkeypatch):
    (tmp_path / "old.parquet").write_text("mine")
    line = "collect traffic --agent random --out"
    assert "already exists" in cli(f"{line} old.parquet")[2][0]
    assert "3 at a table of 4, not 2" in cli(f"{line} new.jsonl --opponent random,random")[2][0]
    assert "illegal action" in cli(f"{line} new.parquet --agent tests.players:illegal")[2][0]
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    assert "extra 'data'" in cli(f"{line} new.parquet")[2][0]
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"old.parquet": "mine"}


def test_the_stored_sample_replays_and_new_files_have_its_columns(tmp_path):
    about = json.loads(pq.read_schema(SAMPLE).metadata[b"card_envs.decisions"])
    assert about["format"] == 1
    for seed, rows in pd.read_parquet(SAMPLE).groupby("seed"):
        table = Table(f"{about['game']}-v{about['version']}", seed, **about["rules"])
        for row in rows.itertuples():
            assert_same(row.observation, table.observe())
            table.play(row.action)
        assert table.returns[row.seat] == row.result
    collect(about["game"], "random", tmp_path / "new.parquet", 1, **about["rules"])
    assert pq.read_schema(tmp_path / "new.parquet").equals(pq.read_schema(SAMPLE))
