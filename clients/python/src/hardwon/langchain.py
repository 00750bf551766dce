"""Hardwon around the tools of a LangChain agent or a LangGraph `ToolNode`."""

from __future__ import annotations

import ast
import json
import os
import re
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from langchain.agents.middleware import AgentMiddleware
from langchain_core.messages import ToolMessage
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.types import Command

from ._memory import AsyncMemory, Memory
from ._outcome import result_of_value
from ._refusals import invalid_input_result
from ._watch import Handling, ReadResult, Watcher, scope_from, with_note
from .models import Advice, Call, Result

__all__ = ["HardwonMiddleware"]

_Answer = ToolMessage | Command[Any]
#: A report of failure is short. Longer text is data, and not worth parsing again.
_MAX_PARSED_CHARS = 1_000_000
#: How a `ToolNode` opens its answer to invalid arguments. A line for each of pydantic's errors follows.
_INVALID_INPUT = re.compile(r"Error invoking tool '(.{1,200}?)' with kwargs .* with error:\n ")
_ISSUE = re.compile(r"^(\S{1,200}): (.{1,200})$", re.MULTILINE)
_RESPONSE = re.compile(r"<Response \[(\d{3}) ?([^]]{0,100})\]>")


class HardwonMiddleware(AgentMiddleware[Any, Any]):
    """Checks each tool call before it runs, and records it after. List it first.

    ```python
    create_agent(model, tools, middleware=[HardwonMiddleware(memory)])
    ```

    Args:
        memory: From `hardwon.open` or `hardwon.open_async`. Either serves both `invoke` and `ainvoke`.
        session: The conversation, or a function of the request that returns it. By default the thread.
        scope: In place of the memory's, or a function of the request that returns it. Given no name, the call runs
            unguarded.
        agent: The subagent that makes the calls.
        cwd: The folder that the calls run in.
        result: Reads a tool's `ToolMessage` or `Command` as a `Result`, or returns `None` for the usual reading.
        shadow: Holds nothing and gives no notes, and only logs what would have been held.
    """

    def __init__(
        self,
        memory: Memory | AsyncMemory,
        *,
        session: str | Callable[[ToolCallRequest], str | None] | None = None,
        scope: str | Callable[[ToolCallRequest], str | None] | None = None,
        agent: str | None = None,
        cwd: str | os.PathLike[str] | None = None,
        result: ReadResult | None = None,
        shadow: bool = False,
    ) -> None:
        super().__init__()
        self._watcher = Watcher(memory, agent=agent, cwd=cwd, result=result, shadow=shadow)
        self._session, self._scope = session, scope

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], _Answer]) -> _Answer:
        """Watches one call of `invoke` or `stream`."""
        answer: _Answer = self._watcher.call(self._handling(request), lambda: handler(request))
        return answer

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[_Answer]]
    ) -> _Answer:
        """Watches one call of `ainvoke` or `astream`."""
        answer: _Answer = await self._watcher.acall(self._handling(request), lambda: handler(request))
        return answer

    def _handling(self, request: ToolCallRequest) -> Handling:
        def describe() -> Call:
            session = self._session(request) if callable(self._session) else self._session
            call, scope = request.tool_call, scope_from(self._scope, request)
            return Call(call["name"], call["args"], id=call["id"], scope=scope, session=session or _thread_of(request))

        if request.tool and request.tool.return_direct:
            # Its answer ends the run: no model would read a hold, or repeat the call.
            return Handling(describe=describe, held=None, read=_result_of, note_value=lambda answer, _note: answer)
        return Handling(describe=describe, held=partial(_held, request), read=_result_of, note_value=_with_note)


def _held(request: ToolCallRequest, hold: Advice) -> ToolMessage:
    call = request.tool_call
    return ToolMessage(hold.message, name=call["name"], tool_call_id=call["id"], status="error")


def _thread_of(request: ToolCallRequest) -> str | None:
    """The thread, else the id that LangGraph gave the conversation's first message."""
    found = request.runtime.config.get("configurable", {}).get("thread_id")
    if found is None:
        found = getattr(next(iter(_messages_in(request.state)), None), "id", None)
    return None if found is None else str(found)


def _messages_in(state: object) -> list[Any]:
    messages = state.get("messages") if isinstance(state, Mapping) else getattr(state, "messages", state)
    return messages if isinstance(messages, list) else []


def _result_of(answer: object) -> Result:
    if isinstance(answer, Command):
        answer = next((each for each in reversed(_messages_in(answer.update)) if isinstance(each, ToolMessage)), None)
    if not isinstance(answer, ToolMessage):
        return Result(ok=True)
    text = str(answer.text)
    if answer.status == "error":
        return _refusal_in(text) or Result(ok=False, output=text)
    return result_of_value(_object_in(text) or _process_in(text) or _response_in(text) or text)


def _refusal_in(text: str) -> Result | None:
    if not (opening := _INVALID_INPUT.match(text)):
        return None
    issues = _ISSUE.findall(text[opening.end() :])
    return invalid_input_result(opening[1], ((location.split("."), message) for location, message in issues))


def _object_in(text: str) -> dict[str, Any] | None:
    """LangChain has by now turned a `dict` into JSON."""
    if text.startswith("{") and len(text) <= _MAX_PARSED_CHARS:
        with suppress(ValueError, RecursionError):
            return dict(json.loads(text))
    return None


def _process_in(text: str) -> dict[str, Any] | None:
    """LangChain has by now turned a `subprocess.CompletedProcess` into its `repr`."""
    if text.startswith("CompletedProcess(") and len(text) <= _MAX_PARSED_CHARS:
        with suppress(SyntaxError, ValueError):
            if isinstance(call := ast.parse(text, mode="eval").body, ast.Call):
                return {str(each.arg): ast.literal_eval(each.value) for each in call.keywords if each.arg != "args"}
    return None


def _response_in(text: str) -> dict[str, Any] | None:
    """LangChain has by now turned a response of requests or httpx into its `repr`."""
    found = _RESPONSE.fullmatch(text)
    return {"status": int(found[1]), "reason": found[2]} if found else None


def _with_note(answer: _Answer, note: Advice) -> _Answer:
    """Content that was a JSON object still is one."""
    if not isinstance(answer, ToolMessage):
        return answer
    content = answer.content
    if isinstance(content, list):
        content = [*content, {"type": "text", "text": note.message}]
    elif fields := _object_in(content):
        content = json.dumps(with_note(fields, note), ensure_ascii=False)
    else:
        content = with_note(content, note)
    return answer.model_copy(update={"content": content})
