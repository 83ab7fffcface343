"""Refusing, before any work, a run that would not fit in memory or could not be resumed."""

from itertools import pairwise

import psutil

from card_envs.agents.networks.extractor import build_extractor
from card_envs.agents.networks.history import layout_with
from card_envs.agents.networks.weights import MAX_BYTES
from card_envs.engine.registry import find_game
from card_envs.training.runs.inputs import input_space
from card_envs.training.settings import PAST, Settings

_FLOAT, _GIB = 4, 2**30


def check_size(settings: Settings) -> None:
    """Refuse a run that is too large. The estimates are low, so that none that fits is refused."""
    game = find_game(settings.game)
    space = input_space(settings)
    width, weights = space.shape[0], 0
    if settings.network:
        extractor = build_extractor(settings.network, space)
        width = extractor.features_dim
        weights = sum(each.numel() for each in extractor.parameters())
    stacks = (width, *settings.layers, len(game.actions)), (width, *settings.value_layers, 1)
    weights += sum((a + 1) * b for stack in stacks for a, b in pairwise(stack))

    # The current, best and average networks, Adam's two moments, the anchor and the pool.
    copies = 5 + settings.anchor + settings.snapshots * bool(settings.opponents.get(PAST))
    checkpoint = _FLOAT * weights * copies
    if checkpoint > 0.99 * MAX_BYTES:  # the rest is for the curve and the frames
        raise ValueError(
            f"These settings would write a checkpoint of {checkpoint / _GIB:.1f} GiB, and only "
            f"{MAX_BYTES // _GIB} GiB can be resumed. Use smaller layers, or fewer snapshots."
        )

    steps = settings.tables * settings.rollout
    row = layout_with(game, settings.history).size + len(game.actions) + 40
    rows = min(settings.batch, steps * settings.sample_share)
    needs = {
        # As it is played, joined, and sifted of the decisions that wait.
        "tables times rollout": 3 * steps * row,
        "batch times layers": _FLOAT * rows * sum(sum(stack[1:]) for stack in stacks),
        "layers": 2 * checkpoint,
    }
    if settings.algorithm == "dmc":  # a poor policy's games run to the limit, and all of it is kept
        waiting = min(settings.tables * settings.step_limit, settings.steps)
        needs["tables times step_limit"] = waiting * row
    needed, there = sum(needs.values()), psutil.virtual_memory().total
    if needed > there:
        raise ValueError(
            f"These settings need at least {needed / _GIB:.1f} GiB of memory, and there are "
            f"{there / _GIB:.1f}. Lower {max(needs, key=needs.__getitem__)}."
        )
