"""Redacts the fields of a request, each as the server would before storing it."""

from __future__ import annotations

import re
from typing import Any

from ._redaction import digest, redact, redact_name, redact_value

#: These hold the caller's own data, in which a field's name may mark a secret.
_DATA = {"input", "draft", "bindings"}
_NAMES = {"tool", "session", "id", "agent", "machine", "cwd", "checkout", "source", "code"}
_NAMES |= {"intent", "procedure", "name", "file"}


def redacted(value: Any, field: str = "") -> Any:
    """A body or a query, given as JSON data, without its secrets. A field that is not known here is redacted too."""
    if field in _DATA:
        return redact_value(value)
    if isinstance(value, str):
        return redact_name(value) if field in _NAMES else redact(value)
    if isinstance(value, list):
        return [redacted(item, field) for item in value]
    if isinstance(value, dict) and field == "basis":
        return {redact_name(str(name)): _hashed(state) for name, state in value.items()}
    return {name: redacted(item, name) for name, item in value.items()} if isinstance(value, dict) else value


def _hashed(state: Any) -> Any:
    """A version may be a whole definition. The server keeps only its hash, and takes that as it is."""
    version = state.get("version") if isinstance(state, dict) else None
    is_raw = isinstance(version, str) and not re.fullmatch(r"[0-9a-f]{24}", version)
    return {**state, "version": digest(str(version))} if is_raw else state
