"""What the kernels need of a game."""

from typing import NamedTuple

import numpy as np

from card_envs.core.driving import Kernel
from card_envs.core.layout import Layout


class Parts(NamedTuple):
    """The fields of a `Game` that kernels are built from."""

    name: str
    actions: tuple[str, ...]
    state: np.dtype[np.void]
    layout: Layout
    deal: Kernel
    allow_actions: Kernel
    apply: Kernel
    observe: Kernel
    resample: Kernel
    resample_from: Kernel | None
    progress: Kernel
    is_misplay: Kernel
    tally: Kernel | None
