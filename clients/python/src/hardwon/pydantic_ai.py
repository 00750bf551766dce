"""Hardwon around the tools of a Pydantic AI agent."""

from __future__ import annotations

import copy
import os
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any, NoReturn, TypeVar

from pydantic import ValidationError
from pydantic_ai import (
    ApprovalRequired,
    CallDeferred,
    CallToolsNode,
    DeferredToolRequests,
    ModelRetry,
    RunContext,
    SkipToolExecution,
    ToolFailed,
)
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.exceptions import ToolFailedError, ToolRetriesExceeded, ToolRetryError
from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    ToolCallPart,
    ToolReturn,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_graph import End

from ._memory import AsyncMemory, Memory
from ._outcome import result_of_error, result_of_value
from ._refusals import accepted_basis, invalid_input_result, unknown_tool_result
from ._watch import Handling, Place, ReadResult, Watcher, scope_from, with_note
from .models import Advice, Call, Result, Turn

__all__ = ["HardwonCapability"]

_Part = TypeVar("_Part")
_Name = str | Callable[[RunContext[Any]], str | None] | None

_DECLINED = Result(ok=False, declined=True)
#: How the reason for going on opens. It is sent in the user's name.
_OWN_OPENING = "Hardwon held the end of this turn:"


class HardwonCapability(AbstractCapability[Any]):
    """Checks each tool call before it runs, and records it after. List it first.

    It also makes a run go on, once, if a written rule asks for something before its end.

    ```python
    Agent(model, tools=tools, capabilities=[HardwonCapability(memory)])
    ```

    Args:
        memory: From `hardwon.open` or `hardwon.open_async`.
        session: The conversation, or a function of the run's context that returns it. By default its `conversation_id`.
        scope: In place of the memory's, or a function of the run's context that returns it. Given no name, the call
            runs unguarded.
        agent: The subagent that makes the calls.
        cwd: The folder that the calls run in.
        result: Reads a returned value as a `Result`, or returns `None` for the usual reading.
        shadow: Holds nothing and gives no notes, and only logs what would have been held.
    """

    def __init__(
        self,
        memory: Memory | AsyncMemory,
        *,
        session: _Name = None,
        scope: _Name = None,
        agent: str | None = None,
        cwd: str | os.PathLike[str] | None = None,
        result: ReadResult | None = None,
        shadow: bool = False,
    ) -> None:
        self._watcher = Watcher(memory, agent=agent, cwd=cwd, result=result, shadow=shadow)
        self._session, self._scope = session, scope
        #: By the id of their call, until the model is next asked.
        self._notes: dict[str, Advice] = {}
        self._has_told = self._has_continued = False

    @classmethod
    def get_serialization_name(cls) -> None:
        """An agent's spec cannot name a memory."""

    async def for_run(self, ctx: RunContext[Any]) -> HardwonCapability:
        """A copy for one run, since runs may overlap."""
        own = copy.copy(self)
        own._notes = {}
        return own

    async def after_model_request(self, ctx: RunContext[Any], *, response: ModelResponse, **_: Any) -> ModelResponse:
        """Reports the user's message before the run's first call, since a rule may yield to it."""
        if response.tool_calls and not self._has_told:
            self._has_told = True
            await self._watcher.atell(lambda: self._place_of(ctx), lambda: _exchange_in(ctx))
        return response

    async def wrap_tool_execute(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        args: dict[str, Any],
        handler: Callable[[dict[str, Any]], Awaitable[Any]],
        **_: Any,
    ) -> Any:
        """Watches one call, once it has been validated and approved."""
        return await self._watcher.acall(self._handling(ctx, call), lambda: handler(args))

    async def on_tool_validate_error(
        self, ctx: RunContext[Any], *, call: ToolCallPart, error: ValidationError | ModelRetry, **_: Any
    ) -> NoReturn:
        """Records invalid arguments."""
        await self._watcher.arefused(self._handling(ctx, call), lambda: _refusal_of(call.tool_name, error))
        raise error

    async def process_history(self, ctx: RunContext[Any], messages: list[ModelMessage]) -> list[ModelMessage]:
        """Records the latest step's calls that reached no hook, and adds each note to its result."""
        latest = next((at for at in reversed(range(len(messages))) if isinstance(messages[at], ModelResponse)), -1)
        calls = {part.tool_call_id: part for part in _parts_of(messages[latest : latest + 1], ToolCallPart)}
        for answer in _parts_of(messages[latest + 1 :], ToolReturnPart):
            if (call := calls.get(answer.tool_call_id)) and (result := _result_of_unrun(answer)):
                await self._watcher.arefused(self._handling(ctx, call), lambda: result)
        if not self._notes:
            return messages
        noted = [
            replace(each, parts=[self._noted(part) for part in each.parts]) if isinstance(each, ModelRequest) else each
            for each in messages[latest + 1 :]
        ]
        self._notes.clear()
        return [*messages[: latest + 1], *noted]

    async def after_node_run(self, ctx: RunContext[Any], *, node: Any, result: Any) -> Any:
        """Asks before the run ends."""
        if isinstance(result, End) and _may_go_on(ctx, node, result.data.output):
            reason = await self._watcher.afinish(lambda: self._place_of(ctx))
            if reason and not self._has_continued:
                self._has_continued = True
                ctx.enqueue(reason)
        return result

    def _place_of(self, ctx: RunContext[Any]) -> Place:
        session = self._session(ctx) if callable(self._session) else self._session
        return session or ctx.conversation_id or ctx.run_id, scope_from(self._scope, ctx)

    def _handling(self, ctx: RunContext[Any], call: ToolCallPart) -> Handling:
        def describe() -> Call:
            session, scope = self._place_of(ctx)
            return Call(call.tool_name, call.args_as_dict(), id=call.tool_call_id, session=session, scope=scope)

        def keep(value: object, note: Advice) -> object:
            self._notes[call.tool_call_id] = note
            return value

        return Handling(
            describe=describe,
            held=_raise_hold,
            read=lambda value: result_of_value(value.return_value if isinstance(value, ToolReturn) else value),
            read_error=_result_of_error,
            note_value=keep,
            note_error=lambda note: keep(None, note),
            basis=accepted_basis(call.tool_name),
        )

    def _noted(self, part: ModelRequestPart) -> ModelRequestPart:
        # The content of a subclass has a type of its own.
        if type(part) is not ToolReturnPart or not (note := self._notes.get(part.tool_call_id)):
            return part
        content = with_note(part.content, note)
        if content is part.content:
            content = [*(content if isinstance(content, list) else [content]), note.message]
        return replace(part, content=content)


def _raise_hold(hold: Advice) -> NoReturn:
    """`ModelRetry` would use up one of the tool's retries, and so could end the run."""
    raise ToolFailed(hold.message)


def _result_of_error(error: Exception) -> Result | None:
    if isinstance(error, ApprovalRequired | CallDeferred):
        return None
    if isinstance(error, SkipToolExecution):
        return _DECLINED
    raised = error.__cause__ if isinstance(error, ToolRetryError | ToolFailedError | ToolRetriesExceeded) else error
    if isinstance(raised, ModelRetry | ToolFailed):
        return Result(ok=False, output=raised.message)
    return result_of_error(error)


def _refusal_of(tool: str, error: ValidationError | ModelRetry) -> Result | None:
    """Arguments that are not JSON were mostly cut short, and a validator's own refusal may depend on anything."""
    if isinstance(error, ModelRetry):
        return _DECLINED
    issues = error.errors()
    if any(each["type"] == "json_invalid" for each in issues):
        return None
    return invalid_input_result(tool, ((each["loc"], each["msg"]) for each in issues))


def _result_of_unrun(answer: ToolReturnPart) -> Result | None:
    if answer.outcome == "denied":
        return _DECLINED
    return unknown_tool_result(answer.tool_name) if answer.retry and answer.retry.cause == "unknown_tool" else None


def _may_go_on(ctx: RunContext[Any], node: object, output: object) -> bool:
    # `run_stream` ends at another node, and has handed out its answer by then. A wait for approval is only a pause.
    if not isinstance(node, CallToolsNode) or isinstance(output, DeferredToolRequests):
        return False
    # One more request than the limit allows would turn a finished run into an error.
    limit = ctx.usage_limits.request_limit if ctx.usage_limits else None
    return limit is None or ctx.usage.requests < limit


def _exchange_in(ctx: RunContext[Any]) -> list[Turn]:
    """The user's latest message, after the reply that it answers."""
    for at, message in reversed(list(enumerate(ctx.messages))):
        # What a tool adds to its result is sent in the user's name too.
        has_results = bool(_parts_of([message], ToolReturnPart))
        for part in reversed(_parts_of([message], UserPromptPart)):
            pieces = [part.content] if isinstance(part.content, str) else part.content
            text = "\n".join(each for each in pieces if isinstance(each, str))
            if text and not text.startswith(_OWN_OPENING) and (part.content == ctx.prompt or not has_results):
                before = next((each for each in reversed(ctx.messages[:at]) if isinstance(each, ModelResponse)), None)
                reply = [Turn("assistant", before.text, at=before.timestamp)] if before and before.text else []
                return [*reply, Turn("user", text, at=part.timestamp)]
    return []


def _parts_of(messages: list[ModelMessage], kind: type[_Part]) -> list[_Part]:
    return [part for message in messages for part in message.parts if isinstance(part, kind)]
