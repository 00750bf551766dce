"""The two clients, and how to open them."""

from __future__ import annotations

import asyncio
import logging
import math
import os
import re
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar, overload

from ._api.adapted import ReviewOperations, TrustWithPolicy
from ._api.calls import CallOperations
from ._api.drafts import AsyncDrafts, Drafts
from ._api.generated import Operations
from ._api.section import Async, Blocking, Mode
from ._api.transfer import TransferOperations
from ._connection import Connection
from ._endpoint import Endpoint
from ._guard import Guard, GuardOptions
from ._local import LocalServer
from ._transport import Transport
from .errors import InputError

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

log = logging.getLogger("hardwon")

Tool = TypeVar("Tool", bound=Callable[..., Any])

#: A check or a record takes milliseconds. One that takes this long is waiting for something, and the agent should not.
CALL_TIMEOUT_S = 1.0


class _Memory(Operations[Mode], CallOperations[Mode], ReviewOperations[Mode], TransferOperations[Mode]):
    @cached_property
    def trust(self) -> TrustWithPolicy[Mode]:
        """The trust that each source has earned."""
        return TrustWithPolicy(self._connection, self._scope)

    def with_scope(self, scope: str) -> Self:
        """The same memory, seen from another scope. Closing either closes both."""
        return type(self)(self._connection, scope)

    @overload
    def guard(self, tool: Tool, /, **options: Unpack[GuardOptions]) -> Tool: ...
    @overload
    def guard(self, /, **options: Unpack[GuardOptions]) -> Callable[[Tool], Tool]: ...
    def guard(self, tool: Callable[..., Any] | None = None, /, **options: Unpack[GuardOptions]) -> Any:
        """Checks each call of a function, blocking or asynchronous, before it runs, and records it after.

        A held call does not run, and raises `HoldError`. Repeating it runs it. Hardwon's own errors are only logged.

        Args:
            tool: The function.
            **options: Any of those below.

        Keyword Args:
            name: The tool's name. By default the function's.
            session: The conversation, or a function that returns it. By default the memory's.
            scope: In place of the memory's, or a function that returns it. Given no name, the call runs unguarded.
            agent: The subagent that makes the calls.
            cwd: The folder that the calls run in.
            input: Given the function's arguments, returns the call's input. By default, the arguments by name.
            result: Reads a returned value as a `Result`, or returns `None` for the usual reading.
            shadow: Holds nothing and gives no notes, and only logs what would have been held.
            on_hold: Given the advice, answers a held call in the tool's place.
            on_note: Receives a note about a result, which itself is passed on untouched.
        """
        decorator = Guard(self, **options)
        return decorator if tool is None else decorator(tool)


class Memory(_Memory[Blocking]):
    """A blocking client, from `hardwon.open`. Threads may share it."""

    @cached_property
    def drafts(self) -> Drafts:
        """The scope's drafts, which are proposed answers."""
        return Drafts(self._connection, self._scope)

    def close(self) -> None:
        """Sends the outcomes that wait, and stops a server that `open` started. It also happens at exit."""
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncMemory(_Memory[Async]):
    """A client for asyncio, from `hardwon.open_async`. It has every method of `Memory`, as a coroutine."""

    @cached_property
    def drafts(self) -> AsyncDrafts:
        """The scope's drafts, which are proposed answers."""
        return AsyncDrafts(self._connection, self._scope)

    async def close(self) -> None:
        """Sends the outcomes that wait, and stops a server that was started. It also happens at exit."""
        await self._connection.transport.leave_loop()
        await asyncio.to_thread(self._connection.close)

    async def __aenter__(self) -> Self:
        await asyncio.to_thread(self._connection.transport.endpoint)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


def open(
    store: str | os.PathLike[str] | None = None,
    *,
    token: str | None = None,
    scope: str | None = None,
    timeout: float = CALL_TIMEOUT_S,
) -> Memory:
    """Opens a memory.

    Args:
        store: A server's URL; or a file, `:memory:` or a `postgres://` URL, for which a server is started. By default
            `HARDWON_STORE`, else the file that the command line and the hooks use.
        token: For a server's URL. By default `HARDWON_TOKEN`.
        scope: Where lessons hold. By default the repository around the current folder, as for the hooks. Outside
            one, a server's URL gives the token's first scope, else the server's.
        timeout: Seconds that `check` and `record` wait for the server before the call goes on without it.

    Raises:
        InputError: The URL, the token or the timeout is invalid.
        StoreError: A server had to be started, and did not start.
    """
    transport = _transport_to(store, token, timeout)
    transport.endpoint()
    return Memory(Connection(transport, timeout=timeout, is_async=False), scope)


def open_async(
    store: str | os.PathLike[str] | None = None,
    *,
    token: str | None = None,
    scope: str | None = None,
    timeout: float = CALL_TIMEOUT_S,
) -> AsyncMemory:
    """Like `open`, for asyncio. It returns at once: a server is started by `async with`, or else by the first use."""
    return AsyncMemory(Connection(_transport_to(store, token, timeout), timeout=timeout, is_async=True), scope)


def _transport_to(store: str | os.PathLike[str] | None, token: str | None, timeout: float) -> Transport:
    if not 0 < timeout < math.inf:
        raise InputError("The timeout must be a number of seconds above zero.")
    if store == "":
        raise InputError("The store is empty. Give None for the default one.")
    location = os.environ.get("HARDWON_STORE", "") if store is None else os.fspath(store)
    if re.match(r"https?://", location, re.IGNORECASE):
        endpoint = Endpoint(location, (token or os.environ.get("HARDWON_TOKEN", "")).strip())
        if not (endpoint.is_secure or endpoint.is_loopback):
            log.warning("%s is plain HTTP, so anyone on the way can read the token and the calls.", location)
        return Transport(endpoint)
    if token is not None:
        raise InputError("A token is for a server, so the store must be an http:// or https:// URL.")
    return Transport(LocalServer(location or None))
