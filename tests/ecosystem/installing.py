"""Building the project and installing it, away from the checkout."""

import json
import shutil
import sys
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from tests.ecosystem.running import ROOT, run

GAME = "jack_change_it"  # just one, since each install compiles it afresh
UV = sys.executable, "-m", "uv", "--quiet"
PINS = "--constraint", ROOT / "constraints.txt"


def project_files():
    """What a clone holds, and any new file that is not ignored."""
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    return [Path(name) for name in listed.split("\0") if name and (ROOT / name).exists()]


def clone(folder):
    for file in project_files():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / file, folder / file, follow_symlinks=False)
    return folder


class Environment:
    """A new virtual environment. Commands run in its own folder, which is their home too."""

    def __init__(self, folder, python=sys.executable):
        self.folder, self.python = folder, folder / "venv" / "bin" / "python"
        run(*UV, "venv", "--python", python, folder / "venv", cwd=folder)
        (self.site,) = folder.glob("venv/lib/*/site-packages")

    def install(self, *arguments):
        """Install with everything that is required, but for PyTorch: see `borrow`."""
        excluded = self.folder / "excluded.txt"
        excluded.write_text("torch")
        options = "--python", self.python, "--excludes", excluded
        run(*UV, "pip", "install", *options, *arguments, cwd=self.folder)

    def pip(self, *arguments):
        run(sys.executable, "-m", "pip", "--python", self.python, *arguments, cwd=self.folder)

    def borrow(self, name):
        """Link in a package of the running environment with all that it needs, as far as missing.

        PyTorch is too large to install again, and an index may offer only its CUDA build.
        """
        if any(metadata.distributions(name=name, path=[str(self.site)])):
            return
        found = metadata.distribution(name)
        for top in {file.parts[0] for file in found.files} - {"..", "__pycache__"}:
            if not (self.site / top).exists():
                (self.site / top).symlink_to(found.locate_file(top))
        for needed in map(Requirement, found.requires or ()):
            if not needed.marker or needed.marker.evaluate({"extra": ""}):
                self.borrow(needed.name)

    def run(self, program, *arguments, under=(), **variables):
        places = {"HOME": str(self.folder), "NUMBA_CACHE_DIR": str(self.folder / "numba")}
        command = *under, self.python.with_name(program), *arguments
        return run(*command, cwd=self.folder, **places | variables)

    def tour(self, *parts):
        """Try these parts of the package: see tour.py."""
        self.run("python", "-I", ROOT / "tests" / "ecosystem" / "tour.py", GAME, *parts)

    def evaluate(self, agent, games=2000, **how):
        match = "--players", 2, "--agent", agent, "--opponent", "random", "--games", games
        return json.loads(self.run("card-envs", "evaluate", GAME, *match, "--json", **how))

    def assert_trains(self):
        """The main job: a short run of training, and an evaluation of its result."""
        short = "--steps", 30_000, "--tables", 64, "--imitation", 1, "--evaluations", 1
        brief = "--judge", "random", "--evaluation-games", 100, "--test-games", 100
        out = self.folder / "run"
        shutil.rmtree(out, ignore_errors=True)
        self.run("card-envs", "train", GAME, "--players", 2, *short, *brief, "--out", out)
        result = self.evaluate(out)
        assert result["games"] == 2000
        assert result["interval"][0] > 0.52
