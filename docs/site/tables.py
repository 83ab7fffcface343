"""Tables of prose, marked so that a narrow screen can show each row as a block of its own."""

from docutils import nodes
from sphinx.application import Sphinx

LONGEST_SHORT_CELL = 32  # characters


def _mark_prose(app: Sphinx, doctree: nodes.document) -> None:
    """Give such a table the class `prose`, and its cells the names of their columns."""
    for table in doctree.findall(nodes.table):
        heading, *rows = table.findall(nodes.row)
        if all(len(cell.astext()) <= LONGEST_SHORT_CELL for row in rows for cell in row):
            continue
        table["classes"].append("prose")
        names = [cell.astext() for cell in heading]
        for row in rows:
            for name, cell in zip(names, row, strict=True):
                if not cell.astext():
                    cell["classes"].append("empty")
                elif name:
                    cell[0].insert(0, nodes.inline(text=f"{name} ", classes=["column"]))


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", _mark_prose)
