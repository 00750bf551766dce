"""Reading and reviewing what failures have taught."""

from __future__ import annotations

from .._request import Plan
from ..models import Day, Report, Rule, RulePage, RuleStatus
from .section import Mode, Section, operation, segment


class RuleOperations(Section[Mode]):
    """Rules. With `all`, a listing covers every scope within reach, unless the memory names one."""

    @operation
    def rules(
        self,
        *,
        status: RuleStatus | None = None,
        search: str | None = None,
        since: str | None = None,
        limit: int | None = None,
        after: str | None = None,
        all: bool | None = None,
    ) -> Plan[RulePage]:
        """A page of rules, those with the most failures first. `search` looks in the claim, call, error and fix."""
        query = {"status": status, "search": search, "since": since, "limit": limit, "after": after, "all": all}
        return self._get("/v1/rules", RulePage, query)

    @operation
    def report(self, *, limit: int | None = None, all: bool | None = None) -> Plan[Report]:
        """The costliest repeats, their fixes, and what deserves a real repair."""
        return self._get("/v1/report", Report, {"limit": limit, "all": all})

    @operation
    def activity(self, *, all: bool | None = None) -> Plan[list[Day]]:
        """Calls, failures, repeats and holds for each day that had any."""
        return self._get("/v1/activity", list[Day], {"all": all})

    @operation
    def mute(self, id: str) -> Plan[Rule]:
        """Silences a rule. It is still scored."""
        return self._post(f"/v1/rules/{segment(id)}/mute", Rule)

    @operation
    def unmute(self, id: str) -> Plan[Rule]:
        """Lets a muted rule speak again."""
        return self._post(f"/v1/rules/{segment(id)}/unmute", Rule)

    @operation
    def approve(self, id: str) -> Plan[Rule]:
        """Lets a rule offer a fix that removes a safeguard."""
        return self._post(f"/v1/rules/{segment(id)}/approve", Rule)
