"""Finds the `hardwon` program, and runs a server for the script. The program is never fetched by name."""

from __future__ import annotations

import json
import logging
import os
import shutil
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import metadata
from pathlib import Path
from typing import IO
from urllib.parse import urlsplit
from urllib.request import url2pathname

from ._endpoint import Endpoint
from .errors import StoreError

log = logging.getLogger("hardwon")

#: Long enough to migrate a large store on a busy machine.
_START_S = 120.0
#: It has only this script's requests to finish.
_STOP_S = 10.0
#: Enough for a stack trace that ends a failed start.
_STDERR_LINES = 20

_BIN = "dist/cli/bin.cjs"
_NOT_FOUND = (
    "The hardwon program was not found. Install Node.js 20.19 or later, and in a clone of Hardwon run "
    "`pip install ./clients/python`, keeping the clone; or run `npm install` there and set HARDWON_BIN to its "
    f"{_BIN}. To use a server that is already running, open its URL."
)


class LocalServer:
    """Runs `hardwon serve --attached`, which stops when its input closes, and so dies with this process."""

    def __init__(self, store: str | None) -> None:
        self._cwd = Path.cwd()
        # In the environment and not among the arguments, where any user could read a password.
        self._environment = {**os.environ, **({"HARDWON_STORE": store} if store else {})}
        #: It includes the folder, since it gives the default scope and the place of a relative path.
        self.destination = None if store == ":memory:" else f"{store or ''} {self._cwd}"
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._is_own = True
        self._start_result: Endpoint | str | None = None

    def start(self) -> Endpoint:
        """Starts it, once. A failure is remembered, so that no later call waits for another."""
        with self._lock:
            if self._start_result is None:
                try:
                    self._start_result = self._launch()
                except (StoreError, OSError) as error:
                    self._start_result = f"Hardwon's server did not start. {error}"
                finally:
                    if not isinstance(self._start_result, Endpoint):
                        self.stop()
        if isinstance(self._start_result, str):
            raise StoreError(self._start_result)
        return self._start_result

    def stop(self) -> None:
        """Stops it. A forked child only closes its end of the pipe."""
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
            [*_find_program(self._cwd), "serve", "--port", "0", "--json", "--attached"],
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
        stderr_lines: deque[str] = deque(maxlen=_STDERR_LINES)
        reader = threading.Thread(target=self._read_stderr, args=(process.stderr, stderr_lines), daemon=True)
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
        raise StoreError("\n".join(stderr_lines) or f"It ended with status {process.returncode}, and said nothing.")

    def _read_stderr(self, stderr: IO[bytes], stderr_lines: deque[str]) -> None:
        with stderr:
            for line in stderr:
                stderr_lines.append(line.decode(errors="replace").rstrip())
                if isinstance(self._start_result, Endpoint):
                    log.warning("%s", _message_in(stderr_lines[-1]))


def _message_in(line: str) -> str:
    """The server logs JSON, but Node itself may print plain text."""
    with suppress(ValueError, TypeError, KeyError):
        return str(json.loads(line)["message"])
    return line


def _find_program(cwd: Path) -> list[str]:
    """The command that runs the program."""
    if chosen := os.environ.get("HARDWON_BIN"):
        path = Path(shutil.which(chosen) or chosen).absolute()
        if not path.is_file():
            raise StoreError(f"HARDWON_BIN is {chosen}, but there is no such file.")
        return [_find_node(), str(path)] if path.suffix in (".js", ".cjs", ".mjs") else [str(path)]
    for folders in (None, *(str(folder / "node_modules" / ".bin") for folder in (cwd, *cwd.parents))):
        if found := shutil.which("hardwon", path=folders):
            return [os.path.abspath(found)]
    checkout = _find_checkout()
    if checkout is None:
        raise StoreError(_NOT_FOUND)
    with _build_lock(checkout):
        if not ((checkout / _BIN).is_file() and (checkout / "node_modules").is_dir()):
            _build(checkout)
    return [_find_node(), str(checkout / _BIN)]


def _find_checkout() -> Path | None:
    """The clone that this package was installed from, as the installer noted it (PEP 610)."""
    try:
        origin = urlsplit(json.loads(metadata.distribution("hardwon").read_text("direct_url.json") or "")["url"])
        top = Path(url2pathname(origin.path)).parents[1]
        if origin.scheme == "file" and json.loads((top / "package.json").read_bytes())["name"] == "hardwon":
            return top
    except (metadata.PackageNotFoundError, OSError, ValueError, LookupError):
        pass
    return None


def _build(checkout: Path) -> None:
    node = _find_node()
    print(f"hardwon: setting up the server in {checkout}. This happens once, and may take minutes.", file=sys.stderr)
    for script in ("scripts/setup.mjs", "scripts/build.mjs"):
        # Standard output may be the script's own protocol, so all goes to standard error.
        if subprocess.run([node, script], cwd=checkout, stdin=subprocess.DEVNULL, stdout=2).returncode != 0:
            raise StoreError(f"`node {script}` failed in {checkout}. Its output is above.")


@contextmanager
def _build_lock(checkout: Path) -> Iterator[None]:
    """Workers that start together must not build over each other. Windows has no such lock."""
    with (checkout / "package.json").open("rb") as file:
        if sys.platform != "win32":
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX)
        yield


def _find_node() -> str:
    if node := shutil.which("node"):
        return node
    raise StoreError("Hardwon's server needs Node.js 20.19 or later, and `node` is not on PATH.")
