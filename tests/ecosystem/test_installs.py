"""Each way to install the project gives all of its files, and does the main job.

The tests share one environment, and so compile only once. Those of the base install come first.
"""

import os
import shutil
import stat
import tomllib
from pathlib import Path

import pytest

from tests.ecosystem.installing import PINS, UV, Environment, clone, project_files
from tests.ecosystem.running import ROOT, run

LINKS = "agents", "training"


def files_to_ship():
    """By their paths inside the installed package."""
    files = [file for file in project_files() if (ROOT / file).is_file()]
    inner = {file.relative_to("card_envs") for file in files if file.parts[0] == "card_envs"}
    return inner - {*map(Path, LINKS)} | {file for file in files if file.parts[0] in LINKS}


def test_pyproject_lists_every_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = {file.parent for file in files_to_ship() if file.parent.name}
    folders = {each.parent if each.parent.name == "shipped" else each for each in folders}  # data
    assert set(listed) == {"card_envs"} | {
        ".".join(("card_envs", *folder.parts)) for folder in folders
    }


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    repository = clone(folder / "repository")
    shipped = files_to_ship()
    author = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for command in ("init",), ("add", "."), ("commit", "--no-gpg-sign", "--message", "All"):
        run("git", *author, *command, cwd=repository)
    # Without symlinks, as on Windows, git checks each out as a small text file.
    run("git", "clone", "--config", "core.symlinks=false", repository, "no_links", cwd=folder)
    assert (folder / "no_links" / "card_envs" / "agents").is_file()
    run(*UV, "build", "--out-dir", "dist", repository, cwd=folder)  # the wheel, from the sdist
    return shipped, {
        "wheel": next(folder.glob("dist/*.whl")),
        "sdist": next(folder.glob("dist/*.tar.gz")),
        "git": f"git+{repository.as_uri()}",
        "no_links": folder / "no_links",
    }


@pytest.fixture(scope="module")
def base(sources, tmp_path_factory):
    environment = Environment(tmp_path_factory.mktemp("base"))
    environment.install(*PINS, "--link-mode", "copy", sources[1]["wheel"])
    return environment


@pytest.mark.integration
def test_the_base_install_plays_and_runs_ppo_without_pytorch(base):
    run(*UV, "pip", "check", "--python", base.python, cwd=base.folder)  # so none was left out
    base.tour("base", "no_extras")
    assert base.evaluate("ppo")["interval"][0] > 0.5


@pytest.mark.integration
def test_a_read_only_install_with_a_read_only_home_works(base):
    # Root ignores permissions, unless it gives up the right to.
    mortal = ("setpriv", "--bounding-set=-dac_override") if os.geteuid() == 0 else ()
    paths = [base.folder, *(path for path in base.folder.rglob("*") if not path.is_symlink())]
    nowhere = {"NUMBA_CACHE_DIR": "", "XDG_CACHE_HOME": str(base.folder / ".cache")}
    for path in paths:
        path.chmod(path.stat().st_mode & ~0o222)
    try:
        with pytest.raises(AssertionError, match="PermissionError"):
            base.run("python", "-c", f"open('{base.site}/card_envs/new', 'w')", under=mortal)
        assert base.evaluate("heuristic", under=mortal, **nowhere)["interval"][0] > 0.5
        assert not list(base.folder.glob("venv/**/*.nbi"))
    finally:
        for path in paths:
            path.chmod(path.stat().st_mode | stat.S_IWUSR)


@pytest.mark.integration
def test_the_extra_train_trains(sources, base):
    base.install(*PINS, f"{sources[1]['wheel']}[train]")
    base.borrow("torch")
    base.assert_trains()


def replace_install(environment, *source):
    environment.pip("uninstall", "--yes", "card-envs")
    shutil.rmtree(environment.site / "card_envs", ignore_errors=True)  # Python's caches remain
    environment.pip("install", "--no-deps", *source)


@pytest.mark.integration
@pytest.mark.parametrize("source", ["wheel", "sdist", "git", "no_links"])
def test_every_install_has_the_very_files_that_trained(source, sources, base):
    replace_install(base, "--no-compile", sources[1][source])
    package = base.site / "card_envs"
    files = {file.relative_to(package) for file in package.rglob("*") if file.is_file()}
    assert files == sources[0]
    assert Path("py.typed") in files
    for file in files:
        original = ROOT / file if file.parts[0] in LINKS else ROOT / "card_envs" / file
        assert (package / file).read_bytes() == original.read_bytes(), file
    assert not any((base.site / name).exists() for name in (*LINKS, "tests", "examples"))
    assert base.evaluate("ppo")["interval"][0] > 0.5


@pytest.mark.integration
def test_an_editable_install_needs_no_symlinks(sources, base):
    replace_install(base, "--editable", sources[1]["no_links"])
    assert base.evaluate("heuristic", games=200, NUMBA_DISABLE_JIT="1")["interval"][0] > 0.5
