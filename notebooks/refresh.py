"""Run notebooks and store their outputs: `python notebooks/refresh.py [NOTEBOOK ...]`.

A widget is of no use without its kernel, so its game is stored instead, for the site to replay.
"""

import sys
import tempfile
from pathlib import Path

REPLAY = "application/vnd.card-envs.replay+json"
_WIDGET = "application/vnd.jupyter.widget-view+json"


def describe_widgets() -> None:
    """In the kernel: make each widget's output carry its game, as the MIME type `REPLAY`."""
    from IPython import get_ipython
    from IPython.core.formatters import JSONFormatter

    from card_envs.showing import PlayWidget, ReplayWidget

    def watched(widget: ReplayWidget) -> dict:
        replay = widget.replay
        shown = {"seat": replay.seat, "reveal": replay.reveal, "step": widget.step}
        return {"record": vars(replay.record), **shown}

    formatter = JSONFormatter(format_type=REPLAY, print_method="_repr_replay_")
    formatter.for_type(ReplayWidget, watched)
    formatter.for_type(PlayWidget, lambda widget: {"record": vars(widget.record())})
    get_ipython().display_formatter.formatters[REPLAY] = formatter


def refresh(path: Path) -> None:
    import nbclient
    import nbformat

    notebook = nbformat.read(path, as_version=4)
    start = f"__import__('runpy').run_path({__file__!r})['describe_widgets']()"
    with tempfile.TemporaryDirectory() as folder:
        nbclient.execute(
            notebook,
            cwd=folder,
            timeout=600,
            record_timing=False,
            store_widget_state=False,
            coalesce_streams=True,
            extra_arguments=[f"--IPKernelApp.code_to_run={start}"],
        )
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(_WIDGET, None)  # with no kernel it would show as an error
    nbformat.write(notebook, path)


if __name__ == "__main__":
    for name in sys.argv[1:] or sorted(Path(__file__).parent.glob("*.ipynb")):
        refresh(Path(name))
