"""Run notebooks and store their outputs: `python notebooks/refresh.py [NOTEBOOK ...]`."""

import sys
import tempfile
from pathlib import Path

import nbclient
import nbformat

_WIDGET = "application/vnd.jupyter.widget-view+json"


def refresh(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    with tempfile.TemporaryDirectory() as folder:
        options = {"record_timing": False, "store_widget_state": False, "coalesce_streams": True}
        nbclient.execute(notebook, cwd=folder, timeout=600, **options)
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(_WIDGET, None)  # with no kernel it would show as an error
    nbformat.write(notebook, path)


if __name__ == "__main__":
    for name in sys.argv[1:] or sorted(Path(__file__).parent.glob("*.ipynb")):
        refresh(Path(name))
