"""Teaching and asking reflexes."""

from __future__ import annotations

from collections.abc import Iterable

from .._request import Plan
from ..models import Answer, Draft, Example, Judged, Reflex, Taught
from .section import Mode, Section, operation


class ReflexOperations(Section[Mode]):
    """Reflexes: readable rules that say what a request means."""

    @operation
    def teach(
        self, text: str, intent: str, *, response: str | None = None, procedure: str | None = None
    ) -> Plan[Taught]:
        """Adds an example of what a request means."""
        return self._post("/v1/teach", Taught, vars(Example(text, intent, response=response, procedure=procedure)))

    @operation
    def teach_all(self, examples: Iterable[Example]) -> Plan[list[Taught]]:
        """Adds many examples. If one is unfit, none is stored."""
        return self._post("/v1/teach-all", list[Taught], {"examples": list(examples)}, timeout=None)

    @operation
    def bootstrap(self, examples: Iterable[Example]) -> Plan[list[Taught]]:
        """Loads curated examples, each of which answers at once."""
        return self._post("/v1/bootstrap", list[Taught], {"examples": list(examples)}, timeout=None)

    @operation
    def respond(self, text: str) -> Plan[Answer | None]:
        """What a request means, if a reflex is sure."""
        return self._post("/v1/respond", Answer | None, {"text": text})

    @operation
    def feedback(self, text: str, intent: str, *, good: bool) -> Plan[Judged]:
        """Judges an answer."""
        return self._post("/v1/feedback", Judged, {"text": text, "intent": intent, "good": good})

    @operation
    def perceive(self, text: str, *, session: str | None = None) -> Plan[Draft | None]:
        """Takes a live turn. If a reflex answers it, the draft is published and returned."""
        return self._post("/v1/perceive", Draft | None, {"text": text, "session": session or self._connection.session})

    @operation
    def reflexes(
        self,
        *,
        intent: str | None = None,
        search: str | None = None,
        limit: int | None = None,
        offset: int | None = None,
        all: bool | None = None,
    ) -> Plan[list[Reflex]]:
        """A page of active reflexes, the best supported first. `search` is text in a pattern or an intent."""
        query = {"intent": intent, "search": search, "limit": limit, "offset": offset, "all": all}
        return self._get("/v1/reflexes", list[Reflex], query)
