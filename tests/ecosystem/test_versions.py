"""The oldest versions that the project declares, and a newer Python than its own."""

import shutil
import subprocess
import tomllib

import pytest

from tests.ecosystem.installing import Environment, clone
from tests.ecosystem.running import ROOT, run

pytestmark = pytest.mark.integration

EXTRAS = "train", "render", "openspiel", "tournament", "notebook"


def test_the_oldest_declared_versions(tmp_path):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    optional = [each for extra in EXTRAS for each in project["optional-dependencies"][extra]]
    floors = {each.replace(">=", "==") for each in (*project["dependencies"], *optional)}
    assert all("==" in each for each in floors), "Every dependency declares its oldest version."
    oldest = Environment(tmp_path)
    oldest.install(*floors, clone(tmp_path / "source"))
    oldest.borrow("torch")
    oldest.tour("base", *EXTRAS)
    assert oldest.evaluate("ppo")["interval"][0] > 0.5
    oldest.assert_trains()


def newer_python(folder):
    """One on the PATH, or else from conda-forge, or else a version for uv to fetch."""
    for name in "python3.14", "python3.13", "python3.12":
        if shutil.which(name) and not subprocess.run([name, "-V"], capture_output=True).returncode:
            return shutil.which(name)
    if not shutil.which("micromamba"):
        return "3.14"
    source = "--override-channels", "--channel", "conda-forge", "python=3.14"
    run("micromamba", "create", "--yes", "--prefix", folder / "conda", *source, cwd=folder)
    return folder / "conda" / "bin" / "python"


def test_a_newer_python_with_the_latest_dependencies(tmp_path):
    newer = Environment(tmp_path, newer_python(tmp_path))
    assert newer.run("python", "-c", "import sys; print(sys.version_info >= (3, 12))") == "True\n"
    newer.install(clone(tmp_path / "source"))
    newer.tour("base", "no_extras")
    assert newer.evaluate("ppo")["interval"][0] > 0.5
