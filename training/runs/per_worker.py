"""How a run's batch and learning rate follow the number of its workers."""

import math
from dataclasses import replace

from card_envs.training.settings import Settings


def per_worker(settings: Settings, workers: int) -> Settings:
    """What each worker runs with. The run's batch is doubled, or grows with the root of `workers`.

    A batch that is only split leaves each too little to do between two optimiser steps, and one
    that grows as the workers do learns less from each timestep. The learning rate grows with the
    root of the batch, as is usual for Adam.
    """
    if workers == 1:
        return settings
    growth, sets = max(2, math.sqrt(workers)), len(settings.variants())
    return replace(
        settings,
        tables=math.ceil(settings.tables * growth / workers / sets) * sets,
        batch=max(2, round(settings.batch * growth / workers)),
        learning_rate=min(1, settings.learning_rate * math.sqrt(growth)),
        final_learning_rate=min(1, settings.final_learning_rate * math.sqrt(growth)),
    )
