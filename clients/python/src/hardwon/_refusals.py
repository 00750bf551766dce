"""Results for the calls that a framework refuses itself, worded as in `refusals.ts`: by field, and with no values."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import islice

from .models import Basis, Result, ThingState

_MAX_ISSUES = 20
#: A longer message, such as "..., unable to parse string as an integer", is about the value: other text would do.
_TYPES = {
    "Input should be a valid string": "string",
    "Input should be a valid integer": "integer",
    "Input should be a valid number": "number",
    "Input should be a valid boolean": "boolean",
    "Input should be a valid list": "array",
    "Input should be a valid dictionary": "object",
}


def invalid_input_result(tool: str, issues: Iterable[tuple[Sequence[str | int], str]]) -> Result:
    """`issues` are the location and the message of each of pydantic's errors."""
    lines = filter(None, (_describe(*issue) for issue in islice(issues, _MAX_ISSUES)))
    # By this opening the server knows that a command or a statement never ran, and so is not to blame.
    output = "InputValidationError: " + ("\n".join(lines) or "Invalid arguments")
    return Result(ok=False, output=output, basis=_basis(tool, "refuses"))


def unknown_tool_result(tool: str) -> Result:
    """For a call to a tool that the agent does not have."""
    return Result(ok=False, output="Error: No such tool available", basis=_basis(tool, "refuses"))


def accepted_basis(tool: str) -> Basis:
    """For a call that its framework has accepted, which a rule from an older schema must not hold."""
    return _basis(tool, "accepts")


def _basis(tool: str, version: str) -> Basis:
    return {f"the tool {tool}": ThingState(version=version)}


def _describe(location: Sequence[str | int], message: str) -> str | None:
    names = [key for key in location if isinstance(key, str) and key and not key.isdigit()]
    if not names:
        return None
    field = names[-1]
    # Rules about absence and types are kept only for a call's own fields, not for those inside them.
    if len(location) == 1:
        if message == "Field required":
            return f"Required parameter '{field}' is missing"
        if message == "Extra inputs are not permitted":
            return f"Unknown parameter '{field}'"
        if message in _TYPES:
            return f"'{field}' must be of type {_TYPES[message]}"
    return f"Invalid value for '{field}'"
