import asyncio
import json
import uuid

import httpx
import pytest
from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, interrupt
from support import INVALID_FORECASTS, forecast, learn_typo, ledger, shadowed, shell

from hardwon.langchain import HardwonMiddleware

START = {"messages": [("user", "Build it.")]}


def calling(command, id=None):
    return AIMessage("", tool_calls=[{"name": "shell", "args": {"command": command}, "id": id or str(uuid.uuid4())}])


class Scripted(BaseChatModel):
    """Makes its calls one by one, and keeps the answers that it was last shown."""

    script: list
    answers: list = []  # noqa: RUF012 - pydantic copies it
    _llm_type = "scripted"

    def bind_tools(self, *_args, **_kwargs):
        return self

    def _generate(self, messages, *_args, **_kwargs):
        self.answers = [message for message in messages if isinstance(message, ToolMessage)]
        return ChatResult(
            generations=[ChatGeneration(message=self.script.pop(0) if self.script else AIMessage("Done."))]
        )


def converse(memory, script, function=shell, *, is_async=False, thread=None, **options):
    model = Scripted(script=script)
    agent = create_agent(model, [tool("shell")(function)], middleware=[HardwonMiddleware(memory, **options)])
    config = {"configurable": {"thread_id": thread}} if thread else {}
    asyncio.run(agent.ainvoke(START, config)) if is_async else agent.invoke(START, config)
    return model.answers


@pytest.mark.parametrize("is_async", [False, True], ids=["invoke", "ainvoke"])
def test_one_conversation_teaches_the_next(memory, is_async):
    converse(memory, [calling("nodejs20 --version"), calling("node --version")], is_async=is_async)
    script = [calling("nodejs20 a.js"), calling("nodejs20 a.js")]
    held, repeated = converse(memory, script, is_async=is_async)
    assert (held.status, held.name) == ("error", "shell")
    assert held.content.startswith("Hardwon held this call")
    result, note = repeated.content.split("\n\n")
    assert result == str(shell("nodejs20 a.js"))
    assert note.startswith("Hardwon note")
    assert "`node`" in note


def test_a_session_is_the_thread_else_the_conversation(memory):
    learn_typo(memory)

    def is_held(**options):
        return converse(memory, [calling("pyhton a.py")], **options)[0].content.startswith("Hardwon held")

    assert [is_held(thread="a"), is_held(thread="b"), is_held(thread="a")] == [True, True, False]
    assert [is_held(), is_held()] == [True, True]
    assert [is_held(thread=each, session=lambda request: "chosen") for each in "cd"] == [True, False]


def test_a_note_keeps_json_an_object(memory):
    def as_dict(command: str):
        """Runs a command."""
        return {"exit_code": 127, "stderr": shell(command).stderr}

    learn_typo(memory)
    _, repeated = converse(memory, [calling("pyhton a.py"), calling("pyhton a.py")], as_dict)
    assert list(json.loads(repeated.content)) == ["exit_code", "stderr", "hardwon"]


def test_an_exception_is_recorded_and_ends_the_run_as_it_would_have(memory, tmp_path):
    def fails(command: str):
        """Runs a command."""
        raise PermissionError(13, "Permission denied")

    with pytest.raises(PermissionError):
        converse(memory, [calling("ls /root")], fails)
    assert [event["result"]["code"] for event in ledger(memory, tmp_path)] == ["EACCES"]


def test_a_failed_response_is_a_failure(memory, tmp_path):
    def fetches(command: str):
        """Fetches a page."""
        return httpx.Response(int(command))

    converse(memory, [calling("404"), calling("200")], fetches)
    assert [event["result"].get("code") for event in ledger(memory, tmp_path)] == ["404", None]


@pytest.mark.parametrize(
    ("name", "arguments", "claim"),
    [*(("forecast", *each) for each in INVALID_FORECASTS), ("weather", {}, "tool `weather` is not available")],
)
def test_a_call_that_langchain_refuses_is_blamed_on_the_right_part(memory, name, arguments, claim):
    model = Scripted(script=[AIMessage("", tool_calls=[{"name": name, "args": arguments, "id": "call_0"}])])
    create_agent(model, [tool(forecast)], middleware=[HardwonMiddleware(memory)]).invoke(START)
    assert [rule.claim for rule in memory.rules().rules] == [claim]


def test_a_command_that_never_ran_is_not_blamed(memory):
    def limited(command: str, seconds: int):
        """Runs a command."""

    converse(memory, [calling("make test")], limited)
    assert (memory.status().verdicts, memory.rules().rules) == ({"declined": 1}, [])


def test_an_interrupt_is_no_outcome(memory):
    @tool("shell")
    def asks(command: str):
        """Runs a command."""
        return interrupt("May I?")

    model, config = Scripted(script=[calling("ls")]), {"configurable": {"thread_id": "a"}}
    agent = create_agent(model, [asks], middleware=[HardwonMiddleware(memory)], checkpointer=InMemorySaver())
    assert "__interrupt__" in agent.invoke(START, config)
    assert memory.status().calls == 0
    agent.invoke(Command(resume="Yes."), config)
    assert (model.answers[0].content, memory.status().calls, memory.status().failures) == ("Yes.", 1, 0)


def test_a_tool_whose_answer_ends_the_run_is_recorded_but_never_held(memory):
    learn_typo(memory)
    model, direct = Scripted(script=[calling("pyhton a.py")]), tool(return_direct=True)(shell)
    state = create_agent(model, [direct], middleware=[HardwonMiddleware(memory)]).invoke(START)
    assert state["messages"][-1].content == str(shell("pyhton a.py"))
    assert memory.status().failures == 2


def test_a_tool_node_takes_it_too(memory):
    @tool("shell")
    def checked(command: str):
        """Runs a command."""
        raise RuntimeError(shell(command).stderr.strip())

    learn_typo(memory)
    middleware = HardwonMiddleware(memory, session="s")
    node = ToolNode([checked], handle_tool_errors=True, wrap_tool_call=middleware.wrap_tool_call)
    graph = StateGraph(MessagesState).add_node(node).set_entry_point("tools").compile()
    held, repeated = (graph.invoke({"messages": [calling("pyhton a.py", "call_0")]})["messages"][-1] for _ in range(2))
    assert held.content.startswith("Hardwon held")
    assert repeated.content.startswith("Error: RuntimeError")
    assert memory.status().failures == 2


def test_a_function_of_the_request_gives_the_scope(memory, scope):
    converse(memory, [calling("true")], scope=lambda request: f"{scope}/{request.tool_call['name']}")
    assert [memory.with_scope(scope + name).status().calls for name in ("", "/shell")] == [0, 1]


def test_shadow_mode_changes_no_answer_and_logs_the_hold(memory):
    learn_typo(memory)
    [answer] = converse(memory, [calling("pyhton a.py")], shadow=True)
    assert answer.content == str(shell("pyhton a.py"))
    assert shadowed(memory) == ["predicted"]
