"""Lessons, procedures and facts."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal

from .._request import Plan
from ..models import Binding, Context, Edit, Forgotten, Knowledge, KnowledgeStatus, Run, Stepped, Turn
from .section import Mode, Section, operation, segment


class KnowledgeOperations(Section[Mode]):
    """Keeping, reviewing and recalling what people have said."""

    @operation
    def extract(self, turns: Iterable[Turn]) -> Plan[list[Knowledge]]:
        """The lessons, procedures and facts in some turns. Nothing is stored."""
        return self._post("/v1/extract", list[Knowledge], {"turns": self._in_session(turns)})

    @operation
    def ingest(self, turns: Iterable[Turn]) -> Plan[list[Knowledge]]:
        """Keeps turns, and returns the new candidates that they give. Those take effect only after review."""
        return self._post("/v1/ingest", list[Knowledge], {"turns": self._in_session(turns)}, key="candidates")

    @operation
    def ingest_instructions(self, text: str, *, file: str) -> Plan[list[Knowledge]]:
        """Proposes what the text of an instruction file, such as AGENTS.md, teaches. `file` is its name."""
        return self._post("/v1/instructions", list[Knowledge], {"text": text, "file": file}, key="candidates")

    @operation
    def remember(
        self,
        text: str,
        *,
        session: str | None = None,
        bindings: Sequence[Binding] | None = None,
        strict: bool | None = None,
    ) -> Plan[Knowledge]:
        """Keeps words exactly: active at once for an owner, and as a candidate for anyone else."""
        body = {"text": text, "session": session, "bindings": bindings, "strict": strict}
        return self._post("/v1/remember", Knowledge, body)

    @operation
    def propose(self, text: str, *, session: str | None = None) -> Plan[Knowledge]:
        """Keeps words exactly, as a candidate. Use it for a model's words."""
        return self._post("/v1/propose", Knowledge, {"text": text, "session": session})

    @operation
    def recall(self, query: str, *, limit: int | None = None, embeddings: bool | None = None) -> Plan[list[Knowledge]]:
        """Active items, best first. With `embeddings=False`, by full text alone."""
        return self._post("/v1/recall", list[Knowledge], {"query": query, "limit": limit, "embeddings": embeddings})

    @operation
    def context(self, prompt: str) -> Plan[Context | None]:
        """The procedure or few items that a prompt calls for, if any."""
        return self._post("/v1/context", Context | None, {"prompt": prompt})

    @operation
    def knowledge(
        self,
        *,
        status: KnowledgeStatus | None = None,
        kind: Literal["lesson", "procedure", "fact"] | None = None,
        search: str | None = None,
        limit: int | None = None,
        offset: int | None = None,
        all: bool | None = None,
    ) -> Plan[list[Knowledge]]:
        """A page of items, the surest first. `search` is text in an item's words."""
        query = {"status": status, "kind": kind, "search": search, "limit": limit, "offset": offset, "all": all}
        return self._get("/v1/knowledge", list[Knowledge], query)

    @operation
    def review(
        self,
        id: str,
        action: Literal["promote", "reject", "edit", "supersede", "undo"],
        *,
        edit: Edit | None = None,
        supersedes: Sequence[str] | None = None,
    ) -> Plan[Knowledge]:
        """Promotes, rejects or edits an item, or undoes its last review. A promotion supersedes its conflicts."""
        body = {"action": action, "supersedes": supersedes, **vars(edit or Edit())}
        return self._post(f"/v1/knowledge/{segment(id)}/review", Knowledge, body)

    @operation
    def forget(self, id: str) -> Plan[Forgotten]:
        """Erases an item, a rule, a reflex or a call, with the words that it came from."""
        return self._post("/v1/forget", Forgotten, {"id": id}, timeout=None)

    @operation
    def forget_session(self, session: str, *, source: str | None = None) -> Plan[Forgotten]:
        """Erases a session, with all that rests on it. Without `source`, every source's session of that name goes."""
        return self._post("/v1/forget/session", Forgotten, {"session": session, "source": source}, timeout=None)

    @operation
    def forget_scope(self, scope: str) -> Plan[Forgotten]:
        """Erases a scope, with everything in it."""
        return self._post("/v1/forget/scope", Forgotten, {"name": scope}, timeout=None)

    def _in_session(self, turns: Iterable[Turn]) -> list[Turn]:
        return [replace(turn, session=self._connection.session) if turn.session is None else turn for turn in turns]


class Runs(Section[Mode]):
    """Following a procedure step by step."""

    @operation
    def start(self, procedure: str) -> Plan[Run]:
        """Begins a run of an active procedure, given its id."""
        return self._post("/v1/runs", Run, {"procedure": procedure})

    @operation
    def get(self, id: str) -> Plan[Run]:
        """How far a run has got."""
        return self._get(f"/v1/runs/{segment(id)}", Run)

    @operation
    def step(self, id: str, step: int, *, force: bool = False) -> Plan[Stepped]:
        """Marks a step as done. Unless forced, one that skips any is not accepted."""
        return self._post(f"/v1/runs/{segment(id)}/steps", Stepped, {"step": step, "force": force})
