"""The checkout around a folder, its branch, and the scope that the hooks give it."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from pathlib import Path

#: Each remote's name and first URL in git's config. Git quotes a value that holds `#` or `;`.
_REMOTE = re.compile(r'^\s*\[remote\s+"(.*?)"\][^[]*?^\s*url\s*=\s*(?:"((?:\\.|[^"\\])*)"|([^\n#;]+))', re.M | re.I)
#: A URL or git's scp-like form. One letter before the colon is a Windows drive.
_NETWORK_REMOTE = re.compile(r"(?!file:)[^/\\:]{2,}:", re.I)


def find_checkout(folder: str | os.PathLike[str]) -> str | None:
    """The top of the git checkout that holds a folder."""
    path = Path(folder)
    tops = (path, *path.parents) if path.is_absolute() else ()
    return next((str(top) for top in tops if os.path.exists(top / ".git")), None)


def read_branch(top: str) -> str | None:
    """The branch of a checkout, unless its HEAD is detached."""
    with suppress(OSError):
        # With git's reftable format, this file names `.invalid`, which no branch can be called.
        head = (_git_folder(Path(top)) / "HEAD").read_text("utf-8", "replace").strip()
        if found := re.fullmatch(r"ref: *refs/heads/([^\s.\0][^\s\0]{0,254})", head):
            return found[1]
    return None


def current_scope() -> str | None:
    """The scope of the repository around the current folder. It reads git's files, since git may not be installed."""
    with suppress(OSError):
        if top := find_checkout(Path.cwd()):
            shared = _shared_folder(Path(top))
            found = _REMOTE.findall((shared / "config").read_text("utf-8", "replace"))
            if not found:
                return str(shared.parent) if shared.name == ".git" else None
            _, quoted, bare = next((remote for remote in found if remote[0] == "origin"), found[0])
            return scope_of_remote((quoted or bare).strip())
    return None


def scope_of_remote(remote: str) -> str | None:
    """`github.com/owner/name`, without credentials. tests/remotes.json keeps it equal to the Node side."""
    if not _NETWORK_REMOTE.match(remote):
        return None
    written, has_scheme = re.subn(r"^(?:\w+::)?[\w+.-]+://", "", remote)
    written = re.sub(r"\?[\w-]+=[^/?]*$", "", written)
    # A password may hold `@` and `/`. Without one, an `@` that opens a path segment belongs to the path.
    has_password = has_scheme and re.match(r"[^/:]*:(?!\d+/)", written)
    address = re.sub(r"^.*@" if has_password else r"^.*[^/]@", "", written)
    separator = r"(?::\d*)?" if has_scheme else ":?"
    [(host, path), *_] = re.findall(rf"^(\[[^]]*]|[^/:]*){separator}([^?#]*)", address)
    parts = [re.sub(r"^(?:www|ssh|altssh)\.(?=.*\.)", "", host.lower()), *path.split("/")]
    name = "/".join(part for part in parts if part not in ("", ".git")).removesuffix(".git")
    return re.sub(r"^(dev\.azure\.com)/(?:v3/|(.*?/)_git/)", r"\1/\2", name) or None


def _git_folder(top: Path) -> Path:
    """A checkout's own git folder. In a worktree or a submodule, `.git` is a file that names it."""
    folder = top / ".git"
    return top / os.fsdecode(folder.read_bytes()).removeprefix("gitdir:").strip() if folder.is_file() else folder


def _shared_folder(top: Path) -> Path:
    """The git folder that a checkout shares with its other worktrees."""
    folder = _git_folder(top)
    if (pointer := folder / "commondir").is_file():
        folder /= os.fsdecode(pointer.read_bytes()).strip()
    return folder.resolve()
