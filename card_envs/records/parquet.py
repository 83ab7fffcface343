"""Games as a Parquet file with a row for each decision."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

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


def parquet_rows(game: Game, rules: Rules) -> Writer:
    """A Parquet file opens only once it is closed, so it is closed however the work ends."""
    require_extra("data", "Writing Parquet", "pyarrow")
    import pyarrow.parquet as pq

    schema = _schema(game, rules)

    @contextmanager
    def writer(target: Path) -> Iterator[Keep]:
        written, whole = 0, True

        def add(records: list[Record]) -> None:
            nonlocal written, whole
            whole = False
            for chunk in chunks(records):
                parquet.write_table(_table(chunk, written, schema))
            written, whole = written + len(records), True

        with ExitStack() as stack:
            file = stack.enter_context(open_atomically(target))
            parquet = stack.enter_context(pq.ParquetWriter(file, schema, compression="zstd"))
            try:
                yield add
            finally:
                if written and whole:
                    with defer_signals():
                        stack.close()

    return writer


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
