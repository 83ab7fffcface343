import json
from itertools import pairwise
from pathlib import Path

import pytest

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


@each_notebook
def test_a_notebook_is_stored_run_and_small(path):
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    assert [cell["execution_count"] for cell in code] == list(range(1, len(code) + 1))
    outputs = [output for cell in code for output in cell["outputs"]]
    assert not [each for each in outputs if "ename" in each or each.get("name") == "stderr"]
    assert path.stat().st_size < 300_000


def test_a_cell_that_asks_to_be_run_works_alone():
    asking = [
        "".join(cell["source"])
        for path in NOTEBOOKS
        for before, cell in pairwise(json.loads(path.read_text(encoding="utf-8"))["cells"])
        if cell["cell_type"] == "code"
        and "run this cell" in str([before["source"], cell["outputs"]]).lower()
    ]
    assert asking
    for source in asking:
        exec(source, {})


@pytest.mark.integration
@each_notebook
def test_a_notebook_runs(path, tmp_path):
    import nbclient
    import nbformat

    notebook = nbclient.execute(nbformat.read(path, as_version=4), cwd=str(tmp_path), timeout=600)
    assert any(cell.get("outputs") for cell in notebook.cells)
