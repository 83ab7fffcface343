"""Files under second writers, links, kills and full disks, through each command that writes."""

import errno
import fcntl
import io
import json
import os
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest

from card_envs import Table
from card_envs.records import Record, read_records, to_arrays, write_records
from card_envs.system import files
from card_envs.system.files import claim_file, write_atomically
from card_envs.training.cli import main
from card_envs.training.evaluate import evaluate
from card_envs.training.evaluation import ratings, standings
from card_envs.training.tournament import tournament
from tests import players

GAME = "jack_change_it"
DUEL = f"{GAME} --players 2"
CUP = f"tournament {DUEL} random heuristic --games 20"
RECORD = f"evaluate {DUEL} --agent random --games 2 --record"
PLAY = f"play {DUEL} --opponent random"
full_disk = pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a full device")


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(ratings, "_RESAMPLES", 5)
    monkeypatch.setitem(standings.RESULT_FILES, "results.png", lambda _: b"slow to draw")
    monkeypatch.setattr("sys.stdin", io.StringIO())


def names(folder):
    return sorted(file.name for file in folder.iterdir())


def meanwhile(action):
    """An agent that, at its first decision, does something on another thread."""
    results = []

    def agent(observation):
        if not results:
            with ThreadPoolExecutor(1) as pool:
                results.append(pool.submit(action).result())
        return players.lowest(observation)

    return agent, results


@contextmanager
def claimed_elsewhere(path):
    claim = claim_file(path)
    with ThreadPoolExecutor(1) as other:
        other.submit(claim.__enter__).result()
        yield
        other.submit(claim.__exit__, None, None, None).result()


@pytest.mark.parametrize("flag", ["", "--overwrite", "--resume"])
def test_a_second_tournament_in_a_folder_is_refused(cli, tmp_path, flag):
    agent, results = meanwhile(lambda: cli(f"{CUP} --out cup {flag}"))
    result = tournament(GAME, [agent, "random"], 20, out=tmp_path / "cup", players=2)
    ((status, _, (error,)),) = results
    assert (status, "Another process is writing to cup" in error) == (2, True)
    assert tournament(GAME, [agent, "random"], 20, out="cup", resume=True, players=2) == result


@pytest.mark.parametrize("second", [RECORD, f"{PLAY} --save", "replay old.jsonl --html"])
def test_a_second_writer_of_a_file_of_records_is_refused_even_by_another_name(cli, second):
    cli(f"{RECORD} old.jsonl")
    Path("link").symlink_to("games.jsonl")
    agent, results = meanwhile(lambda: cli(f"{second} link"))
    evaluate(GAME, agent, games=4, record="games.jsonl", players=2)
    ((status, _, (error,)),) = results
    assert (status, "Another process is writing to link" in error) == (2, True)
    assert len(list(read_records("games.jsonl"))) == 4
    assert names(Path()) == ["games.jsonl", "link", "old.jsonl"]


@pytest.mark.parametrize("line", [f"play {GAME} --resume", f"leaderboard {GAME} --out"])
def test_a_file_that_is_in_use_is_refused_at_the_start(cli, line):
    cli(f"{PLAY} --save game")
    with claimed_elsewhere(Path("game").absolute()):
        status, out, (error,) = cli(f"{line} game")
    assert (status, out, "Another process" in error) == (2, "", True)


@pytest.fixture(params=["ENOSYS", "ENOLCK"])
def no_locks(request, monkeypatch):
    def flock(*_):
        number = getattr(errno, request.param)
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(fcntl, "flock", flock)
    files._warn_of_no_locks.cache_clear()


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(
    ("line", "written"),
    [(f"{RECORD} out", "out"), (f"{PLAY} --save out", "out"), (f"{CUP} --out .", "results.json")],
)
def test_commands_write_where_the_file_system_has_no_locks(cli, no_locks, line, written):
    status, _, (warning,) = cli(line)
    assert (status, "has no locks" in warning) == (0, True)
    assert Path(written).stat().st_size
    assert not [name for name in names(Path()) if name.startswith(".")]


def test_without_locks_what_a_killed_job_left_blocks_nobody(tmp_path, no_locks):
    for name in (".lock", ".a.lock"):
        (tmp_path / name).write_text("123\nanother-machine\n")
    with files.claim_folder(tmp_path), claim_file(tmp_path / "a"):
        write_atomically(tmp_path / "a", "whole")
    assert names(tmp_path) == ["a"]


def test_a_link_is_followed_and_permissions_are_kept(cli, tmp_path):
    kept = tmp_path / "kept.csv"
    kept.touch(0o600)
    write_atomically(kept, "old")
    assert stat.S_IMODE(kept.stat().st_mode) == 0o600
    cli(f"{CUP} --out cup")
    link = tmp_path / "cup" / "results.csv"
    link.unlink()
    link.symlink_to(kept)
    cli(f"{CUP} --out cup --overwrite")
    assert link.is_symlink()
    assert "win_rate" in kept.read_text()


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor(1) as reader:
        read = reader.submit(pipe.read_text)
        write_atomically(pipe, "text")
    assert (read.result(), pipe.is_fifo()) == ("text", True)


def test_what_a_kill_left_is_tidied_up_by_the_next_writer(tmp_path):
    for name in (".a.123.tmp", ".a.lock", ".a.b.123.tmp", ".a.mine.tmp"):
        (tmp_path / name).touch()
    write_atomically(tmp_path / "a", "whole")
    assert names(tmp_path) == [".a.b.123.tmp", ".a.mine.tmp", "a"]


@full_disk
@pytest.mark.parametrize("line", [RECORD, "replay old.jsonl --html"])
def test_a_full_disk_is_reported_with_the_files_name(cli, line):
    cli(f"{RECORD} old.jsonl")
    Path("full").symlink_to("/dev/full")
    status, _, (error,) = cli(f"{line} full")
    assert (status, error) == (2, "card-envs: [Errno 28] No space left on device: 'full'")


@full_disk
def test_a_full_disk_under_the_output_is_reported(capsys, monkeypatch):
    with Path("/dev/full").open("w") as full, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", full)
        assert main(["games", GAME]) == 2
    assert "'standard output'" in capsys.readouterr().err


@full_disk
def test_a_tournaments_full_disk_is_named(tmp_path):
    def fill():
        (tmp_path / "progress.jsonl").unlink()
        (tmp_path / "progress.jsonl").symlink_to("/dev/full")

    with pytest.raises(OSError, match=r"No space left.*progress\.jsonl"):
        tournament(GAME, [meanwhile(fill)[0], "random"], 2, out=tmp_path, players=2)


def test_results_come_out_though_a_file_cannot_be_replaced(cli, tmp_path):
    (tmp_path / "cup" / "results.csv").mkdir(parents=True)
    status, out, (warning,) = cli(f"{CUP} --out cup")
    assert (status, "heuristic-v1" in out, "results.csv" in warning) == (0, True, True)
    assert json.loads((tmp_path / "cup" / "results.json").read_text())["games"] == 20
    assert (tmp_path / "cup" / "results.png").exists()


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_results_come_out_in_any_encoding(monkeypatch, encoding):
    monkeypatch.setattr(players.Fragile, "name", "夜")
    monkeypatch.setattr(sys, "stdout", out := io.TextIOWrapper(io.BytesIO(), encoding))
    assert main(f"tournament {DUEL} random tests.players:Fragile --games 2".split()) == 0
    text = out.buffer.getvalue().decode(encoding)
    assert "\\u591c" in text
    assert "\\" not in text.replace("\\u591c", "")
    assert out.errors == "strict"


def test_a_tilde_is_the_home_folder(cli, tmp_path, monkeypatch):
    (home := tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(home))
    for line in (
        f"{RECORD} ~/games",
        "replay ~/games --html ~/page",
        f"{PLAY} --save=~/game",
        f"play {GAME} --opponent random --resume ~/game",
        f"{RECORD} ~nobody-at-all",
    ):
        assert cli(line)[0] == 0
    tournament(GAME, ["random", "random"], 2, players=2).save("~")
    assert {"games", "page", "game", "results.json"} < set(names(home))
    assert names(tmp_path) == ["home", "~nobody-at-all"]


def test_an_edited_record_is_refused_before_any_of_it_is_used(tmp_path):
    record, file = Record.of(Table(GAME, 0, players=2)), tmp_path / "games"
    evaluate(GAME, "random", games=2, players=2, record=file)
    played, before = next(read_records(file)), file.read_bytes()
    edited = replace(played, result=played.result | {"returns": [5.0, 5.0]})
    for records, cause in (
        ([edited], "Record 0: Its result is not"),
        ([record, replace(played, actions=played.actions[:-1])], "Record 1: Its result is not"),
        ([played.table()], "Expected a Record"),
        (played, "Expected a list"),
    ):
        with pytest.raises(ValueError, match=cause):
            next(to_arrays(records, batch=1))
        with pytest.raises(ValueError, match=cause):
            write_records(file, records)
    assert file.read_bytes() == before
