"""One run from start to end. What happens between its updates is a callback."""

import logging
import shlex
import signal
import threading
import time
from collections.abc import Mapping
from dataclasses import replace

from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger

from card_envs.agents import Agent, Decisions
from card_envs.agents.loading import path_name
from card_envs.agents.networks.agent import NetworkAgent
from card_envs.agents.networks.numpy_network import Network
from card_envs.agents.networks.provenance import met_through
from card_envs.core.chance import mix
from card_envs.engine.game_batch import Numbers
from card_envs.system.signals import Interrupted, defer_signals, raise_on_signals
from card_envs.training.evaluate import Evaluation
from card_envs.training.ppo import SelfPlayPPO
from card_envs.training.ppo.conversion import to_policy
from card_envs.training.ppo.policy import SelfPlayPolicy
from card_envs.training.ppo.runtime import checked_device, limited_threads, own_generators
from card_envs.training.runs import inputs
from card_envs.training.runs.checkpoint import Checkpoint
from card_envs.training.runs.display import Display, displayed
from card_envs.training.runs.finishing import calibrated
from card_envs.training.runs.folder import TENSORBOARD, RunFolder
from card_envs.training.runs.judging import Judge
from card_envs.training.runs.limits import check_size
from card_envs.training.runs.model import build_model, capture, follow_schedules, restore
from card_envs.training.settings import PAST

_log = logging.getLogger("card_envs.train")
_CARRY_ON = "Saved. Carry on with: card-envs train --resume --out %s"
_REHEARSAL = 8  # tables, and timesteps at each
_PLAY, _CALIBRATION = 103, 104  # random streams of a run's seed


def run(
    folder: RunFolder, known: Mapping[str, Agent], progress: bool
) -> tuple[Checkpoint, list[Evaluation]]:
    """Train, calibrate and test. `known` has the agents that were given as objects, by name."""
    settings = folder.settings
    # With two threads or more, one half plays while the other learns.
    with (
        own_generators(checked_device(settings.device)),
        limited_threads(-(-settings.threads // 2)),
    ):
        check_size(settings)
        judge = Judge(settings, path_name(folder.path), known)
        agents = inputs.load_players(settings, known)
        init = None
        if settings.init and not folder.has_checkpoint:
            init = inputs.load_initial(settings, known)
        signatures = inputs.signatures(settings, agents | judge.chooser)

        with folder.opened(signatures) as stored:
            past, seed = _Past(), mix(mix(settings.seed, _PLAY), stored.steps if stored else 0)
            model = build_model(settings, agents | {PAST: past}, seed)
            first = init or model.policy.to_network(settings.network)
            state = stored or Checkpoint(current=first, best=first, average=first)
            state.signatures = signatures
            met = met_through([*agents.values(), *judge.chooser.values()])
            state.met = sorted({*state.met, *met, *first.provenance.get("met", ())})
            restore(model, state)
            with (
                defer_signals() as interrupted,
                displayed(
                    folder.path / TENSORBOARD, state.steps, settings.steps, progress
                ) as display,
            ):
                model.set_logger(Logger(None, [display]))
                teacher = agents.get(settings.teacher)
                callback = _Supervisor(folder, state, judge, past, teacher, display, interrupted)
                try:
                    model.learn(settings.steps - state.steps, callback, reset_num_timesteps=False)
                    folder.save(state)
                except _Saved:
                    if not known:  # or the command line could not name this run's agents
                        _log.warning(_CARRY_ON, shlex.quote(str(folder.path)))
            return state, _finish(folder, state, judge)


def rehearse(folder: RunFolder) -> None:
    """Raise what the run would raise in its first update, in a moment and without writing."""
    settings = folder.settings
    with own_generators(checked_device(settings.device)), limited_threads(1):
        check_size(settings)
        judge, agents = Judge(settings, "", {}), inputs.load_players(settings, {})
        if folder.stored(inputs.signatures(settings, agents | judge.chooser)):
            return
        if settings.init:
            inputs.load_initial(settings, {})
        small = replace(settings, tables=_REHEARSAL * len(settings.variants()), rollout=_REHEARSAL)
        past = _Past()
        model = build_model(small, agents | {PAST: past}, 0)
        past.network = model.policy.to_network(settings.network)
        model.set_logger(Logger(None, []))
        model.learn(1)


def _finish(folder: RunFolder, state: Checkpoint, judge: Judge) -> list[Evaluation]:
    """Write the best weights, sharpened and calibrated, and give their final test."""
    settings = folder.settings
    best = state.best.at_temperature(settings.temperature)
    best = calibrated(best, settings, mix(settings.seed, _CALIBRATION))
    folder.save_weights(best, state)
    tests = judge.test(best)
    folder.finish(state, tests)
    return tests


class _Saved(Exception):
    """Leaves `learn` once a run that was told to stop is on disk."""


class _Past:
    """The opponent `past`, which is another snapshot in each rollout."""

    name = PAST
    network: Network

    def act(self, decisions: Decisions) -> Numbers:
        return NetworkAgent(self.network, PAST).act(decisions)


class _Supervisor(BaseCallback):
    """Does what falls between two updates: snapshots, evaluations, checkpoints and guidance."""

    model: SelfPlayPPO

    def __init__(
        self,
        folder: RunFolder,
        state: Checkpoint,
        judge: Judge,
        past: _Past,
        teacher: Agent | None,
        display: Display,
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
        if is_due(settings.evaluations, state.curve[-1]["steps"] if state.curve else 0):
            self._validate()
        if self._interrupted.is_set():
            capture(self.model, state, settings.network)
            if not state.curve:
                state.best, state.best_steps = state.current, state.steps
            self._folder.save(state)
            raise _Saved

    def _validate(self) -> None:
        """Evaluate and save. A stop cuts the evaluation short, and the resumed run makes it up."""
        capture(self.model, self._state, self._settings.network)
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
