"""Between Python's dataclasses and the server's JSON."""

from __future__ import annotations

import dataclasses
import functools
import os
import re
import types
from collections.abc import Mapping, Sequence
from datetime import datetime, timezone
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

#: The field of a dataclass that takes whatever its other fields do not name.
EXTRA = "extra"
#: Sent as `null`, where `None` would leave the field out.
NULL = object()


def wire_name(name: str) -> str:
    """`exit_code` is `exitCode`, and `class_` is `class`."""
    return re.sub(r"_([a-z])", lambda match: match[1].upper(), name.rstrip("_"))


def encode_fields(fields: Mapping[str, object]) -> dict[str, Any]:
    """Named values as the server takes them. `None` means that one was not given."""
    return {wire_name(name): _encode(value) for name, value in fields.items() if value is not None}


def _encode(value: object) -> Any:
    if value is NULL:
        return None
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return {**fields.pop(EXTRA, {}), **encode_fields(fields)}
    if isinstance(value, datetime):
        return value.astimezone(timezone.utc).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return {key: _encode(item) for key, item in value.items()}
    if isinstance(value, Sequence) and not isinstance(value, str | bytes):
        return [_encode(item) for item in value]
    return value


def decode(kind: Any, data: Any) -> Any:
    """JSON as an instance of `kind`. Fields that a newer server has added are ignored."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, types.UnionType):
        return None if data is None else decode(_member_for(arguments, data), data)
    if origin is list:
        return [decode(arguments[0], item) for item in data]
    if origin is Mapping:
        return {key: decode(arguments[1], item) for key, item in data.items()}
    if kind is datetime:
        return datetime.fromisoformat(data.replace("Z", "+00:00"))
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        return _instance(kind, data)
    return data


@functools.cache
def fields_of(kind: type) -> dict[str, tuple[str, Any]]:
    """The name and type of each field of a dataclass, by its name in JSON."""
    hints = get_type_hints(kind)
    return {wire_name(field.name): (field.name, hints[field.name]) for field in dataclasses.fields(kind)}


def _instance(kind: type, data: Mapping[str, Any]) -> Any:
    known = dict(fields_of(kind))
    values: dict[str, Any] = {}
    if known.pop(EXTRA, None):
        values[EXTRA] = {key: value for key, value in data.items() if key not in known}
    values.update({name: decode(hint, data[key]) for key, (name, hint) in known.items() if key in data})
    return kind(**values)


def _member_for(members: tuple[Any, ...], data: Any) -> Any:
    """Dataclasses in a union are told apart by their fields of one fixed value, such as `kind`."""
    for member in members:
        if not _fits(member, data):
            continue
        fields = fields_of(member) if isinstance(member, type) and dataclasses.is_dataclass(member) else {}
        tags = {key: get_args(hint) for key, (_, hint) in fields.items() if get_origin(hint) is Literal}
        if all(data.get(key) in tag for key, tag in tags.items() if len(tag) == 1):
            return member
    raise ValueError("it is of a kind that this client does not know")


def _fits(member: Any, data: Any) -> bool:
    """Whether both are lists, both are objects, or both are neither."""
    origin = get_origin(member)
    if origin is list:
        return isinstance(data, list)
    if origin in (dict, Mapping) or dataclasses.is_dataclass(member):
        return isinstance(data, dict)
    return member is not type(None) and not isinstance(data, list | dict)
