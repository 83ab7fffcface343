"""What a run shows while it trains, and can do without: a progress bar, and TensorBoard."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import Progress, TextColumn
from stable_baselines3.common.logger import KVWriter
from torch.utils.tensorboard import SummaryWriter

from card_envs.system.files import side_file
from card_envs.text.plain import printable
from card_envs.training.evaluate import Evaluation
from card_envs.training.runs.checkpoint import Checkpoint


class _Board:
    """A TensorBoard writer that stops at its first failure."""

    def __init__(self, events: Path, done: int) -> None:
        self._events, self._writer = events, None
        with side_file(events):
            self._writer = SummaryWriter(events, purge_step=done + 1)

    def _use(self, action: Callable[[SummaryWriter], None]) -> None:
        writer, self._writer = self._writer, None
        if writer:
            with side_file(self._events):
                action(writer)
                self._writer = writer

    def add_scalar(self, tag: str, value: Any, step: int) -> None:
        self._use(lambda writer: writer.add_scalar(tag, value, step))

    def close(self) -> None:
        self._use(SummaryWriter.close)


class _Console(Console):
    def on_broken_pipe(self) -> None:
        self.quiet = True  # Rich would exit


class Display(KVWriter):
    """Shows what Stable-Baselines3's logger writes after each rollout, and each evaluation."""

    def __init__(self, board: _Board, bar: Progress, done: int, total: int) -> None:
        self._board, self._bar = board, bar
        self._task = bar.add_task("Training", total=total, completed=done, note="")

    def write(
        self, key_values: dict[str, Any], key_excluded: dict[str, Any], step: int = 0
    ) -> None:
        for name, value in key_values.items():
            if "tensorboard" not in (key_excluded[name] or ()):
                self._board.add_scalar(name, value, step)
        self._bar.update(self._task, completed=step)

    def report(self, state: Checkpoint, results: Sequence[tuple[str, Evaluation]]) -> None:
        """Show an evaluation's win rates."""
        rates: dict[str, list[str]] = {}
        for rival, result in results:
            tag = f"win_rate/{rival}/{result.rules['players']}_players"
            self._board.add_scalar(tag, result.win_rate, state.steps)
            rates.setdefault(rival, []).append(f"{result.win_rate:.1%}")
        note = printable(", ".join(f"{'/'.join(rates[name])} against {name}" for name in rates))
        if self._bar.console.is_terminal:
            self._bar.update(self._task, note=note)
        elif not self._bar.disable:
            line = f"{state.steps:>12,} steps, {state.seconds:5.0f} s: {note}"
            with suppress(OSError):
                self._bar.console.out(line, highlight=False)


@contextmanager
def displayed(events: Path, done: int, total: int, progress: bool) -> Iterator[Display]:
    """A run's display. Events after the timestep `done`, from a run cut short, are dropped."""
    columns = (*Progress.get_default_columns(), TextColumn("{task.fields[note]}", markup=False))
    board = _Board(events, done)
    bar = Progress(*columns, console=_Console(stderr=True), disable=not progress)
    try:
        bar.start()
        yield Display(board, bar, done, total)
    finally:
        board.close()
        with suppress(OSError):  # the terminal may be gone
            bar.stop()
