"""Where and how PyTorch runs: its device, its precision, its threads and its generators."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from card_envs.engine.checks import shown

_GENERATORS = threading.RLock()


def checked_device(name: str) -> torch.device:
    """The device, if PyTorch can use it. Stable-Baselines3 would quietly fall back to the CPU."""
    try:
        device = torch.device(
            ("cuda" if torch.cuda.is_available() else "cpu") if name == "auto" else name
        )
        torch.zeros(1, device=device).cpu()
    except Exception as error:  # PyTorch raises at least four kinds here
        cause = str(error).partition("\n")[0][:200]
        raise ValueError(f"PyTorch can't use the device {shown(name)}: {cause}. Try cpu.") from None
    return device


@cache
def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies in bfloat16. Elsewhere it is emulated, and far slower."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    capabilities: Any = getattr(torch.cpu, "get_capabilities", dict)  # new in PyTorch 2.11
    features = capabilities() if device.type == "cpu" else {}
    return any(features.get(name) for name in ("avx512_bf16", "amx_bf16"))


def autocast(precision: str, device: torch.device) -> torch.autocast:
    """A context in which layers multiply at this precision."""
    enabled = has_bfloat16(device) if precision == "auto" else precision == "bfloat16"
    return torch.autocast(device.type, torch.bfloat16, enabled)


@contextmanager
def limited_threads(count: int) -> Iterator[None]:
    """Give PyTorch so many threads, and NumPy one, since its idle ones spin and take cores."""
    before = torch.get_num_threads()
    with threadpool_limits(1, "blas"):
        torch.set_num_threads(count)
        try:
            yield
        finally:
            torch.set_num_threads(before)


@contextmanager
def own_generators(device: torch.device) -> Iterator[None]:
    """Have the global generators, which Stable-Baselines3 seeds, to ourselves, and put them back.

    A process has one set of them, and of thread limits, so runs in its threads take turns.
    """
    gpus = range(torch.cuda.device_count() if device.type == "cuda" else 0)
    with _GENERATORS, torch.random.fork_rng(gpus):
        python, numpy, cudnn = random.getstate(), np.random.get_state(), torch.backends.cudnn
        flags = cudnn.deterministic, cudnn.benchmark
        try:
            yield
        finally:
            random.setstate(python)
            np.random.set_state(numpy)
            cudnn.deterministic, cudnn.benchmark = flags
