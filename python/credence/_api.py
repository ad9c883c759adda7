"""Calls to the HTTP API, from any number of threads."""

import json
import os
import threading
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ._errors import BY_STATUS, InvalidRequest, Unavailable
from ._server import PrivateServer

# The server reads no more, and would close the connection while the rest is being sent.
MAX_BODY_BYTES = 2 << 20


class Api:
    def __init__(
        self, place: Path | str, token: str | None, session: str | None, timeout: float
    ) -> None:
        """`place` is the folder of a private server, or the URL of a shared one."""
        self._place, self._session, self._timeout = place, session, timeout
        self._lock = threading.Lock()
        self._idle: list[HTTPConnection] = []
        self._process_id = os.getpid()
        self._is_closed = False
        self.server = PrivateServer(place) if isinstance(place, Path) else None
        self._aim(str(place), token or "")

    def call(self, operation: str, **arguments: Any) -> Any:
        """Arguments that are None are left out."""
        given = {name: value for name, value in arguments.items() if value is not None}
        try:
            body = json.dumps(given, ensure_ascii=False, allow_nan=False).encode()
        except (TypeError, ValueError) as cause:
            hint = "use only text, numbers, booleans, None, lists and dicts"
            raise InvalidRequest("usage", f"that cannot be sent as JSON: {cause}", hint) from cause
        if len(body) > MAX_BODY_BYTES:
            raise InvalidRequest("too-large", f"that has {len(body)} bytes", "send less at a time")
        status, reply = self._send(operation, body)
        try:
            answer = json.loads(reply)
            if status == 200:
                return answer
            cause_and_step = [answer["error"][name] for name in ("code", "message", "hint")]
        except (ValueError, KeyError, TypeError):
            message = f"{self._url.geturl()} answered {status}, and not as Credence does"
            raise Unavailable("bad-reply", message, "check the URL, and any proxy") from None
        raise BY_STATUS.get(status, Unavailable)(*cause_and_step)

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._drop_idle()
            if self.server:
                self.server.stop()

    def _aim(self, url: str, token: str) -> None:
        url, token = (self.server.url, self.server.token) if self.server else (url, token.strip())
        try:
            self._url = urlsplit(url.strip())
        except ValueError:
            self._url = urlsplit("")
        if self._url.scheme not in ("http", "https") or not self._url.hostname:
            hint = "give the one that `credence serve` printed"
            raise InvalidRequest("usage", f"{url!r} is not an http or https URL", hint)
        named = {"Authorization": f"Bearer {token}", "Credence-Session": self._session or ""}
        if not all(value.isprintable() for value in named.values()):
            hint = "leave out line breaks and control characters"
            raise InvalidRequest("usage", "the token or session is not valid", hint)
        self._headers = {name: value.encode() for name, value in named.items() if value}
        self._headers["Content-Type"] = b"application/json"

    def _send(self, operation: str, body: bytes) -> tuple[int, bytes]:
        path = f"{self._url.path.rstrip('/')}/v1/{operation}"
        try:
            try:
                return self._exchange(path, body, is_retry=False)
            # A server closes idle connections. Repeating a write changes nothing more.
            except ConnectionError:
                return self._exchange(path, body, is_retry=True)
        except (OSError, HTTPException, ValueError) as cause:
            message = f"cannot reach {self._url.geturl()}: {cause}"
            hint = "check that `credence serve` runs there, and try again"
            raise Unavailable("unreachable", message, hint) from cause

    def _exchange(self, path: str, body: bytes, is_retry: bool) -> tuple[int, bytes]:
        connection, headers = self._take(is_retry)
        try:
            connection.request("POST", path, body, headers)
            response = connection.getresponse()
            reply = response.read()
        except BaseException:
            connection.close()
            raise
        with self._lock:
            self._idle.append(connection)
        return response.status, reply

    def _take(self, is_retry: bool) -> tuple[HTTPConnection, dict[str, bytes]]:
        if self._process_id != os.getpid():
            # A forked child shares its parent's sockets, and may have got the lock while it was held.
            self._lock, self._idle, self._process_id = threading.Lock(), [], os.getpid()
        with self._lock:
            if self._is_closed:
                raise Unavailable("closed", "this memory has been closed", "open another")
            if is_retry:
                self._drop_idle()
            if self.server and self.server.has_ended():
                self._drop_idle()
                self.server.stop()
                self.server = PrivateServer(Path(self._place))
                self._aim("", "")
            if self._idle:
                return self._idle.pop(), self._headers
            kind = HTTPSConnection if self._url.scheme == "https" else HTTPConnection
            return kind(self._url.netloc, timeout=self._timeout), self._headers

    def _drop_idle(self) -> None:
        while self._idle:
            self._idle.pop().close()
