"""Subscribing to a scope's drafts, which are proposed answers."""

from __future__ import annotations

import json
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

from .._request import Request
from .._wire import decode
from ..models import Draft
from .generated import DraftsOperations
from .section import Async, Blocking


class Drafts(DraftsOperations[Blocking]):
    """Drafts from reflexes and planners alike. None is stored."""

    @contextmanager
    def subscribe(self) -> Iterator[Iterator[Draft]]:
        """Give the drafts that are published from the start of the `with` block until the server stops."""
        with self._connection.transport.stream(_subscription(self._query())) as chunks:
            events = _Events()
            yield (draft for chunk in chunks for draft in events.feed(chunk))


class AsyncDrafts(DraftsOperations[Async]):
    """Drafts from reflexes and planners alike. None is stored."""

    @asynccontextmanager
    async def subscribe(self) -> AsyncIterator[AsyncIterator[Draft]]:
        """Give the drafts that are published from the start of the `async with` block until the server stops."""
        async with self._connection.transport.astream(_subscription(self._query())) as chunks:
            events = _Events()
            yield (draft async for chunk in chunks for draft in events.feed(chunk))


def _subscription(query: dict[str, object]) -> Request:
    # The server's heartbeats come well within the usual timeout.
    return Request("GET", "/v1/drafts", query=query)


class _Events:
    """Reads server-sent events as bytes, since Python would also break a line of text at U+2028."""

    def __init__(self) -> None:
        self._rest = b""

    def feed(self, chunk: bytes) -> Iterator[Draft]:
        *events, self._rest = (self._rest + chunk).split(b"\n\n")
        for event in events:
            name, _, data = event.partition(b"\n")
            if name == b"event: draft":
                yield decode(Draft, json.loads(data.removeprefix(b"data:")))
