"""What only the caller's machine can tell the server."""

from __future__ import annotations

import functools
import hashlib
import json
import os
import platform
import re
import shutil
import socket
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

# The hooks must give a machine the same name. Their side of this is `src/events/machine.ts`.

#: What Docker and Podman call a container that was given no name.
_CONTAINER_ID = re.compile(r"[0-9a-f]{12}|[0-9a-f]{32}|[0-9a-f]{64}")
_CONTAINER_FILES = ("/.dockerenv", "/run/.containerenv")
_CONTAINER_VARIABLES = ("container", "ECS_CONTAINER_METADATA_URI_V4", "CLOUD_RUN_JOB", "K_SERVICE")
#: Where images keep programs and packages. PATH is not used, since it differs between processes of one container.
_SOFTWARE_FOLDERS = (
    *("/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/usr/local/sbin", "/usr/local/*/bin", "/opt/*/bin"),
    *("/usr/local/lib/node_modules", "/usr/lib/*/dist-packages", "/usr/local/lib/*/dist-packages"),
    *("/usr/local/lib/*/site-packages", "/opt/*/lib/*/site-packages"),
)
_IMAGE_HASH_CHARS = 12


def this_machine() -> str:
    """What this machine is called in a store. A container with a generated name is called after its image."""
    return os.environ.get("HARDWON_MACHINE") or identify(socket.gethostname(), "/")


@functools.cache
def identify(host: str, root: str) -> str:
    """The name of the system that has this host name and this root folder."""
    return _image_name(root) if _is_generated(host, root) else host


def _is_generated(host: str, root: str) -> bool:
    """Outside Kubernetes, a container whose name has no digit was named by a person, and keeps that name."""
    if sys.platform != "linux":
        return False
    if _CONTAINER_ID.fullmatch(host) or os.environ.get("KUBERNETES_SERVICE_HOST"):
        return True
    return bool(re.search(r"[0-9]", host)) and _is_container(root)


def _is_container(root: str) -> bool:
    if any(os.path.exists(root + file) for file in _CONTAINER_FILES) or any(map(os.environ.get, _CONTAINER_VARIABLES)):
        return True
    # Runtimes that leave no other sign mount the host name into the container.
    return " /etc/hostname " in _read_text(root + "/proc/self/mountinfo")


def _image_name(root: str) -> str:
    """A container cannot see its image's id, so the name is a hash of the system and of the installed software."""
    folders = sorted(path for folder in _SOFTWARE_FOLDERS for path in _expand(root, "", folder.split("/")[1:]))
    listings = ((folder, sorted(filter(_is_stable, _list_folder(root + folder)))) for folder in folders)
    software = ["/".join([folder, *names]) for folder, names in listings if names]
    release = re.sub(r"[^ -~]", "", _read_text(root + "/etc/os-release"))
    described = json.dumps([platform.machine(), release, software], separators=(",", ":"))
    return f"image-{hashlib.sha256(described.encode()).hexdigest()[:_IMAGE_HASH_CHARS]}"


def _is_stable(name: str) -> bool:
    """Python writes the caches as it runs. Other names may be decoded or sorted differently in the two languages."""
    return bool(re.fullmatch(r"[ -~]+", name)) and name != "__pycache__"


def _expand(root: str, folder: str, pattern: list[str]) -> list[str]:
    """The paths that match a pattern, in which a name may be `*`."""
    if not pattern:
        return [folder]
    name, *rest = pattern
    names = _list_folder(root + folder) if name == "*" else [name]
    return [path for each in names for path in _expand(root, f"{folder}/{each}", rest)]


def _list_folder(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _read_text(file: str) -> str:
    try:
        return Path(file).read_text(encoding="latin-1")
    except OSError:
        return ""


def look_for(sought: Iterable[Mapping[str, str]]) -> Iterator[dict[str, object]]:
    """Whether the programs and paths that a rule calls missing are here now."""
    for each in sought:
        program, path, cwd = each.get("program"), each.get("path"), each.get("cwd")
        if program:
            yield {"program": program, "present": shutil.which(program) is not None}
        # A folder that is not here belongs to a container.
        elif path and os.path.isabs(path) and (cwd is None or os.path.exists(cwd)):
            yield {"path": path, "present": os.path.exists(path)}
