"""What the project declares is true: its dependencies, their oldest versions, and its Pythons."""

import ast
import shutil
import subprocess
import sys
import tomllib
from importlib import metadata

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.ecosystem.installing import Environment, clone, project_files
from tests.ecosystem.running import ROOT, run

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
EXTRAS = "train", "render", "openspiel", "tournament", "notebook", "data", "report", "onnx"
ONE_RELEASE = "bench", "ray"  # their lower bounds are what the other tests run on


def requirements(*extras):
    optional = (each for extra in extras for each in PROJECT["optional-dependencies"][extra])
    return [Requirement(each) for each in (*PROJECT["dependencies"], *optional)]


def floor(requirement):
    (lowest,) = (each.version for each in requirement.specifier if each.operator == ">=")
    return lowest


def imported_by(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (each.name.partition(".")[0] for each in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_every_library_that_is_imported_is_declared():
    sources = (each for each in project_files() if each.suffix == ".py")
    ours = (each for each in sources if each.parts[0] in ("card_envs", "agents", "training"))
    modules = {module for file in ours for module in imported_by(ROOT / file)}
    declared = {canonicalize_name(each.name) for each in requirements(*EXTRAS, *ONE_RELEASE)}
    providers = metadata.packages_distributions()
    undeclared = {
        module
        for module in modules - {"card_envs", *sys.stdlib_module_names}
        if declared.isdisjoint(map(canonicalize_name, providers.get(module, [module])))
    }
    assert not undeclared


def conda(folder, *packages):
    """A new environment from conda-forge."""
    source = "--override-channels", "--channel", "conda-forge"
    run("micromamba", "create", "--yes", "--prefix", folder, *source, *packages, cwd=folder.parent)
    return folder


def with_torch(folder, version):
    """An environment with that PyTorch, if micromamba is there to fetch it.

    It comes from conda-forge, since an index may offer only a CUDA build of several gigabytes.
    """
    if not shutil.which("micromamba"):
        return Environment(folder)
    prefix = conda(folder / "conda", "python=3.11", f"pytorch={version}.0=cpu_generic*")
    environment = Environment(folder, prefix / "bin" / "python")
    (environment.site / "torch.pth").write_text(f"{prefix}/lib/python3.11/site-packages")
    return environment


@pytest.mark.integration
def test_the_oldest_declared_versions(tmp_path):
    floors = {each.name: floor(each) for each in requirements(*EXTRAS)}
    oldest = with_torch(tmp_path, torch := floors.pop("torch"))
    oldest.install(*(f"{name}=={low}" for name, low in floors.items()), clone(tmp_path / "source"))
    if not (oldest.site / "torch.pth").exists():
        oldest.borrow("torch")
    oldest.tour("base", *EXTRAS)
    assert oldest.evaluate("ppo")["interval"][0] > 0.5
    oldest.assert_trains()
    found = oldest.run("python", "-c", "from importlib.metadata import *; print(version('torch'))")
    if not found.startswith(f"{torch}."):
        pytest.skip(f"All passed, but with PyTorch {found.strip()}: its oldest needs micromamba.")


def newer_python(folder):
    """One on the PATH, or else from conda-forge, or else a version for uv to fetch."""
    for name in "python3.14", "python3.13", "python3.12":
        if shutil.which(name) and not subprocess.run([name, "-V"], capture_output=True).returncode:
            return shutil.which(name)
    if not shutil.which("micromamba"):
        return "3.14"
    return conda(folder / "conda", "python=3.14") / "bin" / "python"


@pytest.mark.integration
def test_a_newer_python_with_the_latest_dependencies(tmp_path):
    newer = Environment(tmp_path, newer_python(tmp_path))
    assert newer.run("python", "-c", "import sys; print(sys.version_info >= (3, 12))") == "True\n"
    newer.install(clone(tmp_path / "source"))
    newer.tour("base", "no_extras")
    assert newer.evaluate("ppo")["interval"][0] > 0.5
