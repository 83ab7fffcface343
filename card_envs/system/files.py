"""Writing files so that a crash, a full disk or a second writer never leaves half of one."""

import errno
import logging
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO

import filelock

_NO_LOCKS = {errno.ENOSYS, errno.ENOLCK, errno.ENOTSUP}  # as some NFS and Lustre mounts answer
_log = logging.getLogger("card_envs.files")


def user_path(path: str | os.PathLike[str]) -> Path:
    """Expand the `~` in a user's path. A `~name` that is nobody's home stays as it is."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (the method of Path would raise)


def write_atomically(path: Path, content: bytes | str | Iterable[bytes]) -> None:
    """Write a file that is always either what it was or all of `content`. A link is followed."""
    data = content.encode() if isinstance(content, str) else content
    with open_atomically(path) as file:
        file.writelines([data] if isinstance(data, bytes) else data)


@contextmanager
def open_atomically(path: Path) -> Iterator[BinaryIO]:
    """A file to write to, which takes the path's place if the block ends without an error."""
    if _is_special(path):
        with errors_with_path(path), path.open("wb") as stream:
            yield stream
        return
    target = _followed(path)
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    with claim_file(path), errors_with_path(path, draft):
        _remove_drafts(target)
        try:
            with draft.open("wb") as file:
                with suppress(OSError):  # a new file, or a disk without permissions
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def discard(path: Path) -> None:
    """Remove a file that will be written anew. A link to it stays."""
    if not _is_special(path):
        _followed(path).unlink(missing_ok=True)


@contextmanager
def errors_with_path(path: Path | str, stand_in: Path | None = None) -> Iterator[None]:
    """Put the file's name into a system error that has none, or that of its `stand_in`."""
    try:
        yield
    except OSError as error:
        if error.errno is None or error.filename not in (None, str(stand_in)):
            raise
        raise OSError(error.errno, error.strerror, str(path)) from None


@contextmanager
def side_file(path: Path) -> Iterator[Path]:
    """Turn a failure to make a file that the work can do without into a warning."""
    try:
        yield path
    except Exception as error:
        cause = error.strerror if isinstance(error, OSError) and error.strerror else error
        _log.warning("Going on without writing %r: %s", str(path), cause)


def claim_file(path: Path) -> AbstractContextManager[None]:
    """Refuse every other writer of this file meanwhile. The same thread may claim it again."""
    if _is_special(path):
        return nullcontext()
    target = _followed(path)
    if not target.parent.exists():  # the lock would make it
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(path))
    return _locked(target.with_name(f".{target.name}.lock"), path, reentrant=True)


def claim_folder(path: Path) -> AbstractContextManager[None]:
    """Make a folder, and refuse every other run that would write to it meanwhile."""
    _followed(path).mkdir(parents=True, exist_ok=True)
    return _locked(_followed(path) / ".lock", path, reentrant=False)


@contextmanager
def _locked(file: Path, place: Path, reentrant: bool) -> Iterator[None]:
    """Hold the system's lock on a file. It ends with the process, so a leftover blocks nobody.

    Where the file system has no locks, the work goes on without one. A marker file in its place
    would outlast a killed job, and refuse the one that resumes it on another machine.
    """
    lock = filelock.FileLock(file, is_singleton=reentrant, fallback_to_soft=False)
    with errors_with_path(place, file):
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            raise ValueError(
                f"Another process is writing to {place}. Wait for it, or write somewhere else."
            ) from None
        except OSError as error:
            if error.errno not in _NO_LOCKS:
                raise
            _warn_of_no_locks()
    try:
        yield
    finally:
        if lock.lock_counter <= 1:
            with suppress(OSError):  # on Windows, releasing removes it
                file.unlink()
        lock.release()


@cache
def _warn_of_no_locks() -> None:
    _log.warning("This file system has no locks, so a second run in the same place is not refused.")


def _followed(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _is_special(path: Path) -> bool:
    """Whether it is a pipe or a device, which is written to as it is and never replaced."""
    return path.exists() and not path.is_file()


def _remove_drafts(target: Path) -> None:
    """Remove the drafts of killed writers. Whoever holds the claim is the only live one."""
    for other in target.parent.glob(".*.tmp"):
        if re.fullmatch(rf"\.{re.escape(target.name)}\.\d+\.tmp", other.name):
            other.unlink(missing_ok=True)
