"""The one model that is not generated, since a draft may carry fields that no schema names."""

from dataclasses import dataclass, field
from typing import Any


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
