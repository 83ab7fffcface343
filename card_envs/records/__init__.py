"""Game records, and their decisions as arrays or as a data frame."""

from card_envs.records.chats import write_chats
from card_envs.records.frames import to_frame
from card_envs.records.record import Record, read_records, write_records
from card_envs.records.samples import Samples, to_arrays
from card_envs.records.talks import to_talks

__all__ = [
    "Record",
    "Samples",
    "read_records",
    "to_arrays",
    "to_frame",
    "to_talks",
    "write_chats",
    "write_records",
]
