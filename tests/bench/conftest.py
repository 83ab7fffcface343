import pytest

from card_envs.training.cli import main


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs `card-envs` in an empty folder, and returns its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        status = main(line.split())
        out, err = capsys.readouterr()
        return status, out, [each for each in err.splitlines() if not each.startswith("Compiling")]

    return run
