import json
import subprocess
from pathlib import Path

import pytest
from support import claude_hook, learn_typo

from hardwon._repository import current_scope

#: Each scope, with ways to write its remote, and under the empty name those that name no repository.
#: test/python.test.ts holds the TypeScript to the same table.
REMOTES = json.loads(Path(__file__).with_name("remotes.json").read_text())


def git(*args):
    subprocess.run(["git", "-c", "user.name=a", "-c", "user.email=a@example.com", *args], check=True)


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    git("init", "--quiet")
    return tmp_path


def scope_on(server, **options):
    with server.open(**options) as memory:
        return memory.me().scope


def test_on_a_teams_server_a_script_in_a_worktree_teaches_the_hooks(server, checkout, monkeypatch):
    git("remote", "add", "origin", "git@github.com:acme/hooks.git")
    git("commit", "--quiet", "--allow-empty", "--message", "Start")
    git("worktree", "add", "--quiet", "branch")
    monkeypatch.chdir("branch")
    with server.open() as memory:
        learn_typo(memory)
    monkeypatch.setenv("HARDWON_TOKEN", server.token)
    monkeypatch.setenv("HARDWON_TIMEOUT_MS", "60000")
    assert "`python3` worked" in claude_hook("pyhton b.py", checkout, "--store", server.url)


def test_the_scope_is_the_origin_however_it_is_written_else_another_remote_else_the_checkout(server, checkout):
    assert scope_on(server) == str(checkout.resolve())
    git("remote", "add", "fork", "https://github.com/me/fork")
    assert scope_on(server) == "github.com/me/fork"
    for scope, remotes in REMOTES.items():
        for remote in remotes:
            git("config", "remote.origin.url", remote)
            assert scope_on(server) == (scope or str(checkout.resolve())), remote
    assert scope_on(server, scope="named") == "named"


def test_a_short_name_and_a_local_source_are_followed_to_the_real_remote(checkout, monkeypatch):
    git("config", "url.git@github.com:.insteadOf", "gh:")
    git("remote", "add", "origin", "gh:acme/shop")
    git("clone", "--quiet", ".", "plain/copy")
    monkeypatch.chdir("plain/copy")
    assert current_scope() == "github.com/acme/shop"
    for url in (".", ".."):
        git("config", "remote.origin.url", url)
        assert current_scope() == str(Path.cwd())


def test_outside_a_repository_the_scope_is_the_tokens_first(server, memory):
    assert scope_on(server, token=memory.tokens.issue("bot", scopes=["a", "b"]).token) == "a"
