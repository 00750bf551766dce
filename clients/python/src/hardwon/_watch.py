"""The check before a call and the record after it, which the decorator and the frameworks' wrappers share."""

from __future__ import annotations

import asyncio
import inspect
import logging
import os
import re
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from ._api.calls import CallOperations
from ._outcome import result_of_error, result_of_value
from ._plain import plain
from ._request import Plan
from .errors import InputError
from .models import Advice, Basis, Call, Result, Turn

log = logging.getLogger("hardwon")

#: A long random run, a UUID or a time in milliseconds. Any other id may be a counter, such as `call_1`.
_UNIQUE_ID = re.compile(r"[A-Za-z\d]{20}|[\da-f]{8}-[\da-f]{4}-[\da-f]{4}-|\d{13}")
#: A framework's clock starts a moment before ours, so a call that is cancelled this near its limit has hit it.
_NEARLY = 0.9

ReadResult = Callable[[Any], Result | None]
#: A session and a scope. Either may be left to the memory.
Place = tuple[str | None, str | None]

#: The field that carries a note in a result that is an object.
NOTE_FIELD = "hardwon"


@dataclass(frozen=True, kw_only=True)
class Handling:
    """How one call is described, and how a hold or a note about it is delivered.

    Attributes:
        describe: The call.
        held: Answers in the tool's place, or raises. Without it, the call is only recorded.
        read: Reads what the tool returned.
        read_error: Reads what it raised. `None` means that the call has no outcome yet.
        note_value: What to return for a value that got a note.
        note_error: Takes the note about an exception. The exception is raised all the same.
        time_limit: Seconds after which the framework cancels the call.
        basis: The present state of what the call depends on.
    """

    describe: Callable[[], Call]
    held: Callable[[Advice], Any] | None
    read: Callable[[Any], Result] = result_of_value
    read_error: Callable[[Exception], Result | None] = result_of_error
    note_value: Callable[[Any, Advice], Any]
    note_error: Callable[[Advice], object] = lambda _note: None
    time_limit: float | None = None
    basis: Basis | None = None


class Watcher:
    """Checks, runs and records. Without a hold or a note, it returns or raises exactly what the tool did."""

    def __init__(
        self,
        memory: CallOperations[Any],
        *,
        agent: str | None,
        cwd: str | os.PathLike[str] | None,
        result: ReadResult | None,
        shadow: bool,
    ) -> None:
        if not isinstance(memory, CallOperations):
            raise TypeError("Expected a memory from hardwon.open() or hardwon.open_async().")
        if not isinstance(shadow, bool):
            raise TypeError("shadow must be True or False.")
        self._memory = memory
        self._agent, self._cwd, self._result, self._shadow = agent, cwd, result, shadow or None
        self._warned_of: set[type] = set()

    def call(self, handling: Handling, tool: Callable[[], Any]) -> Any:
        """Watches a blocking call."""
        run = self._memory._connection.run
        call, hold = run(self._check(handling))
        if hold and handling.held:
            return handling.held(hold)
        started = time.monotonic()
        try:
            value = tool()
        except Exception as error:
            run(self._raised(handling, call, started, error))
            raise
        return run(self._returned(handling, call, started, value))

    async def acall(self, handling: Handling, tool: Callable[[], Awaitable[Any]]) -> Any:
        """Watches an asynchronous call. One that is cancelled has no outcome, unless it ran out of time."""
        run, entered = self._memory._connection.arun, time.monotonic()
        call, hold = await run(self._check(handling))
        if hold and handling.held:
            answer = handling.held(hold)
            return await answer if inspect.isawaitable(answer) else answer
        started = time.monotonic()
        try:
            value = await tool()
        except Exception as error:
            await run(self._raised(handling, call, started, error))
            raise
        except asyncio.CancelledError:
            if (limit := handling.time_limit) and time.monotonic() - entered >= _NEARLY * limit:
                await run(self._raised(handling, call, started, TimeoutError(f"timed out after {limit:g} seconds")))
            raise
        return await run(self._returned(handling, call, started, value))

    async def arefused(self, handling: Handling, read: Callable[[], Result | None]) -> None:
        """Records a call that never reached its tool, if `read` gives a result. A note goes to `note_error`."""
        run = self._memory._connection.arun
        with self._shield():
            if result := read():
                call, _hold = await run(self._check(replace(handling, held=None)))
                if call and (note := await run(self._record(call, time.monotonic(), result))):
                    handling.note_error(note)

    async def atell(self, locate: Callable[[], Place], read: Callable[[], list[Turn]]) -> None:
        """Reports the user's latest message, after the reply that it answers. A subagent's prompt is not the user's."""
        with self._shield():
            if self._agent is None and (exchange := read()):
                session, scope = locate()
                turns = [replace(turn, session=session) for turn in exchange]
                await self._memory._connection.arun(self._seen_from(scope)._tell(turns))

    async def afinish(self, locate: Callable[[], Place]) -> str | None:
        """Asks before a turn ends. Returns the reason why it should go on, if there is one."""
        with self._shield():
            session, scope = locate()
            plan = self._seen_from(scope)._finish(session, agent=self._agent, cwd=self._cwd, shadow=self._shadow)
            advice = await self._memory._connection.arun(plan)
            return None if advice.action == "pass" else advice.message
        return None

    def _seen_from(self, scope: str | None) -> CallOperations[Any]:
        return self._memory if scope is None else CallOperations(self._memory._connection, scope)

    def _check(self, handling: Handling) -> Plan[tuple[Call | None, Advice | None]]:
        call = None
        with self._shield():
            given = handling.describe()
            # Some providers call every call `call_0`, and a repeat with the held call's id would be held again.
            unique = given.id if given.id and _UNIQUE_ID.search(given.id) else None
            # The input is copied now, since the tool may change its arguments.
            call = replace(
                given, input=plain(given.input), id=unique, agent=self._agent, cwd=self._cwd, shadow=self._shadow
            )
            if handling.held and (advice := (yield from self._memory._check(call, handling.basis))).action == "hold":
                return call, advice
        return call, None

    def _returned(self, handling: Handling, call: Call | None, started: float, value: Any) -> Plan[Any]:
        with self._shield():
            is_yet_to_run = inspect.isawaitable(value) or inspect.isgenerator(value) or inspect.isasyncgen(value)
            if call and not is_yet_to_run:
                result = (self._result and self._result(value)) or handling.read(value)
                if note := (yield from self._record(call, started, result)):
                    return handling.note_value(value, note)
        return value

    def _raised(self, handling: Handling, call: Call | None, started: float, error: Exception) -> Plan[None]:
        # LangGraph pauses a run by raising.
        if call is None or is_a(error, "GraphBubbleUp"):
            return
        with self._shield():
            if (result := handling.read_error(error)) and (note := (yield from self._record(call, started, result))):
                handling.note_error(note)

    def _record(self, call: Call, started: float, result: Result) -> Plan[Advice | None]:
        if result.duration_ms is None:
            result = replace(result, duration_ms=round((time.monotonic() - started) * 1000))
        advice = (yield from self._memory._record(call, result)).advice
        return advice if advice.action == "note" else None

    @contextmanager
    def _shield(self) -> Iterator[None]:
        """Turns an error of Hardwon's own, or of a user's callback, into a warning, once for each class."""
        try:
            yield
        except Exception as error:
            tell = log.debug if type(error) in self._warned_of else log.warning
            self._warned_of.add(type(error))
            tell("A call went on without Hardwon. %s: %s", type(error).__name__, error)


def scope_from(option: str | Callable[..., str | None] | None, *context: object) -> str | None:
    """A call's scope. A function must give one, since a default would put several tenants' calls in one scope."""
    if not callable(option):
        return option
    if isinstance(scope := option(*context), str) and scope:
        return scope
    raise InputError("The scope function returned no name.")


def is_a(value: object, *class_names: str) -> bool:
    """`isinstance`, for the classes of frameworks that may not be installed."""
    return any(base.__name__ in class_names for base in type(value).__mro__)


def with_note(value: Any, note: Advice) -> Any:
    """A text or a `dict` that carries the note. Any other value has no room for one, and comes back as it is."""
    if isinstance(value, str):
        return f"{value}\n\n{note.message}" if value else note.message
    return {**value, NOTE_FIELD: note.message} if type(value) is dict else value
