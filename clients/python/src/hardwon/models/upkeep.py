"""What moving and trimming the ledger did."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Imported:
    """Counts of the events that were new, `known` already, and `skipped`. `trusted` is said of the `source`."""

    scopes: list[str]
    events: int
    known: int
    skipped: int
    source: str | None = None
    trusted: bool | None = None


@dataclass(frozen=True, kw_only=True)
class Pruned:
    """The payloads older than `days` that were dropped, or would be."""

    days: int
    applied: bool
    calls: int
    turns: int
    sessions: int
    bytes: int
