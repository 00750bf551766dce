import asyncio
import os
import pickle
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone

import pytest
from support import MISSING, WORKED, bash, learn_typo, ledger, serve

import hardwon
from hardwon import Call, Result
from hardwon.models import ThingState


def test_a_failure_and_its_fix_hold_a_later_call_once(memory):
    assert memory.record(bash("pyhton a.py"), MISSING).verdict.class_ == "missing"
    memory.record(bash("python3 a.py"), WORKED)
    call = bash("pyhton b.py", session="later")
    advice = memory.check(call)
    assert (advice.action, advice.fix.use) == ("hold", "python3")
    assert memory.check(call).action == "pass"


def test_a_rule_learned_through_one_server_holds_a_call_through_another_on_the_same_postgresql(scope):
    store = os.environ.get("HARDWON_TEST_POSTGRES") or pytest.skip("HARDWON_TEST_POSTGRES names no PostgreSQL.")
    with serve(store) as first, serve(store) as second, first.open() as owner:
        ada, bob = (owner.tokens.issue(name, scopes=[scope], vouch=True).token for name in ("ada", "bob"))
        with first.open(token=ada) as here, second.open(token=bob) as there:
            assert there.check(bash("pyhton deploy.py")).action == "pass"
            learn_typo(here)
            with pytest.raises(hardwon.HoldError) as held:
                there.guard(lambda command: pytest.fail("It ran."), name="shell")("pyhton deploy.py")
            assert held.value.advice.fix.use == "python3"
            assert {each.source for each in there.why(held.value.advice.id).evidence} == {"ada"}


def test_installing_a_program_ends_its_hold(memory, tmp_path, monkeypatch):
    learn_typo(memory)
    assert memory.check(bash("pyhton a.py", session="before")).action == "hold"
    (tmp_path / "pyhton").touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    assert memory.preview(bash("pyhton a.py")).action == "pass"
    assert memory.check(bash("pyhton a.py", session="after")).action == "pass"
    assert memory.rules(status="active").total == 0


def test_making_a_file_ends_its_hold(memory, tmp_path):
    def read(name, session):
        return Call("read_file", {"path": str(tmp_path / name)}, session=session, cwd=tmp_path)

    for session in "abc":
        memory.record(read("config.yml", session), Result(ok=False, output="File does not exist."))
        memory.record(read("config.yaml", session), Result(ok=True))
    assert memory.check(read("config.yml", "before")).action == "hold"
    (tmp_path / "config.yml").touch()
    assert memory.check(read("config.yml", "after")).action == "pass"


def test_a_missing_program_is_missing_only_on_its_machine(memory, monkeypatch, tmp_path):
    monkeypatch.setenv("HARDWON_MACHINE", "laptop")
    learn_typo(memory)
    monkeypatch.setenv("HARDWON_MACHINE", "runner")
    assert memory.check(bash("pyhton a.py")).action == "pass"
    # What this machine has says nothing of another.
    (tmp_path / "pyhton").touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    assert memory.check(bash("pyhton a.py", machine="laptop")).action == "hold"


def test_a_changed_basis_ends_a_hold(memory):
    def query(session):
        return Call("sql", {"sql": "SELECT nickname FROM users"}, session=session)

    before, after = {"users": ThingState(version="1")}, {"users": ThingState(version="2")}
    for session in "ab":
        failure = Result(ok=False, code="42703", output='column "nickname" does not exist', basis=before)
        memory.record(query(session), failure)
    assert memory.check(query("c"), basis=before).action == "hold"
    assert memory.preview(query("d"), basis=after).action == "pass"
    assert memory.check(query("d"), basis=after).action == "pass"


def test_a_call_keeps_its_time_folder_and_checkout(memory, tmp_path):
    (tmp_path / ".git").mkdir()
    at = datetime(2025, 3, 1, 12, tzinfo=timezone(timedelta(hours=2)))
    memory.record(bash("ls", at=at, cwd=tmp_path / "src", agent="scout"), WORKED)
    [event] = ledger(memory, tmp_path)
    assert event["at"] == "2025-03-01T10:00:00.000Z"
    assert event["call"] | {"cwd": str(tmp_path / "src"), "checkout": str(tmp_path), "agent": "scout"} == event["call"]


def test_scopes_are_apart(memory, scope):
    learn_typo(memory)
    other = memory.with_scope(f"{scope} & more")
    assert other.me().scope == f"{scope} & more"
    assert other.check(bash("pyhton a.py")).action == "pass"
    assert other.check(bash("pyhton a.py", scope=scope)).action == "hold"


def test_threads_share_a_memory(memory):
    with ThreadPoolExecutor(8) as pool:
        recorded = list(pool.map(lambda n: memory.record(bash(f"echo {n}"), WORKED), range(64)))
    assert all(each.verdict for each in recorded)
    assert memory.status().calls == 64


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_an_async_memory_outlives_an_event_loop(server, scope):
    memory = server.open(hardwon.open_async, scope=scope)

    async def record_some():
        return await asyncio.gather(*(memory.record(bash(f"echo {n}"), WORKED) for n in range(8)))

    assert all(each.verdict for _ in range(2) for each in asyncio.run(record_some()))
    assert asyncio.run(memory.status()).calls == 16
    asyncio.run(memory.close())


def test_refusals_are_exceptions_that_name_their_cause(memory, server, scope):
    with pytest.raises(hardwon.InputError, match="tool"):
        memory.check(Call("", {}))
    with pytest.raises(hardwon.InputError, match="JSON"):
        memory.record(bash("ls"), Result(ok=True, duration_ms=float("nan")))
    with pytest.raises(hardwon.InputError, match="MiB"):
        memory.remember("x" * (5 << 20))
    with pytest.raises(hardwon.NotFoundError):
        memory.why("r000000000000")
    with server.open(token="wrong") as stranger, pytest.raises(hardwon.AccessError, match="unknown"):
        stranger.check(bash("ls"))
    with server.open(token=memory.tokens.issue("bot").token) as agent, pytest.raises(hardwon.AccessError):
        agent.freeze()
    assert memory.flush() == 0


@pytest.mark.parametrize("id", ["../status", "..", "a?scope=b", "a#b", ""])
def test_an_id_never_changes_the_route(memory, id):
    with pytest.raises(hardwon.InputError) as refused:
        memory.why(id)
    assert "no such route" not in str(refused.value)


@pytest.mark.parametrize(
    ("store", "options", "cause"),
    [
        ("http://127.0.0.1:1", {}, "HARDWON_TOKEN"),
        ("http://127.0.0.1:1", {"token": "hunter2\r\nx: y"}, "ASCII"),
        ("http://me:hunter2@127.0.0.1:1", {"token": "t"}, "apart"),
        ("http://127.0.0.1:port", {"token": "t"}, "not valid"),
        ("memory.db", {"token": "hunter2"}, "URL"),
        ("", {}, "empty"),
        (None, {"timeout": 0}, "timeout"),
    ],
)
def test_opening_refuses_unfit_settings_without_quoting_a_secret(store, options, cause):
    with pytest.raises(hardwon.InputError, match=cause) as refused:
        hardwon.open(store, **options)
    assert "hunter2" not in str(refused.value)


def test_plain_http_beyond_this_machine_earns_a_warning(caplog):
    for url in ("http://localhost:1", "https://memory.test", "http://memory.test"):
        hardwon.open(url, token="t").close()
    assert [record.message.split(",")[0] for record in caplog.records] == ["http://memory.test is plain HTTP"]


def test_the_environment_can_name_the_server(server, monkeypatch):
    monkeypatch.setenv("HARDWON_STORE", server.url)
    monkeypatch.setenv("HARDWON_TOKEN", f"{server.token}\n")
    monkeypatch.setenv("HARDWON_BIN", "/nowhere")
    with hardwon.open() as memory:
        assert memory.me().role == "owner"
    with pytest.raises(hardwon.StoreError, match="closed"):
        memory.me()


def test_a_hold_crosses_between_processes():
    advice = hardwon.Advice(action="hold", id="r1", message="Not that.")
    copy = pickle.loads(pickle.dumps(hardwon.HoldError(advice)))
    assert (copy.advice, str(copy)) == (advice, "Not that.")
