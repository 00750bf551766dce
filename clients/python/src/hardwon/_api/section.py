"""What makes one definition a blocking method of `Memory` and a coroutine of `AsyncMemory`."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Coroutine, Mapping
from dataclasses import replace
from types import MethodType
from typing import Any, Concatenate, Generic, Literal, ParamSpec, TypeVar, overload
from urllib.parse import quote

from .._connection import Connection
from .._redaction import digest, redact, redact_name, redact_value
from .._request import Plan, Request, T, to_json
from .._wire import encode_fields
from ..errors import InputError
from ..models import Turn

Blocking = Literal["blocking"]
Async = Literal["async"]
Mode = TypeVar("Mode", Blocking, Async)
P = ParamSpec("P")

#: These hold the caller's own data, in which a field's name may mark a secret.
_DATA = {"input", "draft", "bindings"}
_NAMES = {"tool", "session", "id", "agent", "machine", "cwd", "checkout", "branch", "source", "code"}
_NAMES |= {"intent", "procedure", "name", "file"}


class Section(Generic[Mode]):
    """A group of operations, seen from one scope."""

    def __init__(self, connection: Connection, scope: str | None) -> None:
        self._connection = connection
        self._scope = scope

    def _get(self, path: str, gives: object, query: Mapping[str, object] = {}, **options: Any) -> Plan[Any]:
        return (yield Request("GET", path, gives, query=self._query(**query), **options))

    def _delete(self, path: str, gives: object, query: Mapping[str, object] = {}, **options: Any) -> Plan[Any]:
        return (yield Request("DELETE", path, gives, query=self._query(**query), **options))

    def _post(self, path: str, gives: object, body: Mapping[str, object] = {}, **options: Any) -> Plan[Any]:
        return (yield self._posting(path, gives, body, **options))

    def _posting(self, path: str, gives: object, body: Mapping[str, object], **options: Any) -> Request:
        safe = to_json(_redacted(encode_fields({name: self._in_session(value) for name, value in body.items()})))
        return Request("POST", path, gives, query=self._query(), body=safe, **options)

    def _in_session(self, value: object) -> object:
        """Puts each turn that names no session in the memory's."""
        if isinstance(value, list):
            return [self._in_session(item) for item in value]
        if isinstance(value, Turn) and value.session is None:
            return replace(value, session=self._connection.session)
        return value

    def _query(self, **fields: object) -> dict[str, Any]:
        placement = {"home": self._connection.home} if self._scope is None else {"scope": self._scope}
        query = _redacted(encode_fields({**placement, **fields}))
        # An empty list would vanish from the URL, and its filter with it. One empty name matches nothing either.
        return {name: [""] if value == [] else value for name, value in query.items()}


def segment(id: str) -> str:
    """An id as one segment of a path, whatever it holds."""
    if not id.strip("."):
        raise InputError(f"{id!r} is not an id.")
    return quote(redact(id), safe="", errors="replace")


class operation(Generic[P, T]):  # noqa: N801 - a decorator, like `property`
    """Turns a method that returns a plan into one that carries it out."""

    def __init__(self, plan: Callable[Concatenate[Any, P], Plan[T]]) -> None:
        @functools.wraps(plan)
        def blocking(section: Section[Any], /, *args: P.args, **kwargs: P.kwargs) -> T:
            return section._connection.run(plan(section, *args, **kwargs))

        @functools.wraps(plan)
        async def awaiting(section: Section[Any], /, *args: P.args, **kwargs: P.kwargs) -> T:
            return await section._connection.arun(plan(section, *args, **kwargs))

        self._blocking, self._awaiting = blocking, awaiting

    @overload
    def __get__(self, section: None, owner: type) -> Callable[..., Any]: ...
    @overload
    def __get__(self, section: Section[Blocking], owner: type) -> Callable[P, T]: ...
    @overload
    def __get__(self, section: Section[Async], owner: type) -> Callable[P, Coroutine[Any, Any, T]]: ...
    def __get__(self, section: Section[Any] | None, owner: type) -> Callable[..., Any]:
        if section is None:
            return self._blocking
        return MethodType(self._awaiting if section._connection.is_async else self._blocking, section)


def _redacted(value: Any, field: str = "") -> Any:
    """A body or a query with each field redacted as the server would. A field that is not known here is too."""
    if field in _DATA:
        return redact_value(value)
    if isinstance(value, str):
        return redact_name(value) if field in _NAMES else redact(value)
    if isinstance(value, list):
        return [_redacted(item, field) for item in value]
    if isinstance(value, dict) and field == "basis":
        return {redact_name(str(name)): _hashed(state) for name, state in value.items()}
    return {name: _redacted(item, name) for name, item in value.items()} if isinstance(value, dict) else value


def _hashed(state: Any) -> Any:
    """A version may be a whole definition. The server keeps only its hash, and takes that as it is."""
    version = state.get("version") if isinstance(state, dict) else None
    is_raw = isinstance(version, str) and not re.fullmatch(r"[0-9a-f]{24}", version)
    return {**state, "version": digest(str(version))} if is_raw else state
