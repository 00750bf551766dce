"""Keeps a server that is down or slow from delaying an agent. Outcomes wait on disk until they can be sent."""

from __future__ import annotations

import json
import logging
import os
import re
import sys
import tempfile
import threading
import time
import uuid
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ._redaction import digest
from ._request import Plan, Request, ServerFaultError, to_json
from .errors import HardwonError, StoreError
from .models import Recorded

log = logging.getLogger("hardwon")

#: After a failure the server is left alone for this long, so that a slow one delays one call and not each.
PAUSE_S = 5.0
#: Any healthy server answers this.
_PROBE = Request("GET", "/v1/me", dict)

#: An hour or so of a busy agent's calls.
MAX_OUTCOMES = 1000
MAX_BYTES = 16 << 20
#: An older outcome is likely to be out of date.
MAX_AGE_S = 7 * 24 * 3600

#: The time in nanoseconds, the destination's hash and the size. A writer that is killed may leave a `.tmp` file.
_NAME = re.compile(r"(\d{20})_(\w+)_(\d+)_\w+\.(?:json|\w+\.tmp)")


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
                if time.monotonic() >= deadline or not (yield from self._send_waiting(name)):
                    return len(self.backlog.names())
                tried.add(name)
        return 0

    def _send_waiting(self, name: str) -> Plan[bool]:
        """Sends an outcome that waits. True if it was sent or refused, and so waits no longer."""
        try:
            if (request := self.backlog.read(name)) and (yield from self._attempt(request, has_waited=True)) is None:
                return False
        except HardwonError as error:
            log.warning("The server refused an outcome that had waited: %s", error)
        self.backlog.remove(name)
        return True

    def _catch_up(self) -> Plan[None]:
        """Only one caller at a time sends the backlog. A `flush` may overlap it, since both start from the oldest."""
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
            # One outcome that always fails must not block all the others for ever. If every request fails,
            # as behind a proxy that has shut us out, the outcome is not to blame.
            if has_waited and isinstance(error, ServerFaultError) and (yield from self._attempt(_PROBE)) is not None:
                raise
            if self._paused_until is None:
                log.warning("Calls run unguarded, and their outcomes wait to be sent. %s", error)
            # Looking up a name cannot be cut short. After a wait that overran, the pause is longer.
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


def spool_folder() -> Path:
    """The spool's folder, inside the data folder of the command line."""
    if not (data := os.environ.get("XDG_DATA_HOME")):
        usual = {"win32": os.environ.get("LOCALAPPDATA", "~/AppData/Local"), "darwin": "~/Library/Application Support"}
        data = os.path.expanduser(usual.get(sys.platform, "~/.local/share"))
    return Path(data, "hardwon", "python-spool").absolute()


class Backlog:
    """One file for each outcome, written whole and then only removed.

    Processes with the same destination share the files without a lock, since the server counts an outcome once.
    """

    def __init__(self, destination: str | None) -> None:
        """With no destination, as for a store that ends with this process, outcomes wait in memory."""
        self._folder = spool_folder() if destination else None
        self._tag = digest(destination or "")
        self._lock = threading.Lock()
        self._stamp = 0
        #: By name, those that could not be written.
        self.in_memory: dict[str, bytes] = {}

    def add(self, request: Request) -> int:
        """Keeps an outcome, and returns how many of the oldest were dropped to make room."""
        content = to_json(request.query) + b"\n" + (request.body if isinstance(request.body, bytes) else b"")
        with self._lock:
            self._stamp = max(self._stamp + 1, time.time_ns())
            name = f"{self._stamp:020}_{self._tag}_{len(content)}_{uuid.uuid4().hex}.json"
            if not self._write(name, content):
                self.in_memory[name] = content
        entries = self._entries()
        size, dropped = sum(int(entry[3]) for entry in entries), 0
        # Without a later success, an old failure would teach something stale.
        while len(entries) - dropped > MAX_OUTCOMES or size > MAX_BYTES:
            self.remove(entries[dropped][0])
            size -= int(entries[dropped][3])
            dropped += 1
        return dropped

    def names(self) -> list[str]:
        """The outcomes for this destination, oldest first."""
        return [entry[0] for entry in self._entries() if entry[0].endswith(".json")]

    def read(self, name: str) -> Request | None:
        """Nothing if another process has sent it, or it is damaged."""
        try:
            content = self.in_memory.get(name) or (self._folder and (self._folder / name).read_bytes()) or b""
            query, body = content.split(b"\n")
            return Request("POST", "/v1/record", Recorded, query=dict(json.loads(query)), body=body)
        except FileNotFoundError:
            return None
        except (OSError, ValueError, TypeError) as error:
            log.warning("An outcome that had waited cannot be read, and is dropped: %s", error)
            return None

    def remove(self, name: str) -> None:
        """It may be gone already."""
        if self.in_memory.pop(name, None) is None and self._folder:
            with suppress(OSError):
                (self._folder / name).unlink()

    def _entries(self) -> list[re.Match[str]]:
        """What has grown too old is dropped on the way, even if it is for a destination that is no longer used."""
        names = list(self.in_memory)
        with suppress(OSError):
            names += os.listdir(self._folder) if self._folder else []
        entries = []
        for entry in filter(None, map(_NAME.fullmatch, sorted(names))):
            if time.time() - int(entry[1]) / 1e9 > MAX_AGE_S:
                log.warning("An outcome has waited too long to be sent, and is dropped.")
                self.remove(entry[0])
            elif entry[2] == self._tag:
                entries.append(entry)
        return entries

    def _write(self, name: str, content: bytes) -> bool:
        if not self._folder:
            return False
        try:
            for folder in (self._folder.parent, self._folder):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            descriptor, partial = tempfile.mkstemp(dir=self._folder, prefix=name.removesuffix("json"), suffix=".tmp")
            with open(descriptor, "wb") as file:
                file.write(content)
            os.replace(partial, self._folder / name)
        except OSError as error:
            if not self.in_memory:
                log.warning("Outcomes wait in memory, since the spool cannot be written: %s", error)
            return False
        return True
