"""A temporary project and home folder, in which `credence` and a client run."""

import json
import os
import socket
import subprocess
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("CREDENCE_PROGRAM", REPOSITORY / "target/debug/credence"))
CLIENTS_FOLDER = Path(os.environ.get("CREDENCE_CLIENTS", REPOSITORY / "target/clients"))


class Project:
    """A git repository with a ledger. Nothing of the real user's environment reaches it."""

    def __init__(self, folder: Path) -> None:
        interfaces = [name for _, name in socket.if_nameindex()]
        assert interfaces == ["lo"], "start this with tests/conformance/run, which has no network"
        self.root, self.home, temporary = folder / "project", folder / "home", folder / "tmp"
        for made in self.root, self.home, temporary:
            made.mkdir()
        path = [PROGRAM.parent, CLIENTS_FOLDER / "node_modules/.bin", os.environ["PATH"]]
        self.environment = {
            "PATH": os.pathsep.join(map(str, path)),
            "HOME": str(self.home),
            "TMPDIR": str(temporary),
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
            "GIT_CONFIG_NOSYSTEM": "1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
        }
        self.run("git", "init", "--quiet", "--initial-branch=main").check_returncode()
        self.credence("init", "--name", "owner")

    def run(self, *command: str, folder: str = ".") -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command,
            cwd=self.root / folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )

    def credence(self, *arguments: str, exits: int = 0) -> Any:
        """Runs a command as the project's owner, and gives its JSON."""
        run = self.run(str(PROGRAM), "--json", *arguments)
        assert run.returncode == exits, f"{arguments}: {run.stdout}{run.stderr}"
        return json.loads(run.stdout)

    def write(self, path: str, content: str | dict[str, Any]) -> Path:
        """Writes a file, as JSON if need be. `~/` is the home folder, and a script can be run."""
        file = self.home / path[2:] if path.startswith("~/") else self.root / path
        text = content if isinstance(content, str) else json.dumps(content, indent=2)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        if text.startswith("#!"):
            file.chmod(0o755)
        return file

    def approve(self) -> None:
        self.credence("baseline", "approve", "--confirm-reviewed")

    def believe(self, statement: str) -> str:
        """Has the agent remember `statement` and the owner promote it. Gives the belief's id."""
        noted = self.credence("remember", statement, "--evidence", "model_inference:chat")
        self.credence("promote", noted["belief_id"], "--reason", "checked")
        return str(noted["belief_id"])
