"""Reads what a tool returned or raised. Classifying the failure is left to the server."""

from __future__ import annotations

import errno
import re
import traceback
from collections.abc import Mapping

from ._api_result import api_message_of, failed_status_of, field_of, integer_of, is_api_failure
from .models import Result

_ERROR_OPENING = re.compile(r"\s*(?:error|exception|fatal)\b[^\n]{0,40}?:", re.IGNORECASE)
#: Longer text that opens like an error is a log that the tool has read.
_MAX_ERROR_CHARS = 2000
#: The server keeps far less of an output than this many blocks hold.
_MAX_BLOCKS = 20
_MAX_NESTING = 2
#: psycopg and asyncpg, psycopg2, sqlite3, then HTTP clients and PyMongo.
_CODE_FIELDS = ("sqlstate", "pgcode", "sqlite_errorname", "status_code", "code", "status")
_NO_SUCH_PROGRAM = 127


def result_of_value(value: object) -> Result:
    """Reads a finished process, an HTTP response, an MCP result, an `{"error": ...}`, or anything else."""
    if isinstance(value, str):
        return Result(ok=len(value) > _MAX_ERROR_CHARS or not _ERROR_OPENING.match(value), output=value, inferred=True)
    streams = _streams_of(value)
    if (exit_code := integer_of(value, "returncode", "exit_code", "exitCode")) is not None:
        return Result(ok=exit_code == 0, exit_code=exit_code, output=streams or _text_of(field_of(value, "output")))
    error = field_of(value, "error")
    if is_api_failure(value):
        return Result(ok=False, output=api_message_of(value), code=_code_of(value) or _code_of(error))
    has_failed = (
        any(field_of(value, flag) is True for flag in ("is_error", "isError"))
        or any(field_of(value, flag) is False for flag in ("ok", "success"))
        # A row may have a column of that name.
        or (isinstance(error, str | Mapping | BaseException) and bool(error) and field_of(value, "id") is None)
    )
    if not has_failed:
        return Result(ok=True, output=streams or None)
    texts = (_text_of(field_of(value, name)) for name in ("error", "content", "message", "output", "reason"))
    code = failed_status_of(value) or _code_of(error) or _code_of(value)
    return Result(ok=False, output=next(filter(None, texts), streams), code=code)


def result_of_error(error: BaseException) -> Result:
    """Reads an exception."""
    # SQLAlchemy wraps the driver's error.
    if isinstance(original := field_of(error, "orig"), BaseException):
        error = original
    streams = _streams_of(error)
    if (exit_code := integer_of(error, "returncode", "exit_code")) is not None:
        return Result(ok=False, exit_code=exit_code, output=streams)
    if program := _missing_program(error):
        return Result(ok=False, exit_code=_NO_SUCH_PROGRAM, output=f"{program}: command not found")
    code = _code_of(error)
    # Without a code the class is the best clue, and the message of a `KeyError` or a `TimeoutError` says little.
    message = str(error) if code and str(error) else f"{type(error).__name__}: {error}"
    response = field_of(error, "response")
    answer = failed_status_of(response) and api_message_of(response)
    return Result(ok=False, output="\n".join(filter(None, (message, answer, streams))), code=code)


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
    # The `code` beside an HTTP status is a client's or an application's own.
    if status := failed_status_of(field_of(value, "response")) or failed_status_of(value):
        return status
    codes = (field_of(value, name) for name in _CODE_FIELDS)
    return next((str(code) for code in codes if isinstance(code, str | int) and code and code != "error"), None)


def _streams_of(value: object) -> str:
    return "\n".join(filter(None, (_text_of(field_of(value, name)) for name in ("stdout", "stderr"))))


def _text_of(value: object, depth: int = 0) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, str | BaseException):
        return str(value)
    if value is None or depth > _MAX_NESTING:
        return ""
    if isinstance(value, list):
        return "\n".join(_text_of(block, depth + 1) for block in value[:_MAX_BLOCKS])
    return _text_of(field_of(value, "message") or field_of(value, "text"), depth + 1)
