"""The outcomes that wait for a server, kept on disk so that they outlive the process."""

from __future__ import annotations

import json
import os
import re
import sys
import tempfile
import threading
import time
import uuid
from contextlib import suppress
from pathlib import Path

from ._log import log
from ._redaction import digest
from ._request import Request, to_json
from .models import Recorded

#: An hour or so of a busy agent's calls.
MAX_OUTCOMES = 1000
MAX_BYTES = 16 << 20
#: An older outcome tells of a world that has changed.
MAX_AGE_S = 7 * 24 * 3600

#: The time in nanoseconds, the destination's hash and the size. A writer that is killed may leave a `.tmp` file.
_NAME = re.compile(r"(\d{20})_(\w+)_(\d+)_\w+\.(?:json|\w+\.tmp)")


def spool_folder() -> Path:
    """It lies in the data folder of the command line."""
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
