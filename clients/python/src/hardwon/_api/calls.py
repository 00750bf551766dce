"""Checking a call before it runs, recording how it ended, and asking before a turn ends."""

from __future__ import annotations

import math
import os
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timezone
from typing import Any, Literal

from .._contents import needed_output, without_contents
from .._machine import look_for, this_machine
from .._plain import clip, plain
from .._redaction import without_secrets_of
from .._repository import find_checkout, read_branch
from .._request import Plan, Request, send
from ..models import Advice, Call, Check, Recorded, Result, ThingState, Turn, WrittenRule
from .section import Mode, Section, operation

PASS = Advice(action="pass")


@dataclass(frozen=True, kw_only=True)
class Question:
    """Before a hold, the server asks whether a missing program or path is still missing."""

    action: Literal["ask"]
    sought: list[dict[str, str]] = field(default_factory=list)


class CallOperations(Section[Mode]):
    """Checking and recording."""

    @operation
    def check(self, call: Call, *, basis: Mapping[str, ThingState] | None = None) -> Plan[Advice]:
        """Ask before a call. Asking again about a held call lets it through. A server that is away gives `pass`.

        Args:
            call: The call that is about to run.
            basis: The present state of what it touches. A rule that depended on another state is retired.
        """
        return self._check(call, basis)

    @operation
    def record(self, call: Call, result: Result) -> Plan[Recorded]:
        """Report how a call ended. If the server is away, the outcome waits on disk and is sent later."""
        return self._record(call, result)

    @operation
    def preview(self, call: Call, *, basis: Mapping[str, ThingState] | None = None) -> Plan[Advice]:
        """What `check` would say of a first attempt. Nothing is stored, and a server that is away is an error."""
        return self._consult("/v1/preview", call, basis, send)

    @operation
    def finish(
        self,
        session: str | None = None,
        *,
        agent: str | None = None,
        cwd: str | os.PathLike[str] | None = None,
        at: datetime | None = None,
        shadow: bool | None = None,
    ) -> Plan[Advice]:
        """Ask before a turn ends. A `hold` means that it should go on, and is given at most once a turn.

        A server that is away gives `pass`.

        Args:
            session: The conversation. By default, the one that calls have if they name none.
            agent: Only this subagent's part of the turn counts.
            cwd: The folder that the session works in.
            at: By default, now.
            shadow: Gives `pass`, and only logs what would have been held.
        """
        return self._finish(session, agent=agent, cwd=cwd, at=at, shadow=shadow)

    @operation
    def compacted(
        self, session: str | None = None, *, agent: str | None = None, at: datetime | None = None
    ) -> Plan[None]:
        """Report that a session's context was summarised, so that its holds and reminders are given again.

        A server that is away is not told.
        """
        body = {"session": session or self._connection.session, "agent": agent, "at": at}
        yield from self._connection.spool.ask(self._posting("/v1/compacted", None, body))

    @operation
    def flush(self) -> Plan[int]:
        """Try now to send the outcomes that wait, and return how many still do."""
        return self._connection.spool.flush(math.inf)

    def _check(self, call: Call, basis: Mapping[str, ThingState] | None = None) -> Plan[Advice]:
        return self._consult("/v1/check", call, basis, self._connection.spool.ask)

    def _finish(self, session: str | None, **fields: object) -> Plan[Advice]:
        body = {"session": session or self._connection.session, **fields}
        return (yield from self._connection.spool.ask(self._posting("/v1/finish", Advice, body))) or PASS

    def _tell(self, exchange: list[Turn]) -> Plan[None]:
        """An application's users do not speak to Hardwon, so their words are stored only where a rule needs them."""
        ask = self._connection.spool.ask
        rules = (yield from ask(self._posting("/v1/written-rules", list[WrittenRule], {}))) or []
        if any(isinstance(each, Check) and each.asked for rule in rules if not rule.gone for each in rule.bindings):
            yield from ask(self._posting("/v1/ingest", None, {"turns": exchange}))

    def _consult(
        self, path: str, call: Call, basis: Mapping[str, ThingState] | None, ask: Callable[[Request], Plan[Any]]
    ) -> Plan[Advice]:
        """Asks about a call, and answers the server's question about this machine."""
        body = {"call": self._describe(call, []), "basis": basis}
        # Another machine's programs and files cannot be looked for from here.
        asks = ["findings"] if call.machine in (None, this_machine()) else []
        answer = yield from ask(self._posting(path, Question | Advice, {**body, "asks": asks}))
        if isinstance(answer, Question):
            findings = list(look_for(answer.sought))
            answer = yield from ask(self._posting(path, Advice, {**body, "findings": findings}))
        return answer or PASS

    def _record(self, call: Call, result: Result) -> Plan[Recorded]:
        dropped: list[str] = []
        described = self._describe(call, dropped)
        if isinstance(result.output, str):
            result = replace(result, output=clip(without_secrets_of(plain(call.input), result.output)))
            result = replace(result, output=needed_output(str(call.tool), described["input"], result, dropped))
        body = {"call": described, "result": result, "delivery": str(uuid.uuid4())}
        answer = yield from self._connection.spool.deliver(self._posting("/v1/record", Recorded, body))
        return answer or Recorded(advice=PASS)

    def _describe(self, call: Call, dropped: list[str]) -> dict[str, Any]:
        """A call as it is sent. The file contents that it leaves out are added to `dropped`."""
        machine = this_machine() if call.machine is None else call.machine
        checkout = find_checkout(call.cwd) if call.cwd and machine == this_machine() else None
        defaults = {
            "session": self._connection.session,
            "machine": machine,
            "at": datetime.now(timezone.utc),
            "checkout": checkout,
            "branch": checkout and read_branch(checkout),
        }
        given = {
            name: value for fields in (defaults, vars(call)) for name, value in fields.items() if value is not None
        }
        return {**given, "input": without_contents(str(call.tool), plain(call.input), dropped)}
