"""A damaged cache, or one that can't be written, costs only time."""

import errno
import logging

import numba
import pytest
from numba.core.caching import IndexDataCacheFile

from card_envs.core.compiler import jit

pytestmark = pytest.mark.skipif(not jit.JIT, reason="nothing is compiled")


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))


def run(label="tiny"):
    """The result of a fresh kernel, and whether it came from the disk."""

    @jit.kernel(label)
    def double(number):
        return 2 * number

    return double(21), bool(double.stats.cache_hits)


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("left", [0, 40])
def test_a_damaged_file_is_compiled_again_and_mended(tmp_path, suffix, left):
    run()
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(file.read_bytes()[:left])
    assert [run(), run()] == [(42, False), (42, True)]


def test_a_full_disk_leaves_the_kernel_in_memory(monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(IndexDataCacheFile, "_open_for_write", full)
    assert [run(), run()] == [(42, False)] * 2


def test_compiling_is_announced_once(monkeypatch, caplog):
    for listener in numba.core.event._registered["numba:compile"]:
        monkeypatch.setattr(listener, "announced", False, raising=False)
    with caplog.at_level(logging.INFO, "card_envs.compile"):
        run("game"), run("game-v0"), run("agents")
    assert [message.split(".")[0] for message in caplog.messages] == ["Compiling game"]
