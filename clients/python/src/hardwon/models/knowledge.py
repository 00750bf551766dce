"""What people have said: lessons, procedures and facts."""

from dataclasses import KW_ONLY, dataclass, field
from datetime import datetime
from typing import Literal

KnowledgeStatus = Literal["candidate", "active", "superseded", "rejected"]


@dataclass(frozen=True)
class Turn:
    """One message of a conversation. `session` is by default the memory's."""

    role: Literal["user", "assistant"]
    text: str
    _: KW_ONLY
    session: str | None = None
    at: datetime | None = None


@dataclass(frozen=True, kw_only=True)
class Forbid:
    """Holds a command."""

    command: str
    instead: str | None = None
    type: Literal["forbid"] = "forbid"


@dataclass(frozen=True, kw_only=True)
class Require:
    """Holds a command that lacks a flag."""

    command: str
    flag: str
    type: Literal["require"] = "require"


@dataclass(frozen=True, kw_only=True)
class Order:
    """Holds the command `before` until `first` has run."""

    first: str
    before: str
    type: Literal["order"] = "order"


Binding = Forbid | Require | Order


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """A verbatim quote, and where it stands. `start` and `end` count UTF-16 code units."""

    quote: str
    session: str | None = None
    turn: int | None = None
    start: int | None = None
    end: int | None = None
    event: int | None = None
    at: datetime | None = None
    file: str | None = None
    line: int | None = None


@dataclass(frozen=True, kw_only=True)
class Conflict:
    """Another item that says otherwise."""

    id: str
    text: str
    newer: bool = False


@dataclass(frozen=True, kw_only=True)
class Edit:
    """A reviewer's changes to an item. Repeating a call that a `strict` item holds does not let it through."""

    text: str | None = None
    bindings: list[Binding] | None = None
    strict: bool | None = None
    name: str | None = None
    steps: list[str] | None = None
    critical_step: str | None = None


@dataclass(frozen=True, kw_only=True)
class Decision:
    """One review of an item."""

    action: Literal["promote", "reject", "supersede", "restate", "edit"]
    event: int
    at: datetime
    by: str | None = None
    edit: Edit | None = None
    undone_at: datetime | None = None


@dataclass(frozen=True, kw_only=True)
class _Item:
    id: str
    text: str
    status: KnowledgeStatus
    evidence: list[Evidence]
    confidence: float
    extractor: str
    bindings: list[Binding] = field(default_factory=list)
    scope: str | None = None
    source: str | None = None
    at: datetime | None = None
    untrusted: bool = False
    edited: bool = False
    strict: bool = False
    superseded_by: str | None = None
    conflicts: list[Conflict] = field(default_factory=list)
    #: Only `why` fills this in.
    history: list[Decision] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Lesson(_Item):
    """A trigger, its consequence, and the step that it warns about."""

    kind: Literal["lesson"]
    trigger: str
    consequence: str | None = None
    step: str | None = None
    procedure: str | None = None


@dataclass(frozen=True, kw_only=True)
class Procedure(_Item):
    """Ordered steps, kept whole."""

    kind: Literal["procedure"]
    steps: list[str]
    lessons: list[Lesson]
    name: str | None = None
    critical_step: str | None = None
    notes: str | None = None


@dataclass(frozen=True, kw_only=True)
class Fact(_Item):
    """A statement of some `type`, such as `preference` or `project`."""

    kind: Literal["fact"]
    type: str
    stance: str | None = None


Knowledge = Lesson | Procedure | Fact


@dataclass(frozen=True, kw_only=True)
class Context:
    """Text to put before a prompt, and the items that it came from."""

    text: str
    ids: list[str]


@dataclass(frozen=True, kw_only=True)
class Forgotten:
    """What was erased."""

    ids: list[str]
    events: int
