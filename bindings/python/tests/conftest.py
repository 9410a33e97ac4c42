"""An empty home, a folder with two skills, and the installed program."""

import json
import os
import subprocess
import sysconfig
from pathlib import Path

import pytest

from skillbook import Skillbook


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith("XDG_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def skills(home):
    for name, description, body in [
        ("rollback", "Use to roll back a broken deploy", "Redeploy the last good image."),
        ("minutes", "Use to write the minutes of a meeting", "List decisions first."),
    ]:
        folder = home / "library" / name
        folder.mkdir(parents=True)
        (folder / "SKILL.md").write_text(f"---\ndescription: {description}\n---\n{body}\n")
    return home / "library"


@pytest.fixture
def book(skills, home):
    with Skillbook([skills], state=home / "state") as book:
        yield book


@pytest.fixture
def program(skills, home):
    """Runs `skillbook` on the same skills and state as `book`, and gives its JSON."""

    def run(*arguments):
        path = Path(sysconfig.get_path("scripts")) / "skillbook"
        options = ["--skills", skills, "--state", home / "state", "--json"]
        done = subprocess.run([path, *arguments, *options], capture_output=True, check=True)
        return json.loads(done.stdout)

    return run


@pytest.fixture
def turns(program):
    """Counts the turns that were recorded."""
    return lambda: len(program("log")["turns"])
