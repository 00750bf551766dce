"""Keeps a server that is down or slow out of an agent's way."""

from __future__ import annotations

import threading
import time
from dataclasses import replace
from typing import Any

from ._backlog import Backlog
from ._log import log
from ._request import FaultError, Plan, Request
from .errors import HardwonError, StoreError

#: After a failure the server is left alone for this long, so that a slow one delays one call and not each.
PAUSE_S = 5.0
#: Any server that is well answers this.
_PROBE = Request("GET", "/v1/me", dict)


class Spool:
    """Sends checks and outcomes. Outcomes that cannot be sent wait, and go first once the server answers again."""

    def __init__(self, timeout: float, destination: str | None) -> None:
        self._timeout = timeout
        self.backlog = Backlog(destination)
        # Never held across a request, so a coroutine may take it.
        self._lock = threading.Lock()
        self._is_draining = False
        self._paused_until: float | None = None
        self._has_overflowed = False

    def ask(self, request: Request) -> Plan[Any]:
        """The answer to a request, or `None` if the server is away."""
        yield from self._catch_up()
        return None if self._is_paused() else (yield from self._attempt(request))

    def deliver(self, request: Request) -> Plan[Any]:
        """The answer to an outcome, or `None` if it has to wait. It carries an id, so a second copy counts once."""
        answer = None
        try:
            yield from self._catch_up()
            if not self._is_paused() and not self.backlog.names():
                answer = yield from self._attempt(request)
        except HardwonError:
            raise
        except BaseException:
            # The caller was cancelled, but its call did end.
            self._keep(request)
            raise
        if answer is None:
            self._keep(request)
        return answer

    def flush(self, seconds: float) -> Plan[int]:
        """Sends what waits, oldest first, for about `seconds` at most. Returns how many still wait."""
        deadline = time.monotonic() + seconds
        tried: set[str] = set()
        while names := [name for name in self.backlog.names() if name not in tried]:
            for name in names:
                if time.monotonic() >= deadline or not (yield from self._settle(name)):
                    return len(self.backlog.names())
                tried.add(name)
        return 0

    def _settle(self, name: str) -> Plan[bool]:
        """Sends an outcome that waits. Tells whether it is done with, as sent or as refused."""
        try:
            if (request := self.backlog.read(name)) and (yield from self._attempt(request, has_waited=True)) is None:
                return False
        except HardwonError as error:
            log.warning("The server refused an outcome that had waited: %s", error)
        self.backlog.remove(name)
        return True

    def _catch_up(self) -> Plan[None]:
        """One caller at a time pays for the backlog. A `flush` may overlap it, since both start from the oldest."""
        with self._lock:
            if self._is_draining or self._is_paused() or not self.backlog.names():
                return
            self._is_draining = True
        try:
            yield from self.flush(self._timeout)
        finally:
            self._is_draining = False

    def _attempt(self, request: Request, *, has_waited: bool = False) -> Plan[Any]:
        started = time.monotonic()
        try:
            answer = yield replace(request, timeout=self._timeout)
        except StoreError as error:
            # One outcome that always fails must not stand before all the others for good. If every request fails,
            # as behind a proxy that has shut us out, the outcome is not to blame.
            if has_waited and isinstance(error, FaultError) and (yield from self._attempt(_PROBE)) is not None:
                raise
            if self._paused_until is None:
                log.warning("Calls run unguarded, and their outcomes wait to be sent. %s", error)
            # Looking up a name cannot be cut short. A wait that overran earns a longer pause.
            now = time.monotonic()
            self._paused_until = now + PAUSE_S * max(1, (now - started) // self._timeout)
            return None
        if self._paused_until is not None:
            log.info("The server answers again.")
            self._paused_until, self._has_overflowed = None, False
        return answer

    def _is_paused(self) -> bool:
        return time.monotonic() < (self._paused_until or 0)

    def _keep(self, request: Request) -> None:
        if self.backlog.add(request) and not self._has_overflowed:
            self._has_overflowed = True
            log.warning("Too many outcomes wait to be sent, so the oldest are being dropped.")
