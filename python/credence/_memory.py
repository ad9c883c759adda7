"""The client. It holds no rules: the server decides what is stored and what is served."""

from __future__ import annotations

import builtins
import logging
import os
import weakref
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, overload

from ._api import Api
from ._errors import InvalidRequest, NotFound
from ._owners import Id, split_scope
from ._results import Event, Hit, Version, Written, read

log = logging.getLogger("credence")

Fields = Mapping[str, Any] | None
Messages = Sequence[Mapping[str, Any]]

MAX_PAGE = 1_000
# `add` puts these into the metadata, so an update that does not name them keeps them.
SET_BY_ADD = ("agent_id", "run_id", "role")


class Memory:
    """A ledger of memories, in a folder or on a shared server. It is safe to use from threads.

    `Memory(path)` starts a ledger there if there is none, and a private server for it.
    `Memory(url=..., token=...)` uses one that `credence serve` runs.
    `session` names the conversation, by which `credence trace` follows what it was served.

    A call sees one user's memories and what is global. With no user, it sees only what is global.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        url: str | None = None,
        token: str | None = None,
        session: str | None = None,
        timeout: float = 60,
    ) -> None:
        place: Path | str
        is_folder = isinstance(path, str | os.PathLike) and "://" not in str(path)
        if path is not None and is_folder and url is None and token is None:
            place = Path(path).expanduser().absolute()
        elif path is None and url and token:
            place = url
        else:
            hint = 'write Memory("./data"), or Memory(url=..., token=...)'
            raise InvalidRequest("usage", "give a folder, or else a URL and a token", hint)
        self._api = Api(place, token, session, timeout)
        self._close = weakref.finalize(self, self._api.close)
        self._told: set[str] = set()

    @property
    def reviewer_key(self) -> Path | None:
        """The file of the key that reviews a folder's ledger. None for a shared server."""
        return self._api.server.reviewer_key if self._api.server else None

    @overload
    def add(
        self,
        messages: str,
        user_id: Id = None,
        *,
        agent_id: Id = None,
        run_id: Id = None,
        metadata: Fields = None,
        expires: str | None = None,
        infer: bool = False,
    ) -> Written: ...

    @overload
    def add(
        self,
        messages: Messages,
        user_id: Id = None,
        *,
        agent_id: Id = None,
        run_id: Id = None,
        metadata: Fields = None,
        expires: str | None = None,
        infer: bool = False,
    ) -> builtins.list[Written]: ...

    def add(
        self,
        messages: str | Messages,
        user_id: Id = None,
        *,
        agent_id: Id = None,
        run_id: Id = None,
        metadata: Fields = None,
        expires: str | None = None,
        infer: bool = False,
    ) -> Written | builtins.list[Written]:
        """Stores a text, or each chat message but the system's. With no user, it is global.

        If one message is refused, those before it stay stored, and adding them again changes nothing.

        `expires` is a duration such as `30d`, or a date.
        """
        if infer:
            hint = "have your own model pick the facts, and add each one"
            raise InvalidRequest("usage", "Credence stores text as it is, and infers nothing", hint)
        scope, rest = split_scope(metadata, user_id=user_id, agent_id=agent_id, run_id=run_id)
        if isinstance(messages, str):
            return self._write("add", text=messages, scope=scope, metadata=rest, expires=expires)
        return [
            self._write("add", text=text, scope=scope, metadata=rest | role, expires=expires)
            for text, role in _texts_of(messages)
        ]

    def search(
        self,
        query: str,
        user_id: Id = None,
        *,
        agent_id: Id = None,
        run_id: Id = None,
        top_k: int = 10,
        limit: int | None = None,
        filters: Fields = None,
        threshold: float | None = None,
        reviewed_only: bool = False,
    ) -> builtins.list[Hit]:
        """The best matches, those that a person has reviewed first. `limit` is `top_k`'s old name."""
        scope, rest = split_scope(filters, user_id=user_id, agent_id=agent_id, run_id=run_id)
        hits = self._search(query, scope, rest, top_k if limit is None else limit, reviewed_only)
        return [hit for hit in hits if threshold is None or (hit.score or 0) >= threshold]

    def get(self, memory_id: str, user_id: Id = None) -> Hit | None:
        """None if there is no such memory, the gate withholds it, or it is another user's."""
        return self._get(memory_id, split_scope(None, user_id=user_id)[0])

    def list(
        self,
        user_id: Id = None,
        *,
        agent_id: Id = None,
        run_id: Id = None,
        top_k: int | None = None,
        limit: int | None = None,
        filters: Fields = None,
        reviewed_only: bool = False,
    ) -> builtins.list[Hit]:
        """All that is served, or the first `top_k`, with the least recently updated first."""
        scope, rest = split_scope(filters, user_id=user_id, agent_id=agent_id, run_id=run_id)
        most = top_k if limit is None else limit
        if most is not None and not (isinstance(most, int) and most >= 0):
            raise InvalidRequest("usage", f"{most!r} is not a count", "give a whole number")
        page = MAX_PAGE if most is None else min(most, MAX_PAGE)
        return [*islice(self._list(scope, rest, reviewed_only, page), most)]

    get_all = list

    def update(
        self,
        memory_id: str,
        data: str | None = None,
        metadata: Fields = None,
        *,
        text: str | None = None,
        user_id: Id = None,
    ) -> Written:
        """Replaces its text, its metadata, or both. `text` is another name for `data`.

        If a person has reviewed it, the change goes to a reviewer: see `Written.awaits_review`.
        """
        scope, _ = split_scope(None, user_id=user_id)
        text = data if text is None else text
        if isinstance(metadata, Mapping) and (old := self._get(memory_id, scope)):
            kept = {name: old.metadata[name] for name in SET_BY_ADD if name in old.metadata}
            metadata = {**kept, **metadata}
        return self._write("update", id=memory_id, scope=scope, text=text, metadata=metadata)

    def delete(self, memory_id: str, user_id: Id = None) -> Written:
        """Hides it. If a person has reviewed it, the request goes to a reviewer.

        Its text stays in the log until an owner runs `credence erase`.
        """
        return self._write("delete", id=memory_id, scope=split_scope(None, user_id=user_id)[0])

    def history(self, memory_id: str, user_id: Id = None) -> builtins.list[Version]:
        """Its versions, oldest first. One that the gate withholds comes without its text."""
        scope, _ = split_scope(None, user_id=user_id)
        return [
            read(Version, it | {"events": [read(Event, event) for event in it["events"]]})
            for it in self._pages("history", "versions", id=memory_id, scope=scope)
        ]

    def close(self) -> None:
        """Stops the private server. All that was acknowledged is on disk already."""
        self._close()

    def __enter__(self) -> Memory:  # noqa: PYI034, since `Self` needs Python 3.11.
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _write(self, operation: str, **arguments: Any) -> Written:
        written = read(Written, self._api.call(operation, **arguments))
        if written.outcome in ("awaits_review", "quarantined", "rejected"):
            outcome = written.outcome.replace("_", " ")
            self._tell_once(f"A write did not take effect ({outcome}): see `credence review`.")
        return written

    def _search(
        self, query: str, scope: str | None, filters: Fields, limit: int, reviewed_only: bool
    ) -> builtins.list[Hit]:
        asked = {"filters": filters, "limit": limit, "reviewed_only": reviewed_only}
        answer = self._api.call("search", query=query, scope=scope, **asked)
        for notice in [answer.get("ranking_notice"), *answer["caveats"]]:
            self._tell_once(notice)
        return [read(Hit, hit) for hit in answer["memories"]]

    def _get(self, memory_id: str, scope: str | None) -> Hit | None:
        try:
            return read(Hit, self._api.call("get", id=memory_id, scope=scope))
        except NotFound as error:
            if error.code != "unknown-id":
                raise
            return None

    def _list(
        self, scope: str | None, filters: Fields, reviewed_only: bool, page: int = MAX_PAGE
    ) -> Iterator[Hit]:
        asked = {"scope": scope, "filters": filters, "reviewed_only": reviewed_only, "limit": page}
        return (read(Hit, hit) for hit in self._pages("list", "memories", **asked))

    def _pages(self, operation: str, field: str, **arguments: Any) -> Iterator[Any]:
        after = None
        while True:
            answer = self._api.call(operation, after=after, **arguments)
            yield from answer[field]
            if (after := answer["next"]) is None:
                return

    def _tell_once(self, notice: str | None) -> None:
        if notice and notice not in self._told:
            self._told.add(notice)
            log.warning("Credence: %s", notice)


def _texts_of(messages: Messages) -> list[tuple[str, dict[str, Any]]]:
    """Each text with its role."""
    listed: Any = [messages] if isinstance(messages, Mapping) else messages
    if not isinstance(listed, Sequence) or not all(
        isinstance(it, Mapping) and isinstance(it.get("content"), str | None) for it in listed
    ):
        hint = 'give a text, or a list like [{"role": "user", "content": "..."}]'
        raise InvalidRequest("usage", "that is neither a text nor chat messages", hint)
    return [
        (it["content"], {"role": it.get("role", "user")})
        for it in listed
        if it.get("role") != "system" and (it.get("content") or "").strip()
    ]
