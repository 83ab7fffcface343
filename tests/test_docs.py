"""Every example in the README and the manual runs, and every link leads somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from docs import generate_reference as reference

ROOT = Path(__file__).parent.parent
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]


def examples(page):
    return re.findall(r"(?ms)^```(python|sh)\n(.*?)^```", page.read_text())


def name(page):
    return str(page.relative_to(ROOT))


@pytest.mark.integration
@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=name)
def test_examples_run(page, tmp_path):
    """A page's examples run in order, in one namespace and one folder."""
    script = "\n".join(
        f"exec(compile({code!r}, {name(page)!r}, 'exec'))"
        if language == "python"
        else f"__import__('subprocess').run(['bash', '-euc', {code!r}], check=True)"
        for language, code in examples(page)
    )
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-3000:]


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_shows_the_public_interface_as_it_is():
    assert reference.PAGE.read_text() == reference.page(), "Run: python docs/generate_reference.py"
