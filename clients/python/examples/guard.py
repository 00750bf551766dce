"""One agent makes a mistake and finds the fix. The next is told before it makes the same one."""

import subprocess

import hardwon


def shell(command: str) -> subprocess.CompletedProcess[str]:
    """Runs a command."""
    return subprocess.run(command, shell=True, capture_output=True, text=True)


# Without an argument, it opens the store that the command line and the hooks use.
with hardwon.open(":memory:") as memory:
    monday = memory.guard(shell, session="monday")
    print(monday("nodejs20 --version").stderr, end="")
    print(monday("node --version").stdout, end="")

    tuesday = memory.guard(shell, session="tuesday")
    try:
        tuesday("nodejs20 server.js")
    except hardwon.HoldError as hold:
        print(hold)
