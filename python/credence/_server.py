"""The private server of one `Memory(path)`."""

import json
import logging
import os
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from ._errors import InvalidRequest, Unavailable

log = logging.getLogger("credence")

STOP_SECONDS = 15
# These choose another project's ledger or key.
OTHER_LEDGERS_VARIABLES = ("CREDENCE_KEY", "CREDENCE_LEDGER_ID", "CREDENCE_REPO")


class PrivateServer:
    """It stops when its standard input closes, which happens however this process ends."""

    def __init__(self, folder: Path) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as cause:
            hint = "give a folder that is yours to write"
            raise InvalidRequest("bad-path", f"cannot make {folder}: {cause}", hint) from cause
        self._starter = os.getpid()
        self._process = _start(folder)
        assert self._process.stdout
        with self._process.stdout as output:
            line = output.readline()
            # An error takes several lines, and ends the process.
            printed = json.loads(line if b'"url"' in line else line + output.read() or "{}")
        if "url" not in printed:
            self.stop()
            hint = "see what it wrote to standard error"
            unknown = {"code": "no-server", "message": "the server did not start", "hint": hint}
            raise Unavailable(**printed.get("error", unknown))
        self.url: str = printed["url"]
        self.token: str = printed["token"]
        key = printed["reviewer_key"]
        self.reviewer_key = Path(key) if key else None
        if printed["is_new"]:
            log.warning(
                "Credence started a ledger in %s. Its reviewer's key is %s, and has no passphrase. "
                "To review memories: credence -C %s review",
                *(folder, key, folder),
            )

    def has_ended(self) -> bool:
        return os.getpid() != self._starter or self._process.poll() is not None

    def stop(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()
        if self.has_ended():
            return
        # A forked child may still hold the pipe open. On Windows this would not be a clean stop.
        if sys.platform != "win32":
            self._process.terminate()
        try:
            self._process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()


def _start(folder: Path) -> "subprocess.Popen[bytes]":
    environment = {k: v for k, v in os.environ.items() if k not in OTHER_LEDGERS_VARIABLES}
    try:
        return subprocess.Popen(
            [_program(), "--json", "serve", "--private"],
            cwd=folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Ctrl-C is for this program, which may go on after it.
            start_new_session=True,
        )
    except OSError as cause:
        hint = "install `credence-ledger` again, or set CREDENCE_PROGRAM to the program's path"
        raise Unavailable("no-program", f"cannot run `credence`: {cause}", hint) from cause


def _program() -> str:
    """The one that came in this package's wheel, whether or not it is on the PATH."""
    if chosen := os.environ.get("CREDENCE_PROGRAM"):
        return os.path.abspath(chosen)
    try:
        files = metadata.files("credence-ledger") or []
    except metadata.PackageNotFoundError:
        files = []
    own = [Path(file.locate()) for file in files if file.name in ("credence", "credence.exe")]
    # `pip install --target` moves scripts without saying so.
    own += Path(__file__).parent.parent.glob("bin/credence*")
    return next((str(path) for path in own if path.is_file()), "credence")
