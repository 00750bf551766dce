"""Tells an API's refusal from a record that merely has a status, as `api-result.ts` does."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

_STATUS_FIELDS = ("status", "statusCode", "status_code")
_BODY_FIELDS = ("body", "data", "json", "text", "content")
_MESSAGE_FIELDS = ("error", "message", "msg", "detail", "details", "errors", "title", "reason")
_PHRASE_FIELDS = ("statusText", "statusMessage", "status_text", "reason_phrase")
#: Where requests, httpx, aiohttp and urllib3 keep a body that has been read. Their public names would read it.
_READ_BODY_FIELDS = ("_content", "_body")
#: Any other field shows that the value is a record of something, and its status is that thing's.
_ENVELOPE_FIELDS = {
    *(*_STATUS_FIELDS, *_BODY_FIELDS, *_MESSAGE_FIELDS, *_PHRASE_FIELDS),
    *("ok", "success", "code", "type", "instance", "headers", "config", "request", "requestId", "request_id"),
}
_GRAPHQL_FIELDS = {"errors", "data", "extensions"}
#: A linter's findings are also called `errors`, but have other fields.
_GRAPHQL_ERROR_FIELDS = {"message", "locations", "path", "extensions", "type", "code"}
_FAILED_STATUSES = range(400, 600)
_MAX_ITEMS = 20
_MAX_NESTING = 4
#: A longer body is a page, not a message.
_MAX_BODY_CHARS = 100_000


def failed_status_of(value: object) -> str | None:
    """The value's HTTP status, if that is one of failure."""
    status = integer_of(value, *_STATUS_FIELDS)
    return str(int(status)) if status is not None and status in _FAILED_STATUSES else None


def is_api_failure(value: object) -> bool:
    """Whether a value is a failed HTTP response, a problem's details, a `{"status": "error"}` or GraphQL's errors."""
    if field_of(value, "id") is not None or any(field_of(value, flag) is True for flag in ("ok", "success")):
        return False
    if failed_status_of(value):
        return _is_client_response(value) or _is_problem(value) or _is_envelope(value)
    if isinstance(status := field_of(value, "status"), str) and status == "error":
        return _is_envelope(value) and api_message_of(value) != ""
    return _is_graphql_failure(value)


def api_message_of(response: object) -> str:
    """What a response says went wrong. A body that is still a stream is left unread."""
    fields = _stored_fields(response)
    bodies = [_body_of(fields.get(name)) for name in (*_BODY_FIELDS, *_READ_BODY_FIELDS)]
    said = [line for part in (fields, *bodies) for line in _messages_in(part)]
    lines = said or [line for name in _PHRASE_FIELDS for line in _messages_in(field_of(response, name))]
    return "\n".join(dict.fromkeys(lines))


def integer_of(value: object, *names: str) -> int | None:
    """The first of these fields that is a whole number."""
    found = (field_of(value, name) for name in names)
    return next((each for each in found if isinstance(each, int) and not isinstance(each, bool)), None)


def field_of(value: object, name: str) -> Any:
    """An item or an attribute. A property may raise, as that of a response which has not been read does."""
    try:
        return value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)
    except Exception:
        return None


def _is_client_response(value: object) -> bool:
    """An HTTP client's own object, which has too many fields to list."""
    return not isinstance(value, Mapping) and field_of(value, "headers") is not None


def _is_problem(value: object) -> bool:
    """RFC 9457 lets a problem have any other fields, and makes its type a URI."""
    kind, title = field_of(value, "type"), field_of(value, "title")
    return (
        isinstance(title, str) and isinstance(kind, str) and kind.startswith(("http:", "https:", "urn:", "about:", "/"))
    )


def _is_envelope(value: object) -> bool:
    names = _stored_fields(value).keys()
    # A URL with only a status is a link checker's finding.
    allowed = _ENVELOPE_FIELDS if names.isdisjoint(_BODY_FIELDS) else {*_ENVELOPE_FIELDS, "url"}
    return bool(names) and names <= allowed


def _is_graphql_failure(value: object) -> bool:
    fields = _stored_fields(value)
    errors, data = fields.get("errors"), fields.get("data")
    if not isinstance(errors, list) or not errors:
        return False
    has_data = bool(_stored_fields(data)) if isinstance(data, Mapping) else data is not None
    return not has_data and fields.keys() <= _GRAPHQL_FIELDS and all(map(_is_graphql_error, errors[:_MAX_ITEMS]))


def _is_graphql_error(error: object) -> bool:
    fields = _stored_fields(error)
    return isinstance(fields.get("message"), str) and fields.keys() <= _GRAPHQL_ERROR_FIELDS


def _stored_fields(value: object) -> dict[str, Any]:
    """The fields that are set. Properties are left out, since one may read a stream."""
    if isinstance(value, Mapping):
        fields = value
    elif dataclasses.is_dataclass(value):
        fields = {each.name: field_of(value, each.name) for each in dataclasses.fields(value)}
    else:
        fields = field_of(value, "__dict__") or {}
    return {name: each for name, each in fields.items() if each is not None}


def _body_of(body: object) -> object:
    if not isinstance(body, str | bytes):
        return body
    if len(body) > _MAX_BODY_CHARS:
        return None
    text = body if isinstance(body, str) else body.decode(errors="replace")
    with suppress(ValueError, RecursionError):
        if _messages_in(parsed := json.loads(text)):
            return parsed
    return text


def _messages_in(value: object, depth: int = 0) -> list[str]:
    if isinstance(value, str | BaseException):
        return [text] if (text := str(value)) else []
    if depth >= _MAX_NESTING:
        return []
    parts = value[:_MAX_ITEMS] if isinstance(value, list) else map(_stored_fields(value).get, _MESSAGE_FIELDS)
    return [line for part in parts if part is not None for line in _messages_in(part, depth + 1)]
