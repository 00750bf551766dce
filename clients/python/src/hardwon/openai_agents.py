"""Hardwon around the function tools of the OpenAI Agents SDK."""

from __future__ import annotations

import functools
import inspect
import json
import os
import uuid
import weakref
from collections.abc import Callable
from typing import Any, Generic, TypeVar, cast

from agents import FunctionTool, ToolGuardrailFunctionOutput, ToolOutputGuardrail, ToolOutputGuardrailData
from agents.function_schema import function_schema
from agents.tool_context import ToolContext
from pydantic import BaseModel, ValidationError

from ._memory import AsyncMemory, Memory
from ._refusals import accepted_basis, invalid_input_result
from ._watch import Handling, ReadResult, Watcher, scope_from, with_note
from .models import Advice, Call, Result

__all__ = ["with_hardwon"]

_Make = TypeVar("_Make", bound=Callable[..., Any])
_Value = TypeVar("_Value")
_Name = str | Callable[[ToolContext[Any]], str | None] | None

_CONTEXT_PARAMETER = "hardwon_context"


def with_hardwon(
    function_tool: _Make,
    memory: Memory | AsyncMemory,
    *,
    session: _Name = None,
    scope: _Name = None,
    agent: str | None = None,
    cwd: str | os.PathLike[str] | None = None,
    result: ReadResult | None = None,
    shadow: bool = False,
) -> _Make:
    """The SDK's own `function_tool`, making tools that are checked before they run and recorded after.

    It is the decorator that is wrapped, because a finished tool hides its errors.

    ```python
    function_tool = with_hardwon(agents.function_tool, memory)
    ```

    Args:
        function_tool: The SDK's decorator.
        memory: From `hardwon.open` or `hardwon.open_async`.
        session: The conversation, or a function of the tool's context that returns it. By default the run's
            `group_id`, else the run.
        scope: In place of the memory's, or a function of the tool's context that returns it. Given no name, the call
            runs unguarded.
        agent: The subagent that makes the calls.
        cwd: The folder that the calls run in.
        result: Reads a returned value as a `Result`, or returns `None` for the usual reading.
        shadow: Holds nothing and gives no notes, and only logs what would have been held.
    """
    if not callable(function_tool):
        raise TypeError("with_hardwon takes the SDK's function_tool, not tools that it has made.")
    watcher = Watcher(memory, agent=agent, cwd=cwd, result=result, shadow=shadow)

    @functools.wraps(function_tool)
    def make_watched(func: Callable[..., Any] | None = None, **options: Any) -> Any:
        if func is None:
            return functools.partial(make_watched, **options)

        def handling(context: ToolContext[Any]) -> Handling:
            # An output schema leaves no room for words.
            is_typed = getattr(tool, "output_json_schema", None) is not None
            return Handling(
                describe=lambda: _describe(context, session, scope),
                held=None if is_typed else lambda hold: hold.message,
                note_value=(lambda value, _note: value) if is_typed else _with_note,
                note_error=lambda note: is_typed or _notes.setdefault(context, note),
                time_limit=tool.timeout_seconds,
                basis=accepted_basis(context.tool_name),
            )

        async def after_call(data: ToolOutputGuardrailData) -> ToolGuardrailFunctionOutput:
            # The SDK answers invalid arguments without calling the function, and hides why.
            if not _entered.get(data.context):
                await watcher.arefused(handling(data.context), lambda: _refusal_of(func, data.context))
            return _add_note(data)

        tool: FunctionTool = function_tool(_watched(func, watcher, handling), **options)
        tool.tool_output_guardrails = [*(tool.tool_output_guardrails or []), ToolOutputGuardrail(after_call, "hardwon")]
        return tool

    return cast(_Make, make_watched)


def _watched(
    func: Callable[..., Any], watcher: Watcher, handling: Callable[[ToolContext[Any]], Handling]
) -> Callable[..., Any]:
    """The function, watched. It asks the SDK for the call's context, even if the function itself does not."""
    if not inspect.isroutine(func):
        raise TypeError("A watched tool must be a function or a method.")
    takes_context = function_schema(func, use_docstring_info=False, strict_json_schema=False).takes_context
    skipped = 0 if takes_context else 1

    def blocking(*args: Any, **kwargs: Any) -> Any:
        _entered.setdefault(args[0], True)
        return watcher.call(handling(args[0]), lambda: func(*args[skipped:], **kwargs))

    async def awaiting(*args: Any, **kwargs: Any) -> Any:
        _entered.setdefault(args[0], True)
        return await watcher.acall(handling(args[0]), lambda: func(*args[skipped:], **kwargs))

    watched: Any = functools.wraps(func)(awaiting if inspect.iscoroutinefunction(func) else blocking)
    if not takes_context:
        signature = inspect.signature(func)
        first = inspect.Parameter(_CONTEXT_PARAMETER, inspect.Parameter.POSITIONAL_ONLY, annotation=ToolContext[Any])
        watched.__signature__ = signature.replace(parameters=[first, *signature.parameters.values()])
        watched.__annotations__ = {first.name: first.annotation, **func.__annotations__}
    return cast("Callable[..., Any]", watched)


def _refusal_of(func: Callable[..., Any], context: ToolContext[Any]) -> Result | None:
    """Arguments that are not JSON were mostly cut short, and have no field to blame."""
    model = function_schema(func, use_docstring_info=False, strict_json_schema=False).params_pydantic_model
    try:
        model.model_validate(json.loads(context.tool_arguments or "{}"))
    except ValidationError as error:
        return invalid_input_result(context.tool_name, ((each["loc"], each["msg"]) for each in error.errors()))
    except json.JSONDecodeError:
        return None
    return None


def _describe(context: ToolContext[Any], session: _Name, scope: _Name) -> Call:
    chosen = session(context) if callable(session) else session
    arguments = json.loads(context.tool_arguments or "{}")
    return Call(
        context.tool_name,
        arguments,
        id=context.tool_call_id,
        session=chosen or _session_of(context, arguments),
        scope=scope_from(scope, context),
    )


def _session_of(context: ToolContext[Any], arguments: object) -> str:
    if context.run_config and context.run_config.group_id:
        return context.run_config.group_id
    if context.is_tool_approved(context.tool_name, context.tool_call_id):
        # The run resumes with a new context, perhaps in another process. Its repeat must still run, and other callers'
        # approved calls must not share its session, so the session is named after the call.
        call = json.dumps([context.tool_name, arguments], sort_keys=True)
        return f"approved {uuid.uuid5(uuid.NAMESPACE_OID, call)}"
    # Each call has a context of its own, but those of one run share their `usage`.
    return _runs.setdefault(context.usage, str(uuid.uuid4()))


def _with_note(value: object, note: Advice) -> object:
    """The model reads a value's `str`, unless it may be one of the SDK's structured outputs."""
    return with_note(value if isinstance(value, dict | list | tuple | BaseModel) else str(value), note)


def _add_note(data: ToolOutputGuardrailData) -> ToolGuardrailFunctionOutput:
    """Only a guardrail sees what the SDK, or the tool's `failure_error_function`, has made of an exception."""
    note = _notes.get(data.context)
    if note and isinstance(data.output, str):
        return ToolGuardrailFunctionOutput.reject_content(with_note(data.output, note))
    return ToolGuardrailFunctionOutput.allow()


class _Attached(Generic[_Value]):
    """A value for each object, for as long as that lives. The SDK's objects cannot be hashed."""

    def __init__(self) -> None:
        self._values: dict[int, _Value] = {}

    def get(self, owner: object) -> _Value | None:
        return self._values.get(id(owner))

    def setdefault(self, owner: object, value: _Value) -> _Value:
        kept = self._values.setdefault(id(owner), value)
        if kept is value:
            weakref.finalize(owner, self._values.pop, id(owner), None)
        return kept


_runs: _Attached[str] = _Attached()
_entered: _Attached[bool] = _Attached()
_notes: _Attached[Advice] = _Attached()
