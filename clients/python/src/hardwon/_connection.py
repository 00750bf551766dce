"""The state of an open memory, which all of its scopes share."""

from __future__ import annotations

import asyncio
import atexit
import logging
import os
import uuid
from typing import Any

from ._repository import current_scope
from ._request import Plan, T
from ._spool import Spool
from ._transport import Transport

log = logging.getLogger("hardwon")

#: A script that is ending waits this long, at most, for its outcomes to be sent.
_CLOSING_S = 10.0

_open: set[Connection] = set()


class Connection:
    """Carries out plans against one server."""

    def __init__(self, transport: Transport, *, timeout: float, is_async: bool) -> None:
        self.transport = transport
        self.is_async = is_async
        self.timeout = timeout
        #: The scope of a view that names none. A server that this script starts finds it by itself.
        self.home = None if transport.is_local else current_scope()
        self.spool = Spool(timeout, transport.destination)
        self.session = str(uuid.uuid4())
        _open.add(self)

    def run(self, plan: Plan[T]) -> T:
        """Carries out a plan, blocking."""
        try:
            request = next(plan)
            while True:
                try:
                    answer = self.transport.send(request)
                except BaseException as error:
                    request = plan.throw(error)
                else:
                    request = plan.send(answer)
        except StopIteration as finished:
            value: T = finished.value
            return value

    async def arun(self, plan: Plan[T]) -> T:
        """Carries out a plan without blocking. A blocking memory uses a thread, as it cannot close a loop's sockets."""
        transport = self.transport
        try:
            request = next(plan)
            while True:
                try:
                    sending = transport.asend(request) if self.is_async else asyncio.to_thread(transport.send, request)
                    answer: Any = await sending
                except BaseException as error:
                    request = plan.throw(error)
                else:
                    request = plan.send(answer)
        except StopIteration as finished:
            value: T = finished.value
            return value

    def close(self) -> None:
        """Sends what waits, and closes the connections. Safe to call twice."""
        try:
            _open.remove(self)
        except KeyError:
            return
        try:
            waiting = self.run(self.spool.flush(_CLOSING_S))
            if lost := len(self.spool.backlog.in_memory):
                log.warning("Closing with %d outcomes that could not be sent or written. They are lost.", lost)
            elif waiting:
                log.warning("Closing with %d outcomes that could not be sent. They wait on disk.", waiting)
        finally:
            self.transport.close()

    def after_fork(self) -> None:
        """A child is a conversation of its own, with connections and locks of its own."""
        self.transport.after_fork()
        self.spool = Spool(self.timeout, self.transport.destination)
        self.session = str(uuid.uuid4())


@atexit.register
def _close_all() -> None:
    for connection in list(_open):
        connection.close()


def _after_fork() -> None:
    for connection in _open:
        connection.after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
