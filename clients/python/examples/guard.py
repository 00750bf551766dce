"""One agent makes a mistake and finds the fix. The next is told before it makes the same one."""

import subprocess

import hardwon


def shell(command: str) -> subprocess.CompletedProcess[str]:
    """Runs a command."""
    return subprocess.run(command, shell=True, capture_output=True, text=True)


# With no arguments, it opens the store that the hooks use, and waits a second at most for an answer.
with hardwon.open(":memory:", timeout=30) as memory:
    monday = memory.guard(shell, session="monday")
    print(monday("nodejs20 --version").stderr, end="")
    print(monday("node --version").stdout, end="")

    tuesday = memory.guard(shell, session="tuesday")
    try:
        tuesday("nodejs20 server.js")
    except hardwon.HoldError as hold:
        print(hold)
