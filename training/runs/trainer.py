"""One run from start to end, in each of its workers. Only the first uses the folder."""

import logging
import shlex
import tempfile
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from stable_baselines3.common.logger import Logger

from card_envs.agents.loading import path_name
from card_envs.agents.networks.provenance import met_through
from card_envs.core.chance import mix
from card_envs.engine.decisions import name_of
from card_envs.system.signals import defer_signals
from card_envs.training.evaluate import Evaluation
from card_envs.training.parallel.ranks import LostWorkerError, Ranks
from card_envs.training.ppo.runtime import checked_device, limited_threads, own_generators
from card_envs.training.runs import inputs
from card_envs.training.runs.cast import Cast, check_shares
from card_envs.training.runs.checkpoint import Checkpoint
from card_envs.training.runs.display import displayed
from card_envs.training.runs.finishing import calibrated, sharpened
from card_envs.training.runs.folder import CHECKPOINT_FILE, TENSORBOARD, RunFolder
from card_envs.training.runs.judging import Judge
from card_envs.training.runs.limits import check_size
from card_envs.training.runs.model import build_model, restore
from card_envs.training.runs.supervisor import Past, Saved, Supervisor
from card_envs.training.settings import PAST, Settings

_log = logging.getLogger("card_envs.train")
_CARRY_ON = "Saved. Carry on with: card-envs train --resume --out %s%s"
_REHEARSAL = 8  # tables, and timesteps at each
_PLAY, _CALIBRATION = 103, 104  # random streams of a run's seed


def run(
    folder: RunFolder, cast: Cast, progress: bool, ranks: Ranks
) -> tuple[Checkpoint, list[Evaluation]]:
    """Train, calibrate and test."""
    settings, is_first = folder.settings, not ranks.rank
    with ExitStack() as stack:
        stack.enter_context(own_generators(checked_device(settings.device)))
        stack.enter_context(limited_threads(settings.threads))
        if len(set(ranks.gather(repr(settings).encode()))) > 1:
            raise ValueError("The workers have different settings. Start all with one command.")
        check_size(settings)
        if ranks.size > 1:
            check_shares(settings, ranks.size)
        init, stored, signatures = None, None, {}
        if is_first:
            init = cast.initial(settings) if settings.init and not folder.has_checkpoint else None
            signatures = inputs.signatures(settings, cast.shapers)
            stored = stack.enter_context(folder.opened(signatures))

        done = int(ranks.gather(b"%d" % (stored.steps if stored else 0))[0])
        past, seed = Past(), mix(mix(settings.seed, _PLAY), done)
        model = build_model(settings, cast.players | {PAST: past}, seed, ranks)
        first = init or model.policy.to_network(settings.network)
        state = stored or Checkpoint(current=first, best=first, average=first)
        met = [*met_through([*cast.shapers.values()]), *first.provenance.get("met", ())]
        state.signatures, state.met = signatures, sorted({*state.met, *met})
        state.names = {name: name_of(agent) for name, agent in cast.shapers.items()}
        if done < settings.steps and state.workers[-1:] != [ranks.size]:
            state.workers.append(ranks.size)
        state = _from_first(state, settings, ranks)
        restore(model, state)

        judge = Judge(settings, path_name(folder.path), cast, ranks)
        with defer_signals() as interrupted, ExitStack() as showing:
            display = None
            if is_first:
                board = folder.path / TENSORBOARD
                display = showing.enter_context(displayed(board, done, settings.steps, progress))
            model.set_logger(Logger(None, [display] if display else []))
            teacher = cast.players.get(settings.teacher)
            callback = Supervisor(folder, state, judge, past, teacher, display, interrupted)
            try:
                model.learn(settings.steps - done, callback, reset_num_timesteps=False)
                if is_first:
                    folder.save(state)
            except Saved:
                if is_first and not cast.known:  # or the command line could not name the agents
                    workers = f" --workers {ranks.size}" * (ranks.size > 1)
                    _log.warning(_CARRY_ON, shlex.quote(str(folder.path)), workers)
                if not interrupted.is_set():
                    raise LostWorkerError("A worker was told to stop. The run is saved.") from None
        return state, _finish(folder, state, judge, ranks)


def rehearse(folder: RunFolder) -> None:
    """Raise what the run would raise in its first update, in a moment and without writing."""
    settings = folder.settings
    with own_generators(checked_device(settings.device)), limited_threads(1):
        check_size(settings)
        cast = Cast(settings, {}, folder.agent)
        if folder.stored(inputs.signatures(settings, cast.shapers)):
            return
        if settings.init:
            cast.initial(settings)
        small = replace(settings, tables=_REHEARSAL * len(settings.variants()), rollout=_REHEARSAL)
        past = Past()
        model = build_model(small, cast.players | {PAST: past}, 0)
        past.network = model.policy.to_network(settings.network)
        model.set_logger(Logger(None, []))
        model.learn(1)


def _from_first(state: Checkpoint, settings: Settings, ranks: Ranks) -> Checkpoint:
    """The first worker's state. It travels as a checkpoint's bytes, which hold no code."""
    if ranks.size == 1:
        return state
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, CHECKPOINT_FILE)
        if not ranks.rank:
            state.save(file)
            ranks.gather(file.read_bytes())
            return state
        file.write_bytes(ranks.gather(b"")[0])
        return Checkpoint.load(file, settings.game, settings.network)


def _finish(folder: RunFolder, state: Checkpoint, judge: Judge, ranks: Ranks) -> list[Evaluation]:
    """Write the best weights, sharpened and calibrated, and give their final test."""
    settings = folder.settings
    best, notice = sharpened(state.best, settings.temperature, judge)
    best = calibrated(best, settings, mix(settings.seed, _CALIBRATION), ranks)
    if not ranks.rank:
        if notice:
            _log.warning(notice)
        folder.save_weights(best, state)
    tests = judge.test(best)
    if not ranks.rank:
        folder.finish(state, tests)
    return tests
