import asyncio
import inspect
import io
import json
import sqlite3
import subprocess
from contextlib import closing, nullcontext, suppress
from dataclasses import make_dataclass
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
import requests
from support import learn_typo, ledger, shadowed, shell

import hardwon
from hardwon import HoldError, Result


def test_a_held_call_does_not_run_until_it_is_repeated(memory, tmp_path):
    learn_typo(memory)
    guarded, command = memory.guard(shell), f"touch {tmp_path}/ran && pyhton a.py"
    with pytest.raises(HoldError, match="`python3` worked"):
        guarded(command)
    assert not (tmp_path / "ran").exists()
    assert guarded(command=command).returncode == 127
    assert (tmp_path / "ran").exists()


@pytest.mark.parametrize("opener", [hardwon.open, hardwon.open_async])
def test_either_memory_guards_both_kinds_of_function(server, memory, scope, opener):
    learn_typo(memory)
    other, notes = server.open(opener, scope=scope), []

    async def explain(advice):
        return advice.message

    @other.guard(name="shell", on_hold=explain, on_note=notes.append)
    async def run(command: str, *, quiet: bool = False):
        """Runs it."""
        return await asyncio.to_thread(shell, command)

    async def main():
        assert "Hardwon held" in await run("pyhton a.py")
        assert (await run("pyhton a.py")).returncode == 127
        assert other.guard(shell, on_hold=lambda advice: advice.fix.use)("pyhton b.py") == "python3"
        if closed := other.close():
            await closed

    asyncio.run(main())
    assert [note.fix.use for note in notes] == ["python3"]
    assert inspect.iscoroutinefunction(run)
    assert (run.__doc__, str(inspect.signature(run))) == ("Runs it.", "(command: str, *, quiet: bool = False)")


def test_the_value_or_exception_passes_through_whatever_else_fails(memory, caplog):
    def broken(*_):
        raise RuntimeError("in a callback")

    def fails(command):
        raise error

    learn_typo(memory)
    value, error = object(), subprocess.CalledProcessError(127, "pyhton", stderr="sh: 1: pyhton: not found")
    for options in ({}, {"input": broken}, {"session": broken}, {"result": broken}, {"on_note": broken}, {"cwd": 7}):
        assert memory.guard(lambda command: value, **options)("ls") is value
        with pytest.raises(subprocess.CalledProcessError) as raised:
            memory.guard(fails, **options)("ls")
        assert raised.value is error
        assert error.__context__ is None
    assert "in a callback" in caplog.text


def test_a_refused_token_is_one_warning_and_no_obstacle(server, caplog):
    with server.open(token="wrong") as stranger:
        double = stranger.guard(lambda n: 2 * n)
        assert [double(1), double(2)] == [2, 4]
    assert ["AccessError" in record.message for record in caplog.records] == [True]


def test_the_input_is_the_arguments_by_name_as_they_were_given(memory, tmp_path):
    class RunContextWrapper:
        pass

    class Tools:
        @memory.guard(session=lambda: "chat 7", agent="scout")
        def search(self, context, terms, *rest, limit=10, **filters):
            terms.clear()

        @classmethod
        @memory.guard(input=lambda cls, line: {"command": line})
        def shell(cls, line):
            pass

    Tools().search(RunContextWrapper(), ["a"], 1, 2, lang="en")
    Tools.shell("ls")
    first, second = (event["call"] for event in ledger(memory, tmp_path))
    assert first["input"] == {"terms": ["a"], "rest": [1, 2], "lang": "en"}
    assert (first["tool"], first["session"], first["agent"]) == ("search", "chat 7", "scout")
    assert second["input"] == {"command": "ls"}


def raising(error, **attributes):
    vars(error).update(attributes)
    raise error


def query(sql):
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(sql)


def refused(status):
    return httpx.Response(status, json={"detail": "Not now"}, request=httpx.Request("GET", "http://127.0.0.1/"))


def streamed(status):
    response = requests.Response()
    response.status_code, response.reason, response.raw = status, "Gone", io.BytesIO(b"It has moved")
    return response


OUTCOMES = {
    "a process": (lambda: shell("echo out; echo err >&2; exit 3"), {"exitCode": 3, "output": "out\n\nerr\n"}),
    "a checked process": (
        lambda: subprocess.run("printf '\\377no' >&2; exit 2", shell=True, check=True, capture_output=True),
        {"exitCode": 2, "output": "\ufffdno"},
    ),
    "a missing program": (lambda: subprocess.run(["pyhton"]), {"exitCode": 127, "output": "pyhton: command not found"}),
    "a missing folder": (lambda: subprocess.run(["ls"], cwd="nowhere"), {"code": "ENOENT"}),
    "psycopg": (lambda: raising(Exception("no table"), sqlstate="42P01"), {"code": "42P01", "output": "no table"}),
    "SQLAlchemy": (
        lambda: raising(Exception("wrapped"), code="f405", orig=type("Driver", (Exception,), {"pgcode": "23505"})()),
        {"code": "23505"},
    ),
    "an HTTP error": (lambda: refused(429).raise_for_status(), {"code": "429"}),
    "an error of requests": (lambda: streamed(410).raise_for_status(), {"code": "410"}),
    "a response of httpx": (lambda: refused(422), {"code": "422", "output": "Not now"}),
    "a good response": (lambda: refused(200), {"ok": True}),
    "a dataclass": (lambda: make_dataclass("Reply", ["status"], slots=True)(404), {"code": "404"}),
    "a bare error": (lambda: {}["colour"], {"output": "KeyError: 'colour'"}),
    "an error field": (lambda: {"error": {"message": "gone", "code": 410}}, {"output": "gone", "code": "410"}),
    "an MCP error": (lambda: SimpleNamespace(is_error=True, content=[{"text": "bad"}]), {"output": "bad"}),
    "an error as text": (lambda: "Error: no such city", {"inferred": True}),
    "a row with an error column": (lambda: {"id": 1, "error": "old"}, {"ok": True}),
    "a value with a method named error": (lambda: SimpleNamespace(error=print), {"ok": True}),
    "a huge output": (lambda: "\U0001f600" * 3_000_000, {"ok": True}),
}


@pytest.mark.parametrize("name", OUTCOMES)
def test_an_outcome_is_read(memory, tmp_path, name):
    tool, expected = OUTCOMES[name]
    with suppress(Exception):
        memory.guard(tool)()
    [event] = ledger(memory, tmp_path)
    assert event["result"] == {**event["result"], "ok": False, **expected}
    assert event["result"]["durationMs"] >= 0


#: The TypeScript tests read the same table.
RESULTS = json.loads(Path(__file__).with_name("results.json").read_text())


def test_a_refusal_is_told_from_a_record_that_has_a_status(memory, tmp_path):
    for name in RESULTS:
        memory.guard(lambda case: RESULTS[case]["value"], name=name)(name)
    read = {
        event["call"]["tool"]: {
            key: value for key, value in event["result"].items() if key != "durationMs" and value != ""
        }
        for event in ledger(memory, tmp_path)
    }
    assert read == {name: case["result"] for name, case in RESULTS.items()}


def test_a_body_is_read_only_if_the_tool_has_read_it(memory, tmp_path):
    response = streamed(410)
    fetch = memory.guard(lambda: response, name="fetch")
    assert fetch().raw.tell() == 0
    assert response.text == "It has moved"
    fetch()
    assert [event["result"]["output"] for event in ledger(memory, tmp_path)] == ["Gone", "Gone\nIt has moved"]


@pytest.mark.parametrize(
    ("tool", "argument", "verdict"),
    [
        (query, "SELECT * FROM singers", "missing"),
        (lambda command: subprocess.run(command), ["pyhton", "a.py"], "missing"),
        (lambda command: subprocess.run(command, timeout=0.01), ["sleep", "60"], "timeout"),
    ],
)
def test_the_server_understands_pythons_errors(memory, tool, argument, verdict):
    with pytest.raises((sqlite3.Error, OSError, subprocess.SubprocessError)):
        memory.guard(tool, name="run")(argument)
    assert [name for name, count in memory.status().verdicts.items() if count] == [verdict]


def test_a_tool_may_report_failure_in_a_way_of_its_own(memory):
    lookup = memory.guard(lambda n: n, result=lambda n: Result(ok=False, code="404") if n < 0 else None)
    assert [lookup(-1), lookup(1)] == [-1, 1]
    assert (memory.status().calls, memory.status().failures) == (2, 1)


@pytest.mark.parametrize(
    ("tool", "ending"),
    [(lambda: raising(KeyboardInterrupt()), pytest.raises(KeyboardInterrupt)), (lambda: (yield), nullcontext())],
    ids=["an interrupted call", "a generator"],
)
def test_what_has_not_ended_has_no_outcome(memory, tool, ending):
    with ending:
        memory.guard(tool)()
    assert memory.status().calls == 0


def test_misuse_is_refused_at_once(memory):
    with pytest.raises(TypeError, match="name="):
        memory.guard("shell")
    with pytest.raises(TypeError, match="sesion"):
        memory.guard(sesion="s")


def test_a_function_gives_each_calls_scope_and_a_call_with_none_is_not_kept(server, memory, scope):
    tenants = iter([f"{scope}/alice", None, f"{scope}/bob"])
    guarded = memory.guard(lambda command: command, name="shell", scope=lambda: next(tenants))
    assert [guarded(command) for command in ("ls", "pwd", "date")] == ["ls", "pwd", "date"]
    assert [memory.with_scope(scope + name).status().calls for name in ("", "/alice", "/bob")] == [0, 1, 1]


def test_shadow_mode_only_logs(memory):
    learn_typo(memory)
    notes = []
    assert memory.guard(shell, shadow=True, on_note=notes.append)("pyhton a.py").returncode == 127
    assert (notes, shadowed(memory), memory.log().outcomes.held) == ([], ["predicted"], 0)
    with pytest.raises(TypeError, match="True or False"):
        memory.guard(shell, shadow="false")
