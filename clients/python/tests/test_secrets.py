from contextlib import suppress

import pytest
from support import MISSING, WORKED, Server, bash, ledger

from hardwon import Call, InputError, Result, Turn
from hardwon.models import Draft, Example, ThingState

SECRET = "tulip" + "77Xq"
TOLD = f"the staging password is {SECRET}"
REFUSED = Result(ok=False, exit_code=1, output=f"login refused for {SECRET}")

USES = {
    "a check": lambda memory: memory.check(bash(f"sqlcmd -P {SECRET}", session=TOLD, cwd=f"/a/DB_PW={SECRET}")),
    "a basis": lambda memory: memory.check(bash("ls"), basis={"secret": ThingState(version=f"default {SECRET}")}),
    "an error that repeats": lambda memory: memory.record(Call("login", {"auth": {"password": SECRET}}), REFUSED),
    "a list of arguments": lambda memory: memory.record(Call("run", ["mysql", f"-p{SECRET}"]), REFUSED),
    "a secret at a cut": lambda memory: memory.record(
        bash("ls"), Result(ok=False, output=f"{'a ' * 4985}{TOLD}{' b' * 20_000}")
    ),
    "a guarded function": lambda memory: memory.guard(lambda api_key: None)(SECRET),
    "turns": lambda memory: memory.ingest([Turn("user", TOLD)]),
    "instructions": lambda memory: memory.ingest_instructions(TOLD, file="AGENTS.md"),
    "words to keep": lambda memory: memory.remember(TOLD),
    "a query": lambda memory: memory.recall(TOLD),
    "a search": lambda memory: memory.rules(search=TOLD),
    "an id": lambda memory: memory.why(f"DB_PW={SECRET}"),
    "examples": lambda memory: memory.teach_all([Example(TOLD, "login", response=TOLD)]),
    "a request": lambda memory: memory.perceive(TOLD),
    "a draft": lambda memory: memory.drafts.publish(Draft(by="planner", response=TOLD, extra={"token": SECRET})),
}


@pytest.mark.parametrize("name", USES)
def test_no_secret_is_sent_in(name, server, relay, scope):
    with Server(relay.url, server.token).open(scope=scope) as memory, suppress(InputError):
        USES[name](memory)
    assert relay.requests
    assert SECRET[:5] not in repr(relay.requests)


def test_sessions_that_differ_only_in_a_secret_stay_two(memory, tmp_path):
    for session in ("DB_PW=one111", "DB_PW=two222"):
        memory.record(bash("ls", session=session), WORKED)
    assert len({event["call"]["session"] for event in ledger(memory, tmp_path)}) == 2


def test_a_call_with_a_secret_still_teaches(memory):
    memory.record(bash(f"DB_PW={SECRET} pyhton a.py", session="earlier"), MISSING)
    assert memory.check(bash("pyhton b.py")).action == "hold"
