"""What a run does between two updates."""

import signal
import threading
import time
from contextlib import suppress

from stable_baselines3.common.callbacks import BaseCallback

from card_envs.agents import Agent, Decisions
from card_envs.agents.networks.agent import NetworkAgent
from card_envs.agents.networks.numpy_network import Network
from card_envs.core.chance import mix
from card_envs.engine.game_batch import Numbers
from card_envs.system.signals import Interrupted, raise_on_signals
from card_envs.training.parallel.ranks import LostWorkerError
from card_envs.training.ppo import SelfPlayPPO
from card_envs.training.ppo.conversion import to_policy
from card_envs.training.ppo.policy import SelfPlayPolicy
from card_envs.training.runs.checkpoint import Checkpoint
from card_envs.training.runs.display import Display
from card_envs.training.runs.folder import RunFolder
from card_envs.training.runs.judging import Judge
from card_envs.training.runs.model import capture, follow_schedules
from card_envs.training.settings import PAST


class Saved(Exception):
    """Leaves `learn` once a run that was told to stop is on disk."""


class Past:
    """The opponent `past`, which is another snapshot in each rollout."""

    name = PAST
    network: Network

    def act(self, decisions: Decisions) -> Numbers:
        return NetworkAgent(self.network, PAST).act(decisions)


class Supervisor(BaseCallback):
    """Does what falls between two updates: snapshots, evaluations, checkpoints and guidance.

    Only the first worker has a display, and saves.
    """

    model: SelfPlayPPO

    def __init__(
        self,
        folder: RunFolder,
        state: Checkpoint,
        judge: Judge,
        past: Past,
        teacher: Agent | None,
        display: Display | None,
        interrupted: threading.Event,
    ) -> None:
        super().__init__()
        self._folder, self._settings, self._state = folder, folder.settings, state
        self._judge, self._past, self._teacher = judge, past, teacher
        self._display, self._interrupted = display, interrupted
        self._began = time.perf_counter() - state.seconds
        self._anchor: SelfPlayPolicy | None = None
        past.network = state.current

    def _on_step(self) -> bool:
        return True

    def _on_rollout_start(self) -> None:
        self._after_update()
        settings, state = self._settings, self._state
        done = state.steps / settings.steps
        follow_schedules(self.model, settings, done)
        imitating = done < settings.imitation
        if settings.anchor and not imitating and not self._anchor:
            state.anchor = state.anchor or self._network()
            self._anchor = to_policy(state.anchor).to(self.model.device)
        self.model.guide(self._teacher if imitating else None, self._anchor)
        if settings.opponents.get(PAST):
            pool = state.pool or [self._network()]
            self._past.network = pool[mix(settings.seed, state.steps) % len(pool)]

    def _on_training_end(self) -> None:
        self._after_update()
        self.logger.dump(self._state.steps)

    def _after_update(self) -> None:
        settings, state, before = self._settings, self._state, self._state.steps
        state.steps, state.seconds = self.model.num_timesteps, time.perf_counter() - self._began

        def is_due(times: int, since: int) -> bool:
            """Whether the run has passed one of so many even marks along it."""
            return since * times // settings.steps < state.steps * times // settings.steps

        if settings.opponents.get(PAST) and is_due(settings.snapshots, before):
            state.pool = [*state.pool, self._network()][-settings.snapshots :]
        told = self.model.ranks.any(self._interrupted.is_set())
        if (
            is_due(settings.evaluations, state.curve[-1]["steps"] if state.curve else 0)
            and not told
        ):
            self._validate()
        if self._display and (told or self._interrupted.is_set()):
            capture(self.model, state, settings.network)
            if not state.curve:
                state.best, state.best_steps = state.current, state.steps
            self._folder.save(state)
            raise Saved
        if told:
            with suppress(LostWorkerError):
                self.model.ranks.any(True)  # the first worker hangs up once it has saved
            raise Saved

    def _validate(self) -> None:
        """Evaluate and save. A stop cuts the evaluation short, and the resumed run makes it up."""
        capture(self.model, self._state, self._settings.network)
        if not self._display:
            self._judge.validate(self._state)
            return
        try:
            with raise_on_signals():
                if self._interrupted.is_set():
                    return
                results = self._judge.validate(self._state)
        except Interrupted as stop:
            signal.raise_signal(stop.number)  # now it is deferred
            return
        self._folder.save(self._state)
        self._display.report(self._state, results)

    def _network(self) -> Network:
        return self.model.policy.to_network(self._settings.network)
