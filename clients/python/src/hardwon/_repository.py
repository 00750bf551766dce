"""The checkout around a folder, its branch, and the scope that the hooks give it."""

from __future__ import annotations

import os
import posixpath
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

#: A section of git's config, with its subsection and its body.
_SECTION = re.compile(r'^[ \t\ufeff]*\[([\w.-]+)(?:\s+"(.*?)")?\](.*?)(?=^\s*\[|\Z)', re.M | re.S)
#: Git quotes a value that holds `#` or `;`.
_SETTING = re.compile(r'^[ \t]*([\w-]+)[ \t]*=[ \t]*(?:"((?:\\.|[^"\\])*)"|([^\n#;]+))', re.M)
#: A URL or git's scp-like form. One letter before the colon is a Windows drive.
_NETWORK_REMOTE = re.compile(r"(?!file:)[^\s/\\:]{2,}:", re.I)
#: After these comes a host. After another, such as `codecommit://`, the first word may be the repository itself.
_HOST_SCHEME = re.compile(r"^$|(?:https?|ssh|git|ftps?)://$", re.I)
#: A name on these hosts has an owner and a repository. The owner alone would be above all their other scopes.
_FORGES = ("github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "dev.azure.com")
#: A template's `<name>` or `$NAME` that nobody filled in, which every copy of the template shares.
_PLACEHOLDER = re.compile(r"[<>{}]|(?:^|/)\$")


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
            return _scope_of(_shared_folder(Path(top)))
    return None


def scope_of_remote(remote: str) -> str | None:
    """`github.com/owner/name`, without credentials. tests/remotes.json keeps it equal to the Node side."""
    if not _NETWORK_REMOTE.match(remote):
        return None
    [(scheme, written), *_] = re.findall(r"^((?:\w+::)?[\w+.-]+://)?(.*)", remote)
    written = re.sub(r"\?[\w-]+=[^/?]*$", "", written)
    # A password may hold `@` and `/`. Without one, an `@` that opens a path segment belongs to the path.
    has_password = scheme and re.match(r"[^/:]*:(?!\d+/)", written)
    address = re.sub(r"^.*@" if has_password else r"^.*[^/]@", "", written)
    separator = r"(?::\d*)?" if scheme else ":?"
    [(host, path), *_] = re.findall(rf"^(\[[^]]*]|[^/:]*){separator}([^?#]*)", address)
    host = re.sub(r"^(?:www|ssh|altssh)\.(?=.*\.)", "", host.lower())
    resolved = posixpath.normpath(path.lstrip("/"))
    parts = [part for part in resolved.split("/") if not re.fullmatch(r"\.{1,3}git|\.", part)]
    name = "/".join([host, *parts]).removesuffix(".git")
    needed = 2 if host in _FORGES else 1 if _HOST_SCHEME.search(scheme) else 0
    names = [part for part in parts if part not in ("..", "~")]
    if not re.search(r"\w", host) or len(names) < needed or _PLACEHOLDER.search(name):
        return None
    return re.sub(r"^(dev\.azure\.com)/(?:v3/|(.*?/)_git/)", r"\1/\2", name)


def _scope_of(shared: Path, clones: tuple[str, ...] = ()) -> str:
    """A repository's scope: by its remote, by the repository that it was cloned from, or else by its own path."""
    home = str(shared.parent if shared.name == ".git" else shared)
    if home in clones:
        # Clones that are each other's remote form a cycle. All of them get the path that sorts first.
        return min(clones[clones.index(home) :])
    remotes = _read_settings(shared / "config", "remote", "url")
    if not remotes:
        return home
    url = _expand_alias(next((url for name, url in remotes if name == "origin"), remotes[0][1]), shared)
    if _NETWORK_REMOTE.match(url):
        return scope_of_remote(url) or home
    written = unquote(re.sub(r"^file:(?://[^/]*)?", "", url)) if url.startswith("file:") else os.path.expanduser(url)
    path = os.path.normpath(os.path.join(home, written)).removesuffix(f"{os.sep}.git")
    for source in (_shared_folder(Path(path)), Path(path), Path(f"{path}.git")):
        if (source / "HEAD").exists() and (source / "objects").exists():
            return _scope_of(source.resolve(), (*clones, home))
    # A source that is gone still joins its clones. Any other folder, such as `..`, would join unrelated projects.
    return home if os.path.exists(path) else path


def _expand_alias(url: str, shared: Path) -> str:
    """Follows `url.BASE.insteadOf` for a short name such as `gh:owner/name`, but not for a real host."""
    if re.match(r"[^/]*[.\[]", scope_of_remote(url) or ""):
        return url
    user = Path(os.path.expanduser("~"))
    usual = [Path(os.environ.get("XDG_CONFIG_HOME") or user / ".config", "git/config"), user / ".gitconfig"]
    files = [Path(named)] if (named := os.environ.get("GIT_CONFIG_GLOBAL")) else usual
    aliases = [each for file in (*files, shared / "config") for each in _read_settings(file, "url", "insteadof")]
    matching = [(base, alias) for base, alias in aliases if url.startswith(alias)]
    base, alias = max(matching, key=lambda each: len(each[1]), default=("", ""))
    return base + url.removeprefix(alias)


def _read_settings(file: Path, section: str, key: str) -> list[tuple[str, str]]:
    """Each subsection and value of one key in a config file. Includes are not followed."""
    text = file.read_text("utf-8", "replace") if os.path.isfile(file) and os.access(file, os.R_OK) else ""
    return [
        (subsection, value)
        for name, subsection, body in _SECTION.findall(text)
        for written, quoted, bare in _SETTING.findall(body)
        if (name.lower(), written.lower()) == (section, key) and (value := (quoted or bare).strip())
    ]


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
