import asyncio
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timezone
from types import SimpleNamespace

import pytest
from support import WORKED, Server, bash, learn_typo, ledger, run_script

import hardwon
from hardwon import _spool


@pytest.fixture
def relayed(relay, server):
    return Server(relay.url, server.token)


@pytest.fixture
def _no_pause(monkeypatch):
    monkeypatch.setattr(_spool, "PAUSE_S", 0)


def commands(memory, folder):
    return [event["call"]["input"]["command"] for event in ledger(memory, folder)]


@pytest.mark.parametrize("fault", ["hangs", "hangs up", "is unavailable", "is another program", "redirects"])
def test_calls_run_and_only_the_first_waits_for_a_server_that(fault, relay, relayed, scope, caplog, monkeypatch):
    monkeypatch.setattr(_spool, "PAUSE_S", 3600)
    relay.fault = fault
    with relayed.open(scope=scope, timeout=0.2) as client:
        double = client.guard(lambda n: 2 * n)
        assert [double(n) for n in range(5)] == [0, 2, 4, 6, 8]
        relay.reached.wait()
        assert [path.split("?")[0] for path, _ in relay.requests] == ["/v1/check"]
        assert ["run unguarded" in record.message for record in caplog.records] == [True]
    assert "5 outcomes" in caplog.text


def test_a_slow_look_up_of_the_servers_name_earns_a_longer_pause(monkeypatch):
    now, looked_up_at = 0, []

    def look_up(*_):
        nonlocal now
        looked_up_at.append(now)
        now += 10
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    monkeypatch.setattr(_spool, "time", SimpleNamespace(monotonic=lambda: now, time=time.time, time_ns=time.time_ns))
    with hardwon.open("http://localhost:1", token="t") as client:
        while (now := now + 1) < 100:
            assert client.check(bash("ls")).action == "pass"
    assert looked_up_at == [1, 61]


def test_a_server_that_is_not_there_gives_pass():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with hardwon.open(f"http://127.0.0.1:{unused.getsockname()[1]}", token="t") as client:
            assert client.check(bash("ls")).action == "pass"
            assert client.record(bash("ls"), WORKED).verdict is None
            assert client.flush() == 1
            with pytest.raises(hardwon.StoreError, match="did not answer"):
                client.recall("anything")


@pytest.mark.usefixtures("_no_pause")
@pytest.mark.parametrize("fault", ["hangs up", "loses the answer", "shuts us out"])
def test_outcomes_arrive_once_in_order_and_at_their_own_time_after_a_server(
    fault, relay, relayed, memory, scope, tmp_path
):
    with relayed.open(scope=scope) as client:
        relay.fault = fault
        learn_typo(client)
        client.record(bash("ls"), WORKED)
        client.record(bash("ls"), WORKED)
        back_at = datetime.now(timezone.utc).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        relay.fault = None
        assert client.check(bash("pyhton b.py")).action == "hold"
    assert commands(memory, tmp_path) == ["pyhton build.py", "python3 build.py", "ls", "ls"]
    assert all(event["at"] <= back_at for event in ledger(memory, tmp_path))


@pytest.mark.usefixtures("_no_pause")
def test_each_threads_outcomes_keep_their_order_through_outages(relay, relayed, memory, scope, tmp_path):
    def work(thread):
        for n in range(15):
            if thread == 0:
                relay.fault = [None, "loses the answer", "hangs up"][n % 3]
            client.record(bash(f"echo {thread} {n}"), WORKED)

    with relayed.open(scope=scope) as client, ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
        relay.fault = None
    arrived = commands(memory, tmp_path)
    for thread in range(4):
        assert [each for each in arrived if each.startswith(f"echo {thread}")] == [
            f"echo {thread} {n}" for n in range(15)
        ]


@pytest.mark.parametrize(("limit", "value"), [("MAX_OUTCOMES", 3), ("MAX_BYTES", 35_000)])
def test_a_full_spool_drops_its_oldest(limit, value, relay, relayed, memory, scope, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(_spool, limit, value)
    relay.fault = "hangs up"
    with relayed.open(scope=scope) as client:
        for n in range(6):
            client.record(bash(f"echo {n}"), hardwon.Result(ok=False, output="x" * 10_000))
        relay.fault = None
    assert commands(memory, tmp_path) == ["echo 3", "echo 4", "echo 5"]
    assert caplog.text.count("being dropped") == 1


def test_an_outcome_that_is_refused_does_not_block_the_rest(relay, relayed, memory, scope, tmp_path, caplog):
    relay.fault = "hangs up"
    with relayed.open(scope=scope) as client:
        client.record(hardwon.Call("", {}), WORKED)
        client.record(bash("echo poison"), WORKED)
        client.record(bash("ls"), WORKED)
        relay.fault = "chokes on poison"
        assert client.flush() == 0
    assert commands(memory, tmp_path) == ["ls"]
    assert caplog.text.count("refused an outcome") == 2


def test_an_outcome_survives_the_cancelling_of_its_task(relay, relayed, memory, scope, tmp_path):
    async def main():
        async with relayed.open(hardwon.open_async, scope=scope) as client:
            relay.fault = "hangs"
            recording = asyncio.create_task(client.record(bash("ls"), WORKED))
            await asyncio.to_thread(relay.reached.wait)
            recording.cancel()
            with pytest.raises(asyncio.CancelledError):
                await recording
            relay.fault = None

    asyncio.run(main())
    assert commands(memory, tmp_path) == ["ls"]


def test_what_waits_is_sent_once_after_a_fork(server, relay, memory, scope, tmp_path):
    script = run_script(f"""
        import os, sys, hardwon
        from unittest import mock

        memory = hardwon.open({relay.url!r}, token={server.token!r}, scope={scope!r}, timeout=60)
        record = lambda command: memory.record(hardwon.Call("shell", {{"command": command}}), hardwon.Result(ok=True))
        record("first")
        with mock.patch("httpx.Client.send", side_effect=hardwon.StoreError):
            assert record("parent").verdict is None
        if os.fork() == 0:
            sys.exit(record("child").verdict is None)
        assert os.wait()[1] == 0
    """)
    assert script.returncode == 0, script.stderr
    sent = [body["call"] for body in relay.bodies("/v1/record")]
    assert [call["input"]["command"] for call in sent] == commands(memory, tmp_path) == ["first", "parent", "child"]
    assert sent[0]["session"] == sent[1]["session"] != sent[2]["session"]


def test_outcomes_of_a_killed_process_wait_privately_and_arrive_once(relay, relayed, memory, scope, tmp_path):
    relay.fault = "loses the answer"
    script = run_script(f"""
        import os, signal, hardwon

        memory = hardwon.open({relay.url!r}, token={relayed.token!r}, scope={scope!r}, timeout=60)
        for command in ("first", "DB_PW=tulip-77 second", "third"):
            memory.record(hardwon.Call("shell", {{"command": command}}), hardwon.Result(ok=False, output="tulip-77?"))
        os.kill(os.getpid(), signal.SIGKILL)
    """)
    assert script.returncode == -9, script.stderr
    folder = _spool.spool_folder()
    files = sorted(folder.iterdir())
    assert [path.stat().st_mode & 0o777 for path in (folder, *files)] == [0o700, 0o600, 0o600, 0o600]
    assert b"tulip" not in files[1].read_bytes()
    assert not any(relayed.token.encode() in path.read_bytes() + bytes(path) for path in files)

    relay.fault = None
    with relayed.open(token="another") as stranger:
        assert stranger.flush() == 0
    assert sorted(folder.iterdir()) == files
    with relayed.open(scope="elsewhere") as one, relayed.open() as other, ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda client: client.flush(), (one, other))) == [0, 0]
    assert commands(memory, tmp_path) == ["first", "DB_PW=[redacted] second", "third"]
    assert list(folder.iterdir()) == []


def test_damaged_and_old_outcomes_do_not_block_the_rest(relay, relayed, memory, scope, tmp_path, caplog):
    relay.fault = "hangs up"
    with relayed.open(scope=scope) as client:
        for command in ("old", "damaged", "ls"):
            client.record(bash(command), WORKED)
        old, damaged, _ = sorted(_spool.spool_folder().iterdir())
        old.rename(old.with_name("0" * 20 + old.name[20:]))
        damaged.write_bytes(b"\0\0")
        relay.fault = None
    assert commands(memory, tmp_path) == ["ls"]
    assert caplog.text.count("is dropped") == 2


def test_outcomes_wait_in_memory_where_nothing_can_be_written(relay, relayed, memory, scope, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "file"))
    relay.fault = "hangs up"
    with relayed.open(scope=scope) as client:
        client.record(bash("ls"), WORKED)
        relay.fault = None
    assert commands(memory, tmp_path) == ["ls"]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_loopback_never_goes_through_a_proxy(server, relay, monkeypatch, host):
    for name in ("http_proxy", "all_proxy"):
        monkeypatch.setenv(name, relay.url)
    local = Server(server.url.replace("127.0.0.1", host), server.token)

    async def main():
        async with local.open(hardwon.open_async) as client:
            return await client.me()

    with local.open() as client:
        assert client.me() == asyncio.run(main())
    assert relay.requests == []
