"""Each build has files of its own. A cache that is damaged or full costs only time."""

import errno
import logging

import numba
import pytest
from numba.core.caching import IndexDataCacheFile
from numba.core.codegen import JITCPUCodegen
from numba.core.registry import cpu_target

from card_envs.core.compiler import jit

pytestmark = pytest.mark.skipif(not jit.JIT, reason="nothing is compiled")


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))


def run(label="tiny", number=21):
    """The result of a fresh kernel, and whether it came from the disk."""

    @jit.kernel(label)
    def double(number):
        return 2 * number

    return double(number), bool(double.stats.cache_hits)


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


def test_no_two_processors_or_signatures_share_a_file(tmp_path, monkeypatch):
    """Numba numbers the builds in one index with no lock, so racing writers can swap them."""
    run()
    run(number=21.0)
    triple, _, features = JITCPUCodegen.magic_tuple(cpu_target.target_context.codegen())
    monkeypatch.setattr(JITCPUCodegen, "magic_tuple", lambda _: (triple, "another", features))
    assert [run(), run()] == [(42, False), (42, True)]
    assert len(list(tmp_path.rglob("*.nbi"))) == len(list(tmp_path.rglob("*.1.nbc"))) == 3


def test_compiling_is_announced_once(monkeypatch, caplog):
    for listener in numba.core.event._registered["numba:compile"]:
        monkeypatch.setattr(listener, "announced", False, raising=False)
    with caplog.at_level(logging.INFO, "card_envs.compile"):
        run("game"), run("game-v0"), run("agents")
    assert [message.split(".")[0] for message in caplog.messages] == ["Compiling game"]
