import json
import random
import tracemalloc
import warnings
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from card_envs import Table
from card_envs.records import Record, read_records, to_arrays, write_records
from card_envs.records.jsonlines import MAX_LINE
from tests.cases import OPTIONS, Case, every_game, moments

SAMPLE = Path(__file__).parents[1] / "samples" / "records" / "format-1.jsonl"
LINES = SAMPLE.read_text().splitlines()


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("records") / "games.jsonl"


def read(file, content):
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read_records(file))


def played_on(table, moves=25):
    rng = random.Random(0)
    for _ in range(moves):
        if not table.done:
            table.play(rng.choice(table.legal_actions()))
    return table


def test_the_sample_of_format_1_replays():
    records = list(read_records(SAMPLE))
    games = ["jack_change_it", "traffic", "truckin", "trading_poker"]
    assert [record.game for record in records] == games
    assert records[0].agents == ("heuristic-v1", "random")
    assert records[0].table().done
    assert records[1].position is not None


@pytest.mark.parametrize("case", OPTIONS, ids=str)
def test_any_table_comes_back_from_its_record(case, file, fifth_game):
    dealt = played_on(Table(case.game, 4, **case.rules), 7)
    starts = [dealt.copy(), Table.from_position(dealt.position(), 2), dealt.resample(1, 9)]
    tables = [played_on(table) for table in starts]
    write_records(file, map(Record.of, tables))
    for table, record in zip(tables, read_records(file), strict=True):
        assert record == Record.of(table)
        assert played_on(record.table()).position() == played_on(table).position()


@every_game
def test_arrays_hold_each_decision_with_its_seats_return(game, fifth_game):
    *_, end = moments(Case(game, {}), 0)
    record = Record.of(end)
    batches = list(to_arrays([record, record], batch=7))
    assert max(len(batch.actions) for batch in batches) == 7
    seen, masks, actions, returns, seats, records = map(np.concatenate, zip(*batches, strict=True))
    assert records.tolist() == [0] * end.steps + [1] * end.steps
    for row, table in enumerate(list(record.tables())[:-1]):
        assert (seen[row] == table.observe()).all()
        assert np.flatnonzero(masks[row]).tolist() == table.legal_actions()
        assert (seats[row], actions[row]) == (table.seat, end.actions_played[row])
        assert returns[row] == pytest.approx(end.returns[table.seat])


def test_arrays_take_no_more_memory_for_more_records(file):
    def peak(copies):
        file.write_text(f"{LINES[0]}\n" * copies)
        tracemalloc.start()
        assert sum(len(batch.seats) for batch in to_arrays(file, 64)) > copies
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    few = peak(15)
    assert peak(90) < 1.5 * few


def test_arrays_hold_one_game():
    with pytest.raises(ValueError, match="traffic-v0 follows jack_change_it-v0"):
        list(to_arrays(SAMPLE))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", " \n\n\t\n"])
def test_files_read_however_they_were_saved(file, encoding, end):
    assert read(file, end.join(LINES).encode(encoding)) == list(read_records(SAMPLE))


def named(name):
    """A line as a person would write it: with no escapes, and no check."""
    values = json.loads(LINES[0]) | {"agents": [name, "random"]}
    del values["check"]
    return json.dumps(values, ensure_ascii=False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_names_keep_their_letters(file, encoding):
    assert read(file, named("Zoë 夜 \ufffd").encode(encoding))[0].agents[0] == "Zoë 夜 \ufffd"


def test_a_line_in_another_encoding_is_refused(file):
    with pytest.raises(ValueError, match="line 2: It is not UTF-8 or UTF-16 text"):
        read(file, f"{LINES[3]}\n{named('Zoë')}\n".encode("cp1252"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_file_may_be_cut_off_inside_a_character(file, encoding):
    start = named("Zoë").partition("ë")[0]
    with pytest.warns(UserWarning, match="line 2: It is cut off"):
        assert len(read(file, f"{LINES[3]}\n{start}ë".encode(encoding)[:-1])) == 1


def test_a_last_line_cut_off_anywhere_leaves_the_whole_ones(file):
    for length in range(1, len(LINES[1]), 3):
        with pytest.warns(UserWarning, match="line 2: It is cut off"):
            assert len(read(file, f"{LINES[3]}\n{LINES[1][:length]}")) == 1


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"seed": 99}, "action \\d+ does not replay"),
        ({"actions": ["draw", 3]}, "actions must be a list of names"),
        ({"result": {"done": False}}, "result is not the one"),
        ({"agents": ["me", "random"]}, "was edited"),
        ({"version": 7}, "Unknown game"),
        ({"format": 2}, "Upgrade card-envs"),
        ({"sead": 1}, "Did you mean 'seed'"),
        ({"position": json.loads(LINES[1])["position"]}, "another game"),
    ],
)
def test_an_edited_line_is_refused_by_its_number(file, change, cause):
    with pytest.raises(ValueError, match=f"line 3: .*{cause}"):
        read(file, f"{LINES[0]}\n\n{json.dumps(json.loads(LINES[0]) | change)}\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"name": "other"}', "no card-envs record"),
        ("a,b,c", "not JSON"),
        ('{"seed": 1, "seed": 2}', "twice"),
        (f"{LINES[0][:50]}\n{LINES[0]}", "breaks off"),
        ("[" * 9 + "]" * 9, "limit of 8 levels"),
        ("[" * 100_000, "limit of 8 levels"),
        ("[" * 8 + "]" * 8, "no card-envs record"),
        (" " * (MAX_LINE + 1), "limit of 16,777,216 characters"),
    ],
    ids=range(8),
)
def test_a_foreign_line_is_refused_by_its_number(file, text, cause):
    with pytest.raises(ValueError, match=f"line 1: .*{cause}"):
        read(file, text)


def test_a_failed_write_leaves_the_old_file(file):
    old = read(file, LINES[0])
    with pytest.raises(ValueError, match="Expected a Record"):
        write_records(file, [*old, "junk"])
    assert list(read_records(file)) == old


def refused_or_unchanged(file, content):
    """Damage is refused with a line number, or gives nothing but records that were written."""
    with warnings.catch_warnings(action="ignore"):
        try:
            records = read(file, content)
        except ValueError as error:
            return ", line " in str(error)
    return b'"check"' not in content or all(each in read_records(SAMPLE) for each in records)


def damaged(rng):
    content = bytearray(rng.choice(LINES).encode())
    for _ in range(rng.randint(1, 3)):
        at, start = rng.randrange(len(content)), rng.randrange(len(content))
        pieces = b"", rng.randbytes(1), b"%d" % rng.randrange(99), content[start : start + 9]
        content[at : at + rng.choice([0, 1, 1, 6])] = rng.choice(pieces)
    return bytes(content)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner),
    max_leaves=5,
)


@given(st.sampled_from(LINES), st.data(), VALUES)
def test_any_value_under_any_key_is_refused_or_changes_nothing(file, line, data, value):
    values = nest = json.loads(line)
    if inner := data.draw(st.sampled_from(["", "", "rules", "result", "position"])):
        nest = values.get(inner, values)
    nest[data.draw(st.sampled_from(sorted(nest)))] = value
    assert refused_or_unchanged(file, json.dumps(values).encode())


@given(st.binary(max_size=40))
def test_any_bytes_are_refused_or_hold_no_record(file, content):
    assert refused_or_unchanged(file, content)


@pytest.mark.parametrize("tries", [300, pytest.param(20_000, marks=pytest.mark.integration)])
def test_damage_never_crashes_the_reader_or_changes_a_game(file, tries):
    rng = random.Random(tries)
    for _ in range(tries):
        content = damaged(rng)
        assert refused_or_unchanged(file, content), content


def test_a_table_from_a_record_has_the_history_of_its_actions():
    table = Table("traffic", seed=0)
    for _ in range(5):
        table.play(table.legal_actions()[0])
    replayed = Record.of(table).table()
    assert (len(replayed.history(0)), replayed.history_key(0)) == (6, table.history_key(0))
