"""A procedure, as it is being followed."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class StepWarning:
    """A lesson about one step."""

    id: str
    text: str
    consequence: str | None = None


@dataclass(frozen=True, kw_only=True)
class RunStep:
    """One step of a run, numbered from 1."""

    number: int
    text: str
    done: bool
    critical: bool
    warnings: list[StepWarning]


@dataclass(frozen=True, kw_only=True)
class Run:
    """How far a procedure has been followed. A finished run has no `next`."""

    id: str
    procedure: str
    steps: list[RunStep]
    name: str | None = None
    next: int | None = None


@dataclass(frozen=True, kw_only=True)
class Stepped(Run):
    """A run after an attempt to mark a step as done."""

    accepted: bool
    skipped: list[RunStep]
