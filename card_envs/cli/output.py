"""Standard output and standard error, whatever they lead to."""

import io
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from card_envs.system.files import errors_with_path
from card_envs.text.plain import printable


@contextmanager
def command_output() -> Iterator[None]:
    """Show the package's notices, and escape what the output's encoding lacks."""
    log, notices = logging.getLogger("card_envs"), logging.StreamHandler()
    with ExitStack() as stack:
        stack.callback(log.setLevel, log.level)
        stack.callback(log.removeHandler, notices)
        log.addHandler(notices)
        log.setLevel(logging.INFO)
        if isinstance(sys.stdout, io.TextIOWrapper):
            stack.callback(sys.stdout.reconfigure, errors=sys.stdout.errors)
            sys.stdout.reconfigure(errors="backslashreplace")
            stack.callback(_flush)
        yield


def _flush() -> None:
    stopping = isinstance(sys.exception(), KeyboardInterrupt)
    try:
        with errors_with_path("standard output"):
            sys.stdout.flush()
    except OSError:  # Python would complain again as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not stopping:
            raise


def complain(message: str) -> None:
    """Print an error as one line."""
    with suppress(OSError):  # the terminal may be gone
        print(f"card-envs: {printable(' '.join(message.splitlines()))}", file=sys.stderr)
