import pytest
from support import MISSING, Server, bash

from hardwon import Call, Result

TEXT = "plum-orchard-ledger"
PATCH = f"*** Begin Patch\n*** Update File: a.py\n@@\n-old\n+{TEXT}\n*** End Patch"
DIFF = f"--- a/gen/a.py\n+++ b/gen/a.py\n@@ -1 +1 @@\n-old\n+{TEXT}"
WROTE = Result(ok=True)


@pytest.mark.parametrize(
    ("call", "result"),
    [
        (bash("cat notes.txt"), Result(ok=True, output=f"error: {TEXT} not found")),
        (bash("grep error app.log | tail"), Result(ok=True, output=f"error in {TEXT}")),
        (bash("terraform output && pyhton a.py"), Result(ok=False, output=f"{TEXT}\n{MISSING.output}")),
        (bash("cat a b"), Result(ok=False, output=f"{TEXT}\ncat: b: No such file or directory")),
        (bash(f"python3 -c \"open('a', 'w').write('{TEXT}')\""), WROTE),
        (bash(f"Set-Content -Path a -Value '{TEXT}'"), WROTE),
        (Call("lookup", {"id": 1}), Result(ok=True, output=TEXT, inferred=True)),
        (Call("write_file", {"path": "a.txt", "text": TEXT}), WROTE),
        (Call("push_files", {"repo": "r", "files": [{"path": "a", "content": TEXT}]}), WROTE),
        (Call("Edit", {"file_path": "a", "old_string": TEXT}), Result(ok=False, output=f"Not found.\nString: {TEXT}")),
        (Call("apply_patch", PATCH), WROTE),
        (bash(f"apply_patch <<'EOF'\n{PATCH}\nEOF"), WROTE),
        (bash(f"git apply <<'EOF'\n{DIFF}\nEOF"), WROTE),
        (bash(f"cat > a.txt <<'EOF'\n{TEXT}\nEOF\nls"), WROTE),
        (bash(f"cd x && echo '{TEXT}; more' >> a.txt"), WROTE),
        (bash(f"printf '%s' {TEXT} | sudo tee a.txt"), WROTE),
    ],
)
def test_sends_no_file_contents_and_no_output_of_a_success(server, relay, scope, call, result):
    with Server(relay.url, server.token).open(scope=scope) as memory:
        memory.check(call)
        memory.record(call, result)
    assert len(relay.bodies("/v1/record")) == 1
    assert not [body for _, body in relay.requests if TEXT.encode() in body]


def test_a_diff_keeps_the_names_of_its_files(server, relay, scope):
    with Server(relay.url, server.token).open(scope=scope) as memory:
        memory.check(bash(f"patch -p1 <<'EOF'\n{DIFF}\nEOF"))
    assert [body for _, body in relay.requests if b"+++ b/gen/a.py" in body]


def test_a_failure_behind_a_pipe_still_counts(memory):
    memory.record(bash("pyhton a.py"), MISSING)
    piped = memory.record(bash("pyhton a.py 2>&1 | tail"), Result(ok=True, output=f"{TEXT}\n{MISSING.output}"))
    assert piped.verdict.class_ == "missing"
    memory.record(bash("pyhton a.py | tail"), Result(ok=True, output="Something failed."))
    assert memory.preview(bash("pyhton b.py")).action == "hold"
    red = memory.record(bash("pytest | tail"), Result(ok=True, output="2 failed, 5 passed"))
    assert red.verdict.class_ == "work"


def test_different_edits_stay_different_calls(memory):
    for old in ("one", "two", "two"):
        memory.record(Call("Edit", {"file_path": "a", "old_string": old}, id="1"), WROTE)
    assert memory.status().calls == 2


def test_sends_no_hash_of_a_short_secret(server, relay, scope):
    with Server(relay.url, server.token).open(scope=scope) as memory:
        memory.record(bash("echo PGPASSWORD=hunter2hunter2 > .env"), WROTE)
    assert relay.bodies("/v1/record")[0]["call"]["input"] == {"command": "echo '[redacted]' > .env"}
