"""Real servers, a relay that can misbehave, and a few tools."""

import http.client
import json
import os
import subprocess
import sys
import textwrap
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Literal

import hardwon
from hardwon import Call, Result

#: No test may depend on how busy the machine is.
PATIENT = 60.0
MISSING = Result(ok=False, exit_code=127, output="sh: 1: pyhton: not found")
WORKED = Result(ok=True, exit_code=0)


@dataclass
class Server:
    url: str
    token: str

    def open(self, opener=hardwon.open, **options):
        return opener(self.url, **{"token": self.token, "timeout": PATIENT, **options})


def command_line(*args):
    return ["node", os.environ["HARDWON_BIN"], *args]


def claude_hook(command, cwd, *options):
    """What Claude Code's hook says before a command."""
    event = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": str(cwd), "tool_name": "Bash"}
    event["tool_input"] = {"command": command}
    return subprocess.check_output(command_line("hook", "claude-code", *options), input=json.dumps(event), text=True)


@contextmanager
def serve(store):
    command = command_line("serve", "--store", store, "--port", "0", "--json", "--attached")
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield Server(**json.loads(process.stdout.readline()))


def shell(command: str):
    """Runs a command."""
    return subprocess.run(command, shell=True, capture_output=True, text=True)


def forecast(city: str, days: int = 1, unit: Literal["celsius", "fahrenheit"] = "celsius"):
    """Gives the weather."""
    return "sunny"


#: Arguments that it refuses, with the claim of the rule that each should make.
INVALID_FORECASTS = [
    ({"days": 2}, "tool `forecast` without `city` is refused"),
    ({"city": 7}, "`forecast city as number` has the wrong type"),
    ({"city": "Oslo", "days": "many"}, "`forecast days=many` is not valid"),
    ({"city": "celsius", "unit": "kelvin"}, "`forecast unit=kelvin` is not valid"),
]


def bash(command, **fields):
    return Call("shell", {"command": command}, **fields)


def learn_typo(memory, **fields):
    """Teaches that `pyhton` is missing, and that `python3` works."""
    memory.record(bash("pyhton build.py", session="earlier", **fields), MISSING)
    memory.record(bash("python3 build.py", session="earlier", **fields), WORKED)


def ledger(memory, folder):
    """The calls that the memory's scope holds, in order of arrival."""
    memory.export(folder / "ledger.jsonl")
    lines = [json.loads(line) for line in (folder / "ledger.jsonl").read_bytes().splitlines()]
    return [{"at": line["at"], **line["body"]} for line in lines if line.get("type") == "call"]


def shadowed(memory):
    """How each call that shadow mode would have held then ended, the oldest first."""
    return [hold.outcome.result for hold in reversed(memory.log(outcome="shadow").holds)]


def run_script(source, **options):
    command = [sys.executable, "-c", textwrap.dedent(source)]
    return subprocess.run(command, capture_output=True, text=True, timeout=2 * PATIENT, **options)


class Relay(ThreadingHTTPServer):
    """Stands before a server, and keeps the requests that it gets. `fault` says how it fails them."""

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), _Forwarder)
        self.target = target
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.fault = None
        self.requests = []
        self.reached = threading.Event()
        self.released = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *details):
        self.released.set()
        self.shutdown()
        super().__exit__(*details)

    def bodies(self, path):
        return [json.loads(body) for seen, body in self.requests if seen.startswith(path)]


class _Forwarder(BaseHTTPRequestHandler):
    def do_POST(self):
        relay, fault = self.server, self.server.fault
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        relay.requests.append((self.path, body))
        relay.reached.set()
        if fault == "hangs":
            relay.released.wait()
        elif fault == "redirects":
            self.answer(307, b"", location=f"{relay.url}/elsewhere")
        elif fault == "is unavailable":
            self.answer(502, b"<h1>Bad Gateway</h1>")
        elif fault == "shuts us out":
            self.answer(403, b"<h1>Connect to the VPN</h1>")
        elif fault == "chokes on poison" and b"poison" in body:
            self.answer(500, b'{"error": {"code": "internal", "message": "It choked."}}')
        elif fault == "cuts the answer short":
            self.answer(200, b'event: draft\ndata: {"by": "me"}\n\n', **{"content-length": 1000})
        elif fault == "is another program":
            self.answer(200, b'{"hello": "world"}')
        elif fault != "hangs up":
            upstream = http.client.HTTPConnection(relay.target.removeprefix("http://"))
            upstream.request(self.command, self.path, body, {"authorization": self.headers["authorization"]})
            response = upstream.getresponse()
            answer = response.read()
            upstream.close()
            if fault != "loses the answer":
                self.answer(response.status, answer)

    def do_GET(self):
        self.do_POST()

    def answer(self, status, body, **headers):
        self.send_response(status)
        for name, value in {"content-length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
