"""Reads what a tool returned or raised. Classifying the failure is left to the server."""

from __future__ import annotations

import errno
import re
import traceback
from collections.abc import Mapping
from typing import Any

from .models import Result

_ERROR_OPENING = re.compile(r"\s*(?:error|exception|fatal)\b[^\n]{0,40}?:", re.IGNORECASE)
#: Longer text that opens like an error is a log that the tool has read.
_MAX_ERROR_CHARS = 2000
#: The server keeps far less of an output than this many blocks hold.
_MAX_BLOCKS = 20
_MAX_NESTING = 2
#: psycopg and asyncpg, psycopg2, sqlite3, then HTTP clients and PyMongo.
_CODE_FIELDS = ("sqlstate", "pgcode", "sqlite_errorname", "status_code", "code", "status")
_FIRST_HTTP_FAILURE = 400
_NO_SUCH_PROGRAM = 127


def result_of_value(value: object) -> Result:
    """Reads a finished process, an HTTP response, an MCP result, an `{"error": ...}`, or anything else."""
    if isinstance(value, str):
        return Result(ok=len(value) > _MAX_ERROR_CHARS or not _ERROR_OPENING.match(value), output=value, inferred=True)
    streams = _streams_of(value)
    if (exit_code := _integer(value, "returncode", "exit_code", "exitCode")) is not None:
        return Result(ok=exit_code == 0, exit_code=exit_code, output=streams or _text_of(_get(value, "output")))
    error = _get(value, "error")
    has_failed = (
        any(_get(value, flag) is True for flag in ("is_error", "isError"))
        or any(_get(value, flag) is False for flag in ("ok", "success"))
        # A row may have a column of that name.
        or (isinstance(error, str | Mapping | BaseException) and bool(error) and _get(value, "id") is None)
    )
    if not has_failed:
        return Result(ok=True, output=streams or None)
    texts = (_text_of(_get(value, name)) for name in ("error", "content", "message", "output", "reason"))
    return Result(ok=False, output=next(filter(None, texts), streams), code=_code_of(error) or _code_of(value))


def result_of_error(error: BaseException) -> Result:
    """Reads an exception."""
    # SQLAlchemy wraps the driver's error.
    if isinstance(original := _get(error, "orig"), BaseException):
        error = original
    streams = _streams_of(error)
    if (exit_code := _integer(error, "returncode", "exit_code")) is not None:
        return Result(ok=False, exit_code=exit_code, output=streams)
    if program := _missing_program(error):
        return Result(ok=False, exit_code=_NO_SUCH_PROGRAM, output=f"{program}: command not found")
    code = _code_of(error)
    # Without a code the class is the best clue, and the message of a `KeyError` or a `TimeoutError` says little.
    message = str(error) if code and str(error) else f"{type(error).__name__}: {error}"
    return Result(ok=False, output="\n".join(filter(None, (message, streams))), code=code)


def _missing_program(error: BaseException) -> str | None:
    """Run without a shell, a missing program raises what a missing file does."""
    if not isinstance(error, FileNotFoundError) or not error.__traceback__ or error.filename is None:
        return None
    *_, (frame, _line) = traceback.walk_tb(error.__traceback__)
    is_launch = frame.f_globals.get("__name__") == "subprocess" and str(error.filename) != str(
        frame.f_locals.get("cwd")
    )
    return str(error.filename) if is_launch and "/" not in str(error.filename) else None


def _code_of(value: object) -> str | None:
    if isinstance(value, OSError) and value.errno and value.errno in errno.errorcode:
        return errno.errorcode[value.errno]
    if (status := _integer(_get(value, "response"), "status_code") or 0) >= _FIRST_HTTP_FAILURE:
        return str(status)
    codes = (_get(value, name) for name in _CODE_FIELDS)
    return next((str(code) for code in codes if isinstance(code, str | int) and code), None)


def _streams_of(value: object) -> str:
    return "\n".join(filter(None, (_text_of(_get(value, name)) for name in ("stdout", "stderr"))))


def _text_of(value: object, depth: int = 0) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, str | BaseException):
        return str(value)
    if value is None or depth > _MAX_NESTING:
        return ""
    if isinstance(value, list):
        return "\n".join(_text_of(block, depth + 1) for block in value[:_MAX_BLOCKS])
    return _text_of(_get(value, "message") or _get(value, "text"), depth + 1)


def _integer(value: object, *names: str) -> int | None:
    found = (_get(value, name) for name in names)
    return next((each for each in found if isinstance(each, int) and not isinstance(each, bool)), None)


def _get(value: object, name: str) -> Any:
    """An item or an attribute. A property may raise, as that of a response which has not been read does."""
    try:
        return value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)
    except Exception:
        return None
