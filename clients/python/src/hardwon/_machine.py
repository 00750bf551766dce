"""What only the caller's machine can tell the server."""

from __future__ import annotations

import os
import shutil
import socket
from collections.abc import Iterable, Iterator, Mapping


def this_machine() -> str:
    """The name that the hooks give this machine too."""
    return os.environ.get("HARDWON_MACHINE") or socket.gethostname()


def look_for(sought: Iterable[Mapping[str, str]]) -> Iterator[dict[str, object]]:
    """Whether the programs and paths that a rule calls missing are here now."""
    for each in sought:
        program, path, cwd = each.get("program"), each.get("path"), each.get("cwd")
        if program:
            yield {"program": program, "present": shutil.which(program) is not None}
        # A folder that is not here belongs to a container.
        elif path and os.path.isabs(path) and (cwd is None or os.path.exists(cwd)):
            yield {"path": path, "present": os.path.exists(path)}
