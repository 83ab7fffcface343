"""On the site, a notebook links its own file, and shows a saved replay in place of each widget."""

from pathlib import PurePosixPath

import nbformat
from sphinx.application import Sphinx

from card_envs.records import Record
from docs.site.replays import embed, embed_expert_game
from notebooks.refresh import REPLAY

_DOWNLOAD = "{{download}}`Download this notebook <{name}.ipynb>` to run its cells in Jupyter."
_NO_WIDGET = "The widget needs Jupyter."


def _replay(app: Sphinx, path: str, record: dict, **shown: int) -> str:
    """A replay widget's own game. A game that is yet to be played gives way to the expert's."""
    if not record["actions"]:
        return embed_expert_game(app, path, record["game"], f"{_NO_WIDGET} In this game, ")
    caption = f"{_NO_WIDGET} This is its game, without the agent's opinions."
    return embed(app, path, Record(**record), caption, **shown)


def _adapt(app: Sphinx, page: str, source: list[str]) -> None:
    if not page.startswith("notebooks/"):
        return
    notebook = nbformat.reads(source[0], as_version=4)
    title, _, rest = notebook.cells[0].source.partition("\n")
    download = _DOWNLOAD.format(name=PurePosixPath(page).name)
    notebook.cells[0].source = f"{title}\n\n{download}\n{rest}"
    for number, cell in enumerate(notebook.cells):
        for output in cell.get("outputs", []):
            if stored := output.get("data", {}).get(REPLAY):
                output.data = {"text/html": _replay(app, f"{page}-{number}", **stored)}
    source[0] = nbformat.writes(notebook)


def setup(app: Sphinx) -> None:
    app.connect("source-read", _adapt)
