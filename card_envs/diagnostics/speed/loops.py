"""The loops that time our environments and the peers' alike."""

import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from card_envs.diagnostics.speed.clock import Work


def aec_loop(env: Any) -> Work:
    """PettingZoo's usual loop. Only live decisions count as steps; resets are timed too.

    `action_space.sample(mask)` takes several times as long as our whole step, so both sides draw
    their actions in this cheaper way.
    """
    chance = random.Random(0).random
    env.reset(seed=0)

    def work() -> tuple[int, int]:
        steps = 0
        env.reset()
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
            else:
                legal = observation["action_mask"].nonzero()[0]
                env.step(int(legal[int(chance() * len(legal))]))
                steps += 1
        return steps, 1

    return work


def random_from(masks: Any, generator: np.random.Generator) -> Any:
    """A legal action for each row of masks."""
    masks = np.asarray(masks)
    return ((1 + generator.random(masks.shape, np.float32)) * masks).argmax(axis=1)


def vec_env_loop(env: Any) -> Work:
    """Step a Stable-Baselines3 `VecEnv`, and ask for its masks as MaskablePPO does."""
    generator = np.random.default_rng(0)
    env.reset()

    def work() -> tuple[int, int]:
        done = env.step(random_from(env.env_method("action_masks"), generator))[2]
        return env.num_envs, int(done.sum())

    return work


def script_loop(source: str) -> Work:
    """Run a script in a new Python process for each step, with a warm cache."""
    folder = tempfile.TemporaryDirectory()
    Path(folder.name, "start.py").write_text(source)

    def work() -> tuple[int, int]:
        subprocess.run([sys.executable, Path(folder.name, "start.py")], check=True)
        return 1, 0

    return work
