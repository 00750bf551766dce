"""One request and the reading of its answer, free of I/O."""

from __future__ import annotations

import json
from collections.abc import Generator, Mapping
from dataclasses import dataclass, field
from typing import IO, Any, TypeVar

import httpx

from ._wire import decode
from .errors import AccessError, ConflictError, HardwonError, InputError, NotFoundError, StoreError

T = TypeVar("T")

#: For anything but a check or a record: well past the server's own wait for a lock.
TIMEOUT_S = 60.0
#: For a request that carries many items.
BULK_TIMEOUT_S = 300.0


class ServerFaultError(StoreError):
    """The server, or a proxy before it, is up but fails on this request, and may well do so again."""


#: What a proxy says of a request that it will not pass on.
_REJECTIONS = (400, 403, 413, 422)
_ERRORS: dict[str, type[HardwonError]] = {
    "bad_request": InputError,
    "too_large": InputError,
    "not_found": NotFoundError,
    "conflict": ConflictError,
    "unauthorized": AccessError,
    "forbidden": AccessError,
    "internal": ServerFaultError,
}


@dataclass(frozen=True)
class Request:
    """What to send, and what to make of the answer.

    Attributes:
        gives: The type of the answer, or of its field `key`.
        body: JSON, or a file of JSON lines.
        into: A file that takes the answer as it arrives.
        timeout: For each wait on the network. `None` is for work that grows with the store.
    """

    method: str
    path: str
    gives: Any = None
    key: str | None = None
    query: Mapping[str, Any] = field(default_factory=dict)
    body: bytes | IO[bytes] | None = None
    into: IO[bytes] | None = None
    timeout: float | None = TIMEOUT_S

    def read(self, body: bytes) -> Any:
        """The answer as `gives`."""
        if self.gives is None:
            return None
        try:
            data = json.loads(body)
            return decode(self.gives, data[self.key] if self.key else data)
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise StoreError(f"The answer to {self.path} is not Hardwon's, or is of another version: {error}") from None


#: An operation, written once for both clients. It yields requests, and is sent each answer or thrown its error.
Plan = Generator[Request, Any, T]


def send(request: Request) -> Plan[Any]:
    """The plan of one request."""
    return (yield request)


def to_json(value: object) -> bytes:
    """A body. It is ASCII, which can carry even a lone surrogate."""
    try:
        return json.dumps(value, allow_nan=False, separators=(",", ":")).encode()
    except (TypeError, ValueError) as error:
        raise InputError(f"The request cannot be written as JSON: {error}") from None


def error_of(response: httpx.Response, body: bytes) -> HardwonError:
    """The error that an unsuccessful answer stands for."""
    if response.is_redirect:
        return StoreError("The server answered with a redirect, which is not followed with a token. Give its real URL.")
    try:
        problem = json.loads(body)["error"]
        return _ERRORS.get(problem["code"], StoreError)(problem["message"])
    except (ValueError, TypeError, KeyError):
        kind = ServerFaultError if response.status_code in _REJECTIONS else StoreError
        return kind(f"The server answered {response.status_code} {response.reason_phrase}.")
