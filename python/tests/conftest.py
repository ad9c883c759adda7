import json
import os
import subprocess

import pytest

from credence import Memory
from credence._server import _program


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Keeps every test from the user's own keys and model."""
    for name in [name for name in os.environ if name.startswith("XDG_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def memory():
    with Memory("data") as memory:
        yield memory


@pytest.fixture
def credence():
    """Runs the program on the ledger in `data`, as its reviewer."""

    def run(*arguments):
        command = [_program(), "-C", "data", "--json", *arguments]
        return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)

    return run
