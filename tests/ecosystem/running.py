"""Running programs as a user would, away from the checkout."""

import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def run(*command, cwd, **variables):
    """A command's standard output. A failure shows all that it printed."""
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    env = inherited | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"} | variables
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, env=env, capture_output=True, text=True, timeout=1200
    )
    assert done.returncode == 0, f"{command}\n{done.stdout}\n{done.stderr}"
    return done.stdout


def python_with(name, folder):
    """The Python of the layer that `make` builds from one file in examples/requirements."""
    places = f"VENV={sys.prefix}", f"LAYERS={folder}"
    run("make", "--file", "examples/examples.mk", *places, folder / name / ".ready", cwd=ROOT)
    return folder / name / "bin" / "python"


def assert_learned(output):
    """An example beat random play by far, as it can't if rewards go to the wrong seats."""
    assert float(re.search(r"95% interval ([\d.]+)%", output)[1]) > 60, output
