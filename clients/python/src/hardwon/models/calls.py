"""A tool call, how it ended, and what Hardwon says of it."""

import os
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from datetime import datetime
from typing import Literal


@dataclass(frozen=True)
class Call:
    """One tool call, as the agent made it.

    Attributes:
        tool: Its name. Shell, SQL and file tools are recognised by name and by the shape of their input.
        input: Any value. What is not JSON is turned into it.
        session: The conversation. By default, one for as long as the memory is open.
        id: The same call reported twice under one id counts once.
        agent: The subagent that made the call.
        scope: Where a lesson from it holds. By default the memory's.
        machine: Where it ran. By default `HARDWON_MACHINE`, else the host's name or the container's image.
        cwd: The folder that it ran in.
        at: By default, now.
    """

    tool: str
    input: object
    _: KW_ONLY
    session: str | None = None
    id: str | None = None
    agent: str | None = None
    scope: str | None = None
    machine: str | None = None
    cwd: str | os.PathLike[str] | None = None
    at: datetime | None = None


@dataclass(frozen=True, kw_only=True)
class ThingState:
    """The state of something that a call touches, such as a table. `version` changes when its definition does."""

    version: str
    rows: float | None = None


@dataclass(frozen=True, kw_only=True)
class Result:
    """How a call ended.

    Attributes:
        ok: Whether it worked.
        output: What it printed, or its error's message.
        exit_code: A process's.
        code: An error code, such as a SQLSTATE, an errno's name or an HTTP status.
        duration_ms: How long it took.
        inferred: `ok` was guessed from the text.
        declined: The call was refused or cancelled.
        basis: For a failure, the state of what it rested on, by name.
    """

    ok: bool
    output: str | None = None
    exit_code: int | None = None
    code: str | None = None
    duration_ms: float | None = None
    inferred: bool | None = None
    declined: bool | None = None
    basis: Mapping[str, ThingState] | None = None


@dataclass(frozen=True, kw_only=True)
class Fix:
    """What worked. `use` stood in place of the culprit or before it, and `example` is the whole call."""

    kind: Literal["replace", "drop", "add", "bound", "before", "rewrite"]
    example: str
    use: str | None = None
    drop: str | None = None
    argument: str | None = None


@dataclass(frozen=True, kw_only=True)
class Advice:
    """A `hold` means that the call should not run, and a `note` goes beside its result. A `pass` has no words."""

    action: Literal["pass", "note", "hold"]
    id: str = ""
    message: str = ""
    fix: Fix | None = None


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """The kind of an outcome, such as `ok`, `missing` or `timeout`."""

    class_: str


@dataclass(frozen=True, kw_only=True)
class Recorded:
    """What `record` made of a result. There is only advice while the outcome waits to be sent.

    `admitted` says whether the trust gate let the outcome in, to be learned from, and `reason` why not.
    """

    advice: Advice
    verdict: Verdict | None = None
    admitted: bool | None = None
    reason: Literal["untrusted", "frozen"] | None = None
