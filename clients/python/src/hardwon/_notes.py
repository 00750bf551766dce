"""Puts a note beside a result, for a model to read."""

from __future__ import annotations

from typing import Any

from .models import Advice

#: The field that carries a note in a result that is an object.
NOTE_FIELD = "hardwon"


def with_note(value: Any, note: Advice) -> Any:
    """A text or a `dict` that carries the note. Any other value has no room for one, and comes back as it is."""
    if isinstance(value, str):
        return f"{value}\n\n{note.message}" if value else note.message
    return {**value, NOTE_FIELD: note.message} if type(value) is dict else value
