"""A run's folder."""

import csv
import io
import json
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, replace
from pathlib import Path

import tomli_w

import card_envs
from card_envs.agents.loading import path_name
from card_envs.agents.networks.numpy_network import Network
from card_envs.agents.networks.provenance import from_recipe
from card_envs.agents.networks.weights import WEIGHTS_FILE, save_weights
from card_envs.engine.registry import find_game
from card_envs.system.files import claim_folder, discard, side_file, write_atomically
from card_envs.text.plain import not_a_formula
from card_envs.training.evaluate import Evaluation
from card_envs.training.runs.checkpoint import Checkpoint, as_trained_with
from card_envs.training.runs.curve import COLUMNS, draw_curve
from card_envs.training.settings import SETTINGS_FILE, Settings
from card_envs.training.settings.formats import FORMAT

CHECKPOINT_FILE, TENSORBOARD = "checkpoint.safetensors", "tensorboard"
_SIDE_FILES = _CURVE, _PICTURE, _TEST = "curve.csv", "curve.png", "evaluation.json"
_FILES = (CHECKPOINT_FILE, WEIGHTS_FILE, *_SIDE_FILES, SETTINGS_FILE)
_MAY_CHANGE = ("steps", "device", "threads", "temperature", "calibration", "test_games")


class RunFolder:
    """Reads and writes a run's files. Making one only checks that the run may be resumed."""

    def __init__(self, path: Path, settings: Settings, resume: bool, overwrite: bool) -> None:
        if resume and overwrite:
            raise ValueError("A run is either resumed or overwritten. Ask for one of the two.")
        self.path, self._resume, self._overwrite = path, resume, overwrite
        self.settings = replace(settings, game=find_game(settings.game).id)
        if resume:
            self._check_resumable()

    @property
    def has_checkpoint(self) -> bool:
        """Whether there is one to carry on from."""
        return self._resume and (self.path / CHECKPOINT_FILE).exists()

    def agent(self, name: str) -> str:
        """Whom a name in the settings means: for a resumed run, the version that it began with."""
        return as_trained_with(self.path / CHECKPOINT_FILE, name) if self.has_checkpoint else name

    @contextmanager
    def opened(self, signatures: Mapping[str, str | None]) -> Iterator[Checkpoint | None]:
        """Claim the folder, and give the checkpoint to carry on from, if there is one."""
        with claim_folder(self.path):
            if self._resume:
                self._check_resumable()  # another process may have replaced the run meanwhile
            else:
                self._clear(self._overwrite)
            checkpoint, settings = self.stored(signatures), self.settings
            text = tomli_w.dumps({"format": FORMAT, **settings.as_dict()})
            write_atomically(self.path / SETTINGS_FILE, text)
            yield checkpoint

    def stored(self, signatures: Mapping[str, str | None]) -> Checkpoint | None:
        """The checkpoint to carry on from, if any. One of other agents or code is refused."""
        if not self.has_checkpoint:
            return None
        file, settings = self.path / CHECKPOINT_FILE, self.settings
        checkpoint = Checkpoint.load(file, settings.game, settings.network)
        self._match_signatures(checkpoint.signatures, signatures)
        return checkpoint

    @property
    def is_finished(self) -> bool:
        """Whether a run that is resumed has had its final test."""
        return self.has_checkpoint and (self.path / _TEST).exists()

    def _check_resumable(self) -> None:
        self._match_settings()
        trained = any((self.path / name).exists() for name in (WEIGHTS_FILE, *_SIDE_FILES))
        if trained and not self.has_checkpoint:
            raise ValueError(
                f"{self.path} has no {CHECKPOINT_FILE}, so resuming would start afresh over its "
                "results. Put that file back, or start a new run from its weights with --init."
            )

    def _match_settings(self) -> None:
        before = Settings.of_run(self.path).as_dict()
        for name, value in self.settings.as_dict().items():
            if value != before[name] and name not in _MAY_CHANGE:
                raise ValueError(
                    f"{self.path} was trained with {name} = {before[name]}, not {value}. "
                    f"A resumed run can change only {', '.join(_MAY_CHANGE)}."
                )

    def _match_signatures(
        self, before: Mapping[str, str | None], now: Mapping[str, str | None]
    ) -> None:
        for name, signature in now.items():
            if signature and before.get(name) not in (None, signature):
                raise ValueError(
                    f"The {name} has changed since {self.path} was trained with it. Put it back, "
                    f"or start a new run from these weights with --init {path_name(self.path)}"
                )

    def _clear(self, overwrite: bool) -> None:
        """Remove an earlier run's own files, and nothing else."""
        if not overwrite and any((self.path / name).exists() for name in (*_FILES, TENSORBOARD)):
            raise ValueError(
                f"{self.path} already holds a run. Carry on with --resume, replace it with "
                "--overwrite, or choose another --out."
            )
        for name in _FILES:
            with side_file(self.path / name) if name in _SIDE_FILES else nullcontext():
                discard(self.path / name)
        shutil.rmtree(self.path / TENSORBOARD, ignore_errors=True)

    def save(self, checkpoint: Checkpoint) -> None:
        """Write the checkpoint, and then the best weights and the curve, which follow from it."""
        checkpoint.save(self.path / CHECKPOINT_FILE)
        self.save_weights(checkpoint.best, checkpoint)
        if checkpoint.curve:
            text = io.StringIO()
            writer = csv.DictWriter(text, COLUMNS)
            writer.writeheader()
            writer.writerows(
                row | {"opponent": not_a_formula(row["opponent"])} for row in checkpoint.curve
            )
            with side_file(self.path / _CURVE) as file:
                write_atomically(file, text.getvalue())

    def save_weights(self, network: Network, state: Checkpoint) -> None:
        """Write the weights that the folder stands for as an agent."""
        recipe = self.settings.as_dict()
        told = from_recipe(recipe, state.steps)
        told["met"] = sorted({*state.met, self.settings.init} - {""})
        about = {"recipe": recipe, "workers": state.workers}
        about["card_envs_version"] = card_envs.__version__
        network = replace(network, provenance=told)
        save_weights(self.path / WEIGHTS_FILE, network, steps=state.best_steps, **about)

    def finish(self, checkpoint: Checkpoint, tests: Sequence[Evaluation]) -> None:
        """Write the curve's picture and the final test."""
        with side_file(self.path / _PICTURE) as file:
            write_atomically(file, draw_curve(checkpoint.curve, self.settings.game))
        results = {"format": 1, "evaluations": [asdict(test) for test in tests]}
        with side_file(self.path / _TEST) as file:
            write_atomically(file, json.dumps(results, indent=2))
