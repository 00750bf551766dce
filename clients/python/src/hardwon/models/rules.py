"""What failures have taught."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from .calls import Fix

RuleStatus = Literal["watching", "active", "retired"]


@dataclass(frozen=True, kw_only=True)
class Culprit:
    """The part of a call that a rule blames."""

    kind: str
    name: str


@dataclass(frozen=True, kw_only=True)
class RuleRecord:
    """How a rule's predictions have turned out."""

    predicted: int
    right: int
    wrong: int


@dataclass(frozen=True, kw_only=True)
class RiskyFix(Fix):
    """A fix that removes a safeguard, and waits for approval."""

    risk: str


@dataclass(frozen=True, kw_only=True)
class Rule:
    """A claim that some calls fail. `reason` says why it has its status, and `call` is the latest that failed."""

    id: str
    scope: str
    status: RuleStatus
    reason: str
    muted: bool
    class_: str
    claim: str
    culprit: Culprit
    machine: str
    role: str | None = None
    failures: int
    sessions: int
    lost_calls: int
    lost_ms: float
    first_at: datetime
    last_at: datetime
    call: str
    error: str
    record: RuleRecord
    confidence: float
    fix: Fix | None = None
    risky_fix: RiskyFix | None = None


@dataclass(frozen=True, kw_only=True)
class RulePage:
    """Some rules. Pass `next` as `after` for the next page; the last has none."""

    rules: list[Rule]
    total: int
    next: str | None = None


@dataclass(frozen=True, kw_only=True)
class Overridden:
    """Held calls that were run anyway, by how they ended."""

    failed: int
    worked: int


@dataclass(frozen=True, kw_only=True)
class Counts:
    """What a report and a status both count. `lasting` failures say something lasting about their call."""

    scopes: list[str]
    sessions: int
    calls: int
    failures: int
    lasting: int
    repeats: int
    holds: int
    overridden: Overridden
    verdicts: dict[str, int]


@dataclass(frozen=True, kw_only=True)
class Defect:
    """A rule whose cause deserves a real repair."""

    rule: Rule
    repair: str


@dataclass(frozen=True, kw_only=True)
class Report(Counts):
    """The costliest repeats, and their fixes."""

    costliest: list[Rule]
    fixed: list[Rule]
    defects: list[Defect]
    awaiting_approval: list[Rule]


@dataclass(frozen=True, kw_only=True)
class Day:
    """One day's counts, in UTC."""

    day: str
    calls: int
    failures: int
    repeats: int
    holds: int


@dataclass(frozen=True, kw_only=True)
class _Sighting:
    id: str
    at: datetime
    source: str
    text: str
    session: str | None = None
    output: str | None = None
    exit_code: int | None = None


@dataclass(frozen=True, kw_only=True)
class RuleEvidence(_Sighting):
    """A call or a finding that bears on a rule."""

    what: Literal["failed", "worked", "changed", "found"]
    prediction: Literal["right", "wrong"] | None = None


@dataclass(frozen=True, kw_only=True)
class ScoredFix(Fix):
    """A fix, with its record and the id of the call that showed it."""

    worked: int
    failed: int
    evidence: str
    risk: str | None = None


@dataclass(frozen=True, kw_only=True)
class RuleExplanation(Rule):
    """What `why` says of a rule."""

    kind: Literal["rule"]
    evidence: list[RuleEvidence]
    fixes: list[ScoredFix]


@dataclass(frozen=True, kw_only=True)
class CallExplanation(_Sighting):
    """What `why` says of a call."""

    kind: Literal["call"]
    scope: str
    class_: str | None = None
