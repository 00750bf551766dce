"""Who is believed, and who is let in."""

from __future__ import annotations

import builtins
from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from .._request import Plan, Request
from ..models import IssuedToken, Policy, Role, Source, Token, Trust
from .section import Mode, Section, operation, segment


class Sources(Section[Mode]):
    """The trust that each source has earned."""

    @operation
    def get(self, source: str) -> Plan[Trust]:
        """A source's trust."""
        return self._get("/v1/trust", Trust, {"source": source})

    @operation
    def list(self) -> Plan[builtins.list[Source]]:
        """Every source, with its trust and what became of its events."""
        return self._get("/v1/trust/sources", list[Source])

    @operation
    def show(self, source: str) -> Plan[Source]:
        """A source, with the latest evidence about it."""
        return self._get("/v1/trust/evidence", Source, {"source": source})

    @operation
    def report(self, source: str, verdict: Literal["good", "bad"]) -> Plan[Trust]:
        """Gives the owner's word on a source."""
        return self._post("/v1/trust/report", Trust, {"source": source, "verdict": verdict}, timeout=None)

    @operation
    def admit(self, source: str) -> Plan[int]:
        """Compiles what a source has said so far below the gate, and returns the number of events."""
        return self._post("/v1/trust/admit", int, {"source": source}, key="admitted", timeout=None)

    @operation
    def policy(
        self, *, alpha: float | None = None, beta: float | None = None, threshold: float | None = None
    ) -> Plan[Policy]:
        """How evidence moves trust, and how much admits a source. Numbers that are given are changed first."""
        if alpha is None and beta is None and threshold is None:
            return self._get("/v1/trust/policy", Policy)
        return self._post("/v1/trust/policy", Policy, {"alpha": alpha, "beta": beta, "threshold": threshold})


class Tokens(Section[Mode]):
    """The server's tokens."""

    @operation
    def issue(
        self,
        source: str,
        *,
        role: Role = "agent",
        scopes: Sequence[str] | None = None,
        expires_at: datetime | None = None,
        vouch: bool = False,
    ) -> Plan[IssuedToken]:
        """Issues a token, by default for every scope. With `vouch`, what its source reports is learned from at once."""
        body = {"source": source, "role": role, "scopes": scopes, "expires_at": expires_at, "vouch": vouch}
        return self._post("/v1/tokens", IssuedToken, body)

    @operation
    def list(self) -> Plan[builtins.list[Token]]:
        """Every token that has been issued."""
        return self._get("/v1/tokens", list[Token])

    @operation
    def revoke(self, id: str) -> Plan[Token]:
        """Revokes a token, at once and on every server."""
        token: Token = yield Request("DELETE", f"/v1/tokens/{segment(id)}", Token)
        return token
