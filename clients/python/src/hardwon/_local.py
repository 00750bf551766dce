"""A server of the script's own."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import threading
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import IO

from ._endpoint import Endpoint
from ._log import log
from ._program import find_program
from .errors import StoreError

#: Long enough to migrate a large store on a busy machine.
_START_S = 120.0
#: It has only this script's requests to finish.
_STOP_S = 10.0
#: Enough for a stack trace that ends a failed start.
_COMPLAINT_LINES = 20


class LocalServer:
    """Runs `hardwon serve --attached`, which stops when its input closes, and so dies with this process."""

    def __init__(self, store: str | None) -> None:
        self._cwd = Path.cwd()
        # In the environment and not among the arguments, where any user could read a password.
        self._environment = {**os.environ, **({"HARDWON_STORE": store} if store else {})}
        #: The folder counts, since it gives the default scope and the place of a relative path.
        self.destination = None if store == ":memory:" else f"{store or ''} {self._cwd}"
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._is_own = True
        self._outcome: Endpoint | str | None = None

    def start(self) -> Endpoint:
        """Starts it, once. A failure is remembered, so that no later call waits for another."""
        with self._lock:
            if self._outcome is None:
                try:
                    self._outcome = self._launch()
                except (StoreError, OSError) as error:
                    self._outcome = f"Hardwon's server did not start. {error}"
                finally:
                    if not isinstance(self._outcome, Endpoint):
                        self.stop()
        if isinstance(self._outcome, str):
            raise StoreError(self._outcome)
        return self._outcome

    def stop(self) -> None:
        """Stops it. A forked child only lets go of its parent's."""
        process, self._process = self._process, None
        if process is None or process.stdin is None:
            return
        if self._is_own and sys.platform != "win32":
            # A forked child may hold its input open. The signal goes first: once it is stopping, one would kill it.
            process.terminate()
        process.stdin.close()
        if not self._is_own:
            return
        try:
            process.wait(_STOP_S)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()

    def after_fork(self) -> None:
        """The server stays the parent's."""
        self._lock = threading.Lock()
        self._is_own = False

    def _launch(self) -> Endpoint:
        process = self._process = subprocess.Popen(
            [*find_program(self._cwd), "serve", "--port", "0", "--json", "--attached"],
            cwd=self._cwd,
            env=self._environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            # A buffer has a lock, which a fork could copy while it is held.
            bufsize=0,
            # Ctrl-C is the script's to handle, and its last outcomes need the server.
            start_new_session=True,
        )
        self._is_own = True
        assert process.stdout
        complaints: deque[str] = deque(maxlen=_COMPLAINT_LINES)
        reader = threading.Thread(target=self._hear, args=(process.stderr, complaints), daemon=True)
        reader.start()
        timer = threading.Timer(_START_S, process.kill)
        timer.start()
        try:
            with process.stdout, suppress(ValueError, TypeError, KeyError):
                announced = json.loads(process.stdout.readline())
                return Endpoint(announced["url"], announced["token"])
        finally:
            timer.cancel()
            timer.join()
        self.stop()
        reader.join(_STOP_S)
        raise StoreError("\n".join(complaints) or f"It ended with status {process.returncode}, and said nothing.")

    def _hear(self, stderr: IO[bytes], complaints: deque[str]) -> None:
        with stderr:
            for line in stderr:
                complaints.append(line.decode(errors="replace").rstrip())
                if isinstance(self._outcome, Endpoint):
                    log.warning("%s", complaints[-1])
