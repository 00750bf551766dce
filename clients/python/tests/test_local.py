import asyncio
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import PATIENT, bash, claude_hook, command_line, learn_typo, run_script

import hardwon

CLIENT = Path(__file__).parents[1]
OPEN = "import hardwon; print(hardwon.open(':memory:').me().role)"


def write_program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout.strip()
    return state != "" and not state.startswith("Z")


@pytest.fixture
def server_pid(tmp_path, monkeypatch):
    """Tells the id of the server that was started last."""
    program = write_program(tmp_path / "hardwon", f'echo $$ > {tmp_path}/pid; exec {" ".join(command_line())} "$@"')
    monkeypatch.setenv("HARDWON_BIN", str(program))
    return lambda: (tmp_path / "pid").read_text().strip()


@pytest.fixture
def _only_node(tmp_path, monkeypatch):
    """A machine with Node.js, and no `hardwon` yet."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/node").symlink_to(shutil.which("node"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.chdir(tmp_path)


def test_with_no_set_up_it_shares_the_store_and_scope_of_the_command_line(tmp_path, monkeypatch):
    subprocess.run(["git", "init", "--quiet", tmp_path], check=True)
    (tmp_path / "src").mkdir()
    monkeypatch.chdir(tmp_path / "src")
    with hardwon.open(timeout=PATIENT) as memory:
        learn_typo(memory)
    assert "`python3` worked" in claude_hook("pyhton b.py", tmp_path)


def test_a_forked_child_shares_the_server_which_only_the_parent_stops(server_pid, tmp_path):
    with hardwon.open(tmp_path / "memory.db", timeout=PATIENT) as memory:
        memory.status()
        if os.fork() == 0:
            try:
                learn_typo(memory)
                memory.close()
            finally:
                os._exit(0)
        os.wait()
        assert memory.check(bash("pyhton b.py")).action == "hold"
    assert not is_running(server_pid())
    assert (tmp_path / "memory.db").exists()


def test_the_server_survives_ctrl_c_and_dies_with_a_script_that_is_killed(server_pid):
    source = """
        import os, signal, hardwon
        memory = hardwon.open(":memory:")
        signal.signal(signal.SIGINT, lambda *_: None)
        os.killpg(0, signal.SIGINT)
        print(memory.me().role, flush=True)
        os.kill(os.getpid(), signal.SIGKILL)
    """
    script = run_script(source, start_new_session=True)
    assert (script.stdout, script.returncode) == ("owner\n", -signal.SIGKILL)
    deadline = time.monotonic() + PATIENT
    while is_running(server_pid()) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not is_running(server_pid())


def test_a_store_that_cannot_be_opened_is_an_error_in_the_servers_words(tmp_path):
    (tmp_path / "notes.txt").write_text("Not a database, but long enough to be taken for the header of one. " * 3)
    with pytest.raises(hardwon.StoreError, match=r"notes\.txt"):
        hardwon.open(tmp_path / "notes.txt")


def test_a_password_stays_out_of_the_arguments(tmp_path, monkeypatch):
    monkeypatch.setenv("HARDWON_BIN", str(write_program(tmp_path / "spy", 'echo "$* | $HARDWON_STORE" >&2')))
    with pytest.raises(hardwon.StoreError) as failed:
        hardwon.open("postgres://me:hunter2@127.0.0.1:1/db")
    assert ["hunter2" in part for part in str(failed.value).split("|")] == [False, True]


def test_calls_run_when_an_async_memorys_server_does_not_start(monkeypatch, caplog):
    monkeypatch.setenv("HARDWON_BIN", "/nowhere/hardwon")

    async def main():
        memory = hardwon.open_async()
        assert await memory.guard(asyncio.sleep)(0, "slept") == "slept"
        await memory.close()

    asyncio.run(main())
    assert "/nowhere/hardwon" in caplog.text


@pytest.mark.usefixtures("_only_node")
def test_the_program_is_looked_for_in_order(tmp_path, monkeypatch):
    def found():
        with pytest.raises(hardwon.StoreError) as failed:
            hardwon.open()
        return str(failed.value)

    monkeypatch.delenv("HARDWON_BIN")
    (tmp_path / "deep/inside").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "deep/inside")
    assert "pip install ./clients/python" in found()
    write_program(tmp_path / "node_modules/.bin/hardwon", "echo from the project >&2")
    assert "from the project" in found()
    write_program(tmp_path / "bin/hardwon", "echo from PATH >&2")
    assert "from PATH" in found()
    monkeypatch.setenv("HARDWON_BIN", str(write_program(tmp_path / "chosen", "echo from the variable >&2")))
    assert "from the variable" in found()


@pytest.mark.usefixtures("_only_node")
def test_after_pip_install_the_clone_is_built_once_and_serves(tmp_path, monkeypatch):
    clone, site = tmp_path / "my clone", tmp_path / "site"
    shutil.copytree(CLIENT, clone / "clients/python", ignore=shutil.ignore_patterns(".*", "__pycache__"))
    shutil.copy(CLIENT / "../../package.json", clone)
    # A real build takes minutes, so these link to the one under test.
    (clone / "scripts").mkdir()
    (clone / "scripts/setup.mjs").write_text("import fs from 'fs'; fs.mkdirSync('node_modules'); console.log('npm')")
    dist = json.dumps(str(Path(os.environ["HARDWON_BIN"]).parents[1]))
    (clone / "scripts/build.mjs").write_text(f"import fs from 'fs'; fs.symlinkSync({dist}, 'dist')")
    flags = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--target", site]
    subprocess.run([sys.executable, "-m", "pip", "install", *flags, "./clients/python"], cwd=clone, check=True)
    assert (site / "hardwon/py.typed").exists()

    monkeypatch.delenv("HARDWON_BIN")
    monkeypatch.setenv("PYTHONPATH", str(site))
    first, second = run_script(OPEN), run_script(OPEN)
    assert (first.stdout, second.stdout, second.stderr) == ("owner\n", "owner\n", "")
    assert f"setting up the server in {clone}" in first.stderr


def test_the_example_runs():
    example = subprocess.run([sys.executable, CLIENT / "examples/guard.py"], capture_output=True, text=True)
    assert "`node` worked instead" in example.stdout, example.stderr
