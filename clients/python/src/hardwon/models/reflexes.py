"""Examples of what requests mean, and the reflexes that they give."""

from dataclasses import KW_ONLY, dataclass, field
from datetime import datetime
from typing import Any, Literal


@dataclass(frozen=True)
class Example:
    """A request and what it means, perhaps with a response or the id of a procedure to follow."""

    text: str
    intent: str
    _: KW_ONLY
    response: str | None = None
    procedure: str | None = None


@dataclass(frozen=True, kw_only=True)
class Taught:
    """Whether an example will be learned from, and if not, why."""

    admitted: bool
    reason: Literal["untrusted", "frozen", "forgotten"] | None = None
    id: str | None = None
    conflicts: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Judged:
    """Whether feedback counted, and the reflexes that it retired."""

    admitted: bool
    retired: list[str]
    reason: Literal["untrusted", "frozen"] | None = None


@dataclass(frozen=True, kw_only=True)
class Entity:
    """A value in a request."""

    type: str
    text: str


@dataclass(frozen=True, kw_only=True)
class Answer:
    """What a reflex makes of a request."""

    id: str
    intent: str
    pattern: str
    entities: list[Entity]
    response: str | None = None
    procedure: str | None = None


@dataclass(frozen=True, kw_only=True)
class Draft:
    """A proposed answer to the request `text`.

    `extra` holds a planner's own fields, or a reflex's `id`, `pattern` and `entities`, as JSON.
    """

    by: str = "planner"
    text: str | None = None
    session: str | None = None
    intent: str | None = None
    response: str | None = None
    procedure: str | None = None
    extra: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class ReflexRecord:
    """How a reflex's answers were judged."""

    right: int
    wrong: int


@dataclass(frozen=True, kw_only=True)
class Reflex:
    """A readable rule: these words mean this intent."""

    id: str
    scope: str
    pattern: str
    intent: str
    status: Literal["active", "retired"]
    support: int
    against: int
    record: ReflexRecord


@dataclass(frozen=True, kw_only=True)
class _StoredExample(Example):
    id: str
    at: datetime
    source: str


@dataclass(frozen=True, kw_only=True)
class ReflexEvidence(_StoredExample):
    """An example for or against a reflex."""

    seq: int
    times: int


@dataclass(frozen=True, kw_only=True)
class ReflexExplanation(Reflex):
    """What `why` says of a reflex."""

    kind: Literal["reflex"]
    about: Literal["rule"]
    examples: list[ReflexEvidence]
    counter_examples: list[ReflexEvidence]
    response: str | None = None
    procedure: str | None = None


@dataclass(frozen=True, kw_only=True)
class ExampleExplanation(_StoredExample):
    """What `why` says of an example."""

    kind: Literal["reflex"]
    about: Literal["example"]
    scope: str
    barred: Literal["untrusted", "frozen", "rolled back"] | None = None
