"""Finds the `hardwon` program. Nothing is ever fetched by name."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from .errors import StoreError

_BIN = "dist/cli/bin.cjs"
_NOT_FOUND = (
    "The hardwon program was not found. Install Node.js 20.19 or later, and in a clone of Hardwon run "
    "`pip install ./clients/python`, keeping the clone; or run `npm install` there and set HARDWON_BIN to its "
    f"{_BIN}. To use a server that is already running, open its URL."
)


def find_program(cwd: Path) -> list[str]:
    """The command that runs the program."""
    if chosen := os.environ.get("HARDWON_BIN"):
        path = Path(shutil.which(chosen) or chosen).absolute()
        if not path.is_file():
            raise StoreError(f"HARDWON_BIN is {chosen}, but there is no such file.")
        return [_node(), str(path)] if path.suffix in (".js", ".cjs", ".mjs") else [str(path)]
    for folders in (None, *(str(folder / "node_modules" / ".bin") for folder in (cwd, *cwd.parents))):
        if found := shutil.which("hardwon", path=folders):
            return [os.path.abspath(found)]
    checkout = _checkout()
    if checkout is None:
        raise StoreError(_NOT_FOUND)
    with _alone_in(checkout):
        if not ((checkout / _BIN).is_file() and (checkout / "node_modules").is_dir()):
            _build(checkout)
    return [_node(), str(checkout / _BIN)]


def _checkout() -> Path | None:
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
    node = _node()
    print(f"hardwon: setting up the server in {checkout}. This happens once, and may take minutes.", file=sys.stderr)
    for script in ("scripts/setup.mjs", "scripts/build.mjs"):
        # Standard output may be the script's own protocol, so all goes to standard error.
        if subprocess.run([node, script], cwd=checkout, stdin=subprocess.DEVNULL, stdout=2).returncode != 0:
            raise StoreError(f"`node {script}` failed in {checkout}. Its output is above.")


@contextmanager
def _alone_in(checkout: Path) -> Iterator[None]:
    """Workers that start together must not build over each other. Windows has no such lock."""
    with (checkout / "package.json").open("rb") as file:
        if sys.platform != "win32":
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX)
        yield


def _node() -> str:
    if node := shutil.which("node"):
        return node
    raise StoreError("Hardwon's server needs Node.js 20.19 or later, and `node` is not on PATH.")
