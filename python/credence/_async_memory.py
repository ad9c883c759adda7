"""`Memory` for asyncio."""

from __future__ import annotations

import asyncio
import builtins
import os
import threading
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any, Concatenate, ParamSpec, TypeVar, overload

from ._errors import Unavailable
from ._memory import Memory, Messages
from ._owners import Id
from ._results import Written

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")


def _in_thread(
    method: Callable[Concatenate[Memory, Arguments], Answer],
) -> Callable[Concatenate[AsyncMemory, Arguments], Coroutine[Any, Any, Answer]]:
    async def twin(self: AsyncMemory, /, *args: Arguments.args, **kw: Arguments.kwargs) -> Answer:
        return await asyncio.to_thread(lambda: method(self.blocking(), *args, **kw))

    twin.__doc__, twin.__name__ = method.__doc__, method.__name__
    return twin


class AsyncMemory:
    """The same arguments and calls as `Memory`. Its server starts on entry, or at the first call."""

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        url: str | None = None,
        token: str | None = None,
        session: str | None = None,
        timeout: float = 60,
    ) -> None:
        self._open = partial(Memory, path, url=url, token=token, session=session, timeout=timeout)
        self._lock = threading.Lock()
        self._memory: Memory | None = None
        self._is_closed = False

    def blocking(self) -> Memory:
        """The `Memory` that does the work."""
        with self._lock:
            if self._is_closed:
                raise Unavailable("closed", "this memory has been closed", "open another")
            self._memory = self._memory or self._open()
            return self._memory

    @overload
    async def add(self, messages: str, user_id: Id = None, **options: Any) -> Written: ...

    @overload
    async def add(
        self, messages: Messages, user_id: Id = None, **options: Any
    ) -> builtins.list[Written]: ...

    async def add(
        self, messages: str | Messages, user_id: Id = None, **options: Any
    ) -> Written | builtins.list[Written]:
        """See `Memory.add`."""
        return await asyncio.to_thread(lambda: self.blocking().add(messages, user_id, **options))

    search = _in_thread(Memory.search)
    get = _in_thread(Memory.get)
    list = get_all = _in_thread(Memory.list)
    update = _in_thread(Memory.update)
    delete = _in_thread(Memory.delete)
    history = _in_thread(Memory.history)

    async def close(self) -> None:
        await asyncio.to_thread(self._close)

    async def __aenter__(self) -> AsyncMemory:  # noqa: PYI034, since `Self` needs Python 3.11.
        await asyncio.to_thread(self.blocking)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def _close(self) -> None:
        with self._lock:
            self._is_closed = True
            if self._memory:
                self._memory.close()
