"""`card-envs replay`"""

import argparse
import logging
import warnings
from collections import Counter
from pathlib import Path
from typing import Any

from card_envs.cli.arguments import add_json_argument, count, print_json
from card_envs.engine.checks import whole_number
from card_envs.records import Record, read_records
from card_envs.system.files import user_path
from card_envs.text.plain import printable

_log = logging.getLogger("card_envs.replay")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("file", type=user_path, help="records, as `evaluate --record` writes them")
    parser.add_argument(
        "--game", type=count, metavar="N", help="show or export the Nth game, counting from 1"
    )
    parser.add_argument("--seat", type=count, help="see it from this seat (default: 0)")
    parser.add_argument("--reveal", action="store_true", help="show every hand")
    parser.add_argument("--gif", type=user_path, metavar="FILE", help="save it as an animation")
    parser.add_argument("--html", type=user_path, metavar="FILE", help="save it as a page")
    add_json_argument(parser)


def run(args: argparse.Namespace) -> None:
    """Check a file of records, and show or export one of its games."""
    exports = [path for path in (args.gif, args.html) if path]
    if any(path.exists() and path.samefile(args.file) for path in exports):
        raise ValueError(f"That would overwrite {args.file}. Export to another file.")
    checked, chosen = _check(args.file, 1 if args.game is None else args.game)
    seat = whole_number("--seat", args.seat or 0, 0, chosen.rules["players"] - 1)
    if exports:
        from card_envs import showing

        for path, save in ((args.gif, showing.save_gif), (args.html, showing.save_html)):
            if path:
                save(chosen, path, seat=seat, reveal=args.reveal)
    if args.json:
        print_json(checked)
        return
    if not exports and (args.game or args.seat is not None or args.reveal):
        _show(chosen, seat, args.reveal)
    games = ", ".join(f"{number:,} of {game}" for game, number in checked["games"].items())
    print(
        printable(f"{args.file}: every record replays. Games: {games}. ")
        + "Actions: {actions:,}. Truncated: {truncated:,}. Unfinished: {unfinished:,}.".format(
            **checked
        )
    )


def _check(file: Path, wanted: int) -> tuple[dict[str, Any], Record]:
    """Replay the whole file. Returns its totals, and the record with that number."""
    games, totals, chosen = Counter[str](), Counter[str](), None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        for number, record in enumerate(read_records(file), 1):
            games[f"{record.game}-v{record.version}"] += 1
            totals["actions"] += len(record.actions)
            totals["truncated"] += bool(record.result["truncated"])
            totals["unfinished"] += not record.result["done"]
            chosen = record if number == wanted else chosen
    for warning in caught:
        _log.warning("card-envs: warning: %s", printable(str(warning.message)))
    if not games:
        raise ValueError(f"{file} holds no whole record.")
    if chosen is None:
        raise ValueError(f"--game must be from 1 to {games.total():,} in {file}, not {wanted}.")
    return {"records": games.total(), "games": dict(games), **totals}, chosen


def _show(record: Record, seat: int, reveal: bool) -> None:
    for place, name in enumerate(record.agents or ()):
        print(printable(f"Seat {place}: {name}"))
    for number, table in enumerate(record.tables()):
        if number:
            print(printable(table.last_move(seat)))
        print(table.text(seat, reveal=reveal), end="\n\n")
