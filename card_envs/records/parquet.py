"""Games as a Parquet file with a row for each decision."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

import card_envs
from card_envs.engine.game import Game
from card_envs.engine.options import Rules
from card_envs.records.frames import facts
from card_envs.records.record import Record
from card_envs.records.recording import Keep, Writer
from card_envs.records.unrolling import Chunk, chunks
from card_envs.system.extras import require_extra
from card_envs.system.files import open_atomically
from card_envs.system.signals import defer_signals

FORMAT = 1
METADATA_KEY = "card_envs.decisions"
_BYTES_A_GROUP = 4096  # more than a row group takes for its headers, or in the footer


def parquet_rows(game: Game, rules: Rules) -> Writer:
    """A writer of games as Parquet. Such a file opens only once closed, so it always closes it."""
    require_extra("data", "Writing Parquet", "pyarrow")
    import pyarrow.parquet as pq

    schema = _schema(game, rules)

    @contextmanager
    def writer(target: Path) -> Iterator[Keep]:
        games, rows, groups, whole = 0, 0, 0, True

        def add(records: list[Record]) -> None:
            nonlocal games, rows, groups, whole
            for chunk in chunks(records):
                table = _table(chunk, games, schema)
                if rows:  # rows are much alike, so twice the mean size so far is ample
                    footer = 3 * schema.serialize().size + _BYTES_A_GROUP * (groups + 2)
                    _reserve(file, 2 * file.tell() * len(chunk) // rows + footer)
                whole = False
                parquet.write_table(table)
                rows, groups, whole = rows + len(chunk), groups + 1, True
            games += len(records)

        with ExitStack() as stack:
            file = stack.enter_context(open_atomically(target))
            parquet = stack.enter_context(pq.ParquetWriter(file, schema, compression="zstd"))
            try:
                yield add
            finally:
                if rows and whole:
                    with defer_signals():
                        parquet.close()
                        _reserve(file, 0)
                        stack.close()

    return writer


def _reserve(file: BinaryIO, size: int) -> None:
    """Make the file end so many bytes on, so that a full disk shows while it can still close."""
    path = Path(file.name)
    if path.is_file():  # and not a pipe
        file.flush()
        with path.open("ab") as tail:
            tail.write(bytes(max(0, file.tell() + size - tail.tell())))
        file.truncate(file.tell() + size)


def _schema(game: Game, rules: Rules) -> Any:
    import pyarrow as pa

    about = {
        "format": FORMAT,
        "game": game.name,
        "version": game.version,
        "rules": rules,
        "action_names": game.actions,
        "card_envs_version": card_envs.__version__,
    }
    columns = {
        "record": pa.int64(),
        "step": pa.int64(),
        "seat": pa.int64(),
        "agent": pa.string(),
        "action": pa.string(),
        "choices": pa.int64(),
        "won": pa.bool_(),
        "result": pa.float64(),
        "truncated": pa.bool_(),
        "seed": pa.int64(),
        "action_number": pa.int64(),
        "observation": pa.list_(pa.int8(), game.layout.size),
        "mask": pa.list_(pa.int8(), len(game.actions)),
    }
    return pa.schema(columns, {METADATA_KEY: json.dumps(about)})


def _table(chunk: Chunk, written: int, schema: Any) -> Any:
    import pyarrow as pa

    columns = facts(chunk)
    columns["record"] += written
    columns["seed"] = np.array([record.seed for record in chunk.records])[chunk.games]
    columns["action_number"] = chunk.actions
    for name, rows in (("observation", chunk.observations), ("mask", chunk.masks)):
        columns[name] = pa.FixedSizeListArray.from_arrays(rows.ravel(), rows.shape[1])
    return pa.table(columns, schema)
