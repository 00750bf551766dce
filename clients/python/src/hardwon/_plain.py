"""Turns any value into JSON data that the server will take."""

from __future__ import annotations

import dataclasses
import enum
import hashlib
import json
import math
import os
from collections import deque
from collections.abc import Collection, Iterable, Mapping
from collections.abc import Set as AbstractSet
from itertools import islice
from typing import Any

from ._redaction import redact

#: The server takes 64 levels. Real inputs stay under ten.
MAX_DEPTH = 32
#: The server keeps far less of a text.
MAX_TEXT_CHARS = 20_000
#: Redaction sees this much beyond a cut, so that no secret is missed for being cut in two. A private key fits.
_REDACTION_MARGIN = 4096
#: At 12 bytes of JSON for the widest character, this and an output fit the server's 4 MiB.
MAX_TOTAL_CHARS = 200_000
#: What a value costs beside its text, which keeps the count of values far below the server's 100,000.
_VALUE_CHARS = 20
_MAX_ITEMS = MAX_TOTAL_CHARS // _VALUE_CHARS
#: JSON's numbers are doubles.
_MAX_EXACT_BITS = 53


def plain(value: object) -> Any:
    """A bounded copy of a value, the same for equal values. Never raises."""
    return _Copier().copy(value, ())


def clip(text: str) -> str:
    """The start and the end of a long text, around a hash that keeps different texts different."""
    if len(text) <= MAX_TEXT_CHARS:
        return text
    half = MAX_TEXT_CHARS // 2
    start, end = redact(text[: half + _REDACTION_MARGIN]), redact(text[-half - _REDACTION_MARGIN :])
    return f"{start[:half]}\n[… {_digest(text.encode(errors='surrogatepass'))}]\n{end[-half:]}"


class _Copier:
    def __init__(self) -> None:
        self._room = MAX_TOTAL_CHARS

    def copy(self, value: object, parents: tuple[int, ...]) -> Any:
        self._room -= _VALUE_CHARS
        if id(value) in parents:
            return "[circular]"
        if len(parents) >= MAX_DEPTH:
            return "[too deep]"
        try:
            return self._convert(value, (*parents, id(value)))
        except Exception:
            return _name_of(value)

    def _convert(self, value: Any, parents: tuple[int, ...]) -> Any:
        if value is None or isinstance(value, bool):
            return value
        if isinstance(value, enum.Enum):
            return self.copy(value.value, parents)
        if isinstance(value, int):
            return int(value) if value.bit_length() <= _MAX_EXACT_BITS else self._text(str(value))
        if isinstance(value, float):
            return float(value) if math.isfinite(value) else str(value)
        if isinstance(value, str | os.PathLike):
            return self._text(os.fsdecode(value))
        if isinstance(value, bytes | bytearray | memoryview):
            return self._text(f"[{len(value)} bytes {_digest(value)}]")
        if (fields := value if isinstance(value, Mapping) else _fields_of(value)) is not None:
            return self._object(fields, parents)
        if isinstance(value, AbstractSet):
            return sorted(self._array(value, parents), key=json.dumps)
        if isinstance(value, list | tuple | deque | range):
            return self._array(value, parents)
        # A `repr` tends to hold an address or a state, which would make every call look new.
        has_own_text = any("__str__" in vars(base) for base in type(value).__mro__[:-1])
        return self._text(str(value)) if has_own_text else _name_of(value)

    def _text(self, text: str) -> str:
        clipped = clip(text)
        self._room -= len(clipped)
        return clipped

    def _array(self, items: Collection[object], parents: tuple[int, ...]) -> list[Any]:
        kept = [self.copy(item, parents) for item in self._while_room(items)]
        return kept if len(kept) == len(items) else [*kept, f"[… of {len(items)}]"]

    def _object(self, fields: Mapping[Any, object], parents: tuple[int, ...]) -> dict[str, Any]:
        # Texts first, so that a large list cannot crowd out the command or query beside it.
        entries = sorted(islice(fields.items(), _MAX_ITEMS), key=lambda entry: not isinstance(entry[1], str))
        kept = {str(self.copy(key, parents)): self.copy(item, parents) for key, item in self._while_room(entries)}
        return kept if len(kept) == len(fields) else {**kept, "…": len(fields)}

    def _while_room(self, items: Iterable[Any]) -> Iterable[Any]:
        for item in items:
            if self._room <= 0:
                return
            yield item


def _fields_of(value: object) -> dict[str, object] | None:
    """The fields of a dataclass or a pydantic model, but for those that it hides from its own `repr`."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        names = [field.name for field in dataclasses.fields(value) if field.repr]
    elif isinstance(fields := getattr(type(value), "model_fields", None), dict):
        names = [name for name, field in fields.items() if field.repr]
    else:
        return None
    return {name: getattr(value, name) for name in names}


def _name_of(value: object) -> str:
    return f"<{type(value).__name__}>"


def _digest(data: bytes | bytearray | memoryview) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
