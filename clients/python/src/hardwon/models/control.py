"""Trust, tokens, checkpoints and the state of the store."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from .rules import Counts

Role = Literal["agent", "reviewer", "owner"]
State = Literal["running", "frozen"]


@dataclass(frozen=True, kw_only=True)
class Trust:
    """Three shares that sum to 1. `score` is `positive` less `negative`."""

    positive: float
    negative: float
    uncertainty: float
    score: float


@dataclass(frozen=True, kw_only=True)
class Policy:
    """How far good (`alpha`) and bad (`beta`) evidence move trust, and the score that admits a source."""

    alpha: float
    beta: float
    threshold: float


@dataclass(frozen=True, kw_only=True)
class TrustEvidence:
    """One piece of evidence about a source."""

    at: datetime
    by: str
    good: bool
    claim: str | None = None


@dataclass(frozen=True, kw_only=True)
class Source(Trust):
    """A source's trust, and what became of its events. Only `trust.show` fills in `evidence`."""

    source: str
    standing: Literal["pinned", "trusted", "unknown", "mixed", "distrusted"]
    good: int
    bad: int
    admitted: int
    untrusted: int
    frozen: int
    evidence: list[TrustEvidence] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class _Grant:
    id: str
    source: str
    role: Role
    #: `None` for every scope.
    scopes: list[str] | None = None


@dataclass(frozen=True, kw_only=True)
class Identity(_Grant):
    """Who a token speaks as, whether it is learned from, and the `scope` of things that name none."""

    scope: str
    trusted: bool
    state: State


@dataclass(frozen=True, kw_only=True)
class Token(_Grant):
    """What is kept of a token."""

    issued_at: datetime
    expires_at: datetime | None = None
    revoked_at: datetime | None = None


@dataclass(frozen=True, kw_only=True)
class IssuedToken(Token):
    """A new token, with its secret, which is shown this once."""

    token: str = field(repr=False)
    trusted: bool


@dataclass(frozen=True, kw_only=True)
class Checkpoint:
    """A named state to roll back to."""

    id: str
    name: str
    at: datetime
    events_since: int


@dataclass(frozen=True, kw_only=True)
class Change:
    """A rule, a reflex or an item that a rollback removes or restores."""

    id: str
    kind: str
    text: str


@dataclass(frozen=True, kw_only=True)
class Rollback:
    """What a rollback changed, or would."""

    scopes: list[str]
    checkpoint: str
    applied: bool
    removed: list[Change]
    restored: list[Change]


@dataclass(frozen=True, kw_only=True)
class Rebuilt:
    """How much was derived afresh."""

    scopes: int
    events: int


@dataclass(frozen=True, kw_only=True)
class RuleCounts:
    """Rules by status."""

    active: int
    watching: int
    retired: int


@dataclass(frozen=True, kw_only=True)
class Store:
    """The store. Its `location` is empty but for an owner of every scope."""

    location: str
    bytes: int


@dataclass(frozen=True, kw_only=True)
class Status(Counts):
    """What the memory holds."""

    state: State
    compiled_rules: int
    rules: RuleCounts
    reflexes: int
    knowledge: int
    pending_reviews: int
    admitted: int
    rejected: int
    events: int
    store: Store
