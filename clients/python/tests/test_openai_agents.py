import asyncio
import subprocess
import uuid
from dataclasses import dataclass
from typing import Annotated

import agents
import pytest
from agents import Agent, RunConfig, RunContextWrapper, Runner
from agents.testing import ScriptedModel, assistant_message, function_call
from support import INVALID_FORECASTS, forecast, learn_typo, ledger, shadowed, shell

import hardwon
from hardwon.openai_agents import with_hardwon


@pytest.fixture
def function_tool(memory):
    return with_hardwon(agents.function_tool, memory)


def scripted(tool, commands):
    inputs = [{"command": each} if isinstance(each, str) else each for each in commands]
    calls = [[function_call(tool.name, each, call_id=str(uuid.uuid4()))] for each in inputs]
    return Agent(name="builder", model=ScriptedModel([*calls, [assistant_message("Done.")]]), tools=[tool])


def answers_to(agent):
    return [item["output"] for item in agent.model.last_call.input if item.get("type") == "function_call_output"]


def converse(tool, *commands, group_id=None, context=None):
    """What the model was shown of its calls."""
    agent, config = scripted(tool, commands), RunConfig(tracing_disabled=True, group_id=group_id)
    asyncio.run(Runner.run(agent, "Build it.", run_config=config, context=context))
    return answers_to(agent)


def checked(command: str) -> str:
    return subprocess.run(command, shell=True, check=True, capture_output=True, text=True).stdout


async def as_text(command: str) -> str:
    process = await asyncio.to_thread(shell, command)
    return f"Error: {process.stderr}" if process.returncode else process.stdout


@pytest.mark.parametrize("function", [checked, as_text, shell], ids=["raised", "as text", "as a process"])
def test_one_run_teaches_the_next(function_tool, function):
    tool = function_tool(function, name_override="shell")
    [unwatched] = converse(agents.function_tool(function, name_override="shell"), "nodejs20 a.js")
    converse(tool, "nodejs20 --version", "node --version")
    held, repeated = converse(tool, "nodejs20 a.js", "nodejs20 a.js")
    assert held.startswith("Hardwon held this call")
    assert repeated.startswith(f"{unwatched}\n\nHardwon note")
    assert "`node`" in repeated


def test_a_note_follows_the_tools_own_account_of_an_error(memory, function_tool):
    learn_typo(memory)
    tool = function_tool(name_override="shell", failure_error_function=lambda _, error: f"Exit {error.returncode}")(
        checked
    )
    assert converse(tool, "pyhton a.py", "pyhton a.py")[1].startswith("Exit 127\n\nHardwon note")


def test_an_error_that_nothing_handles_is_recorded_and_ends_the_run(memory, function_tool):
    with pytest.raises(agents.UserError):
        converse(function_tool(checked, name_override="shell", failure_error_function=None), "pyhton a.py")
    assert memory.status().verdicts["missing"] == 1


@pytest.mark.parametrize(("arguments", "claim"), INVALID_FORECASTS)
def test_invalid_arguments_are_blamed_on_their_field(memory, function_tool, arguments, claim):
    assert converse(function_tool(forecast), arguments) == converse(agents.function_tool(forecast), arguments)
    assert [(rule.class_, rule.claim) for rule in memory.rules().rules] == [("usage", claim)]


def test_invalid_arguments_get_a_note_and_are_not_held_once_the_tool_accepts_them(function_tool):
    def newer(city: str = "here", days: int = 1):
        return "rainy"

    tool = function_tool(forecast)
    converse(tool, {"days": 2}, {"days": 2, "city": "Oslo"})
    [answer] = converse(tool, {"days": 3})
    assert "Hardwon note: tool `forecast` without `city`" in answer
    assert "Oslo" not in answer
    assert converse(function_tool(newer, name_override="forecast"), {"days": 3}) == ["rainy"]


def test_a_session_is_the_group_else_the_run(memory, function_tool):
    learn_typo(memory)
    usual = function_tool(shell)
    chosen = with_hardwon(agents.function_tool, memory, session=lambda call: call.context)(shell)

    def is_held(tool=usual, **options):
        return converse(tool, "pyhton a.py", **options)[0].startswith("Hardwon held")

    assert [is_held(), is_held()] == [True, True]
    assert [is_held(group_id=each) for each in "aba"] == [True, True, False]
    assert [is_held(chosen, context=each) for each in "cdc"] == [True, True, False]


def test_the_model_sees_the_same_tool(function_tool):
    def search(term: Annotated[str, "What to find"], *tags: str, limit: int = 10):
        """Searches.

        Args:
            limit: How many.
        """

    watched, unwatched = function_tool(search), agents.function_tool(search)
    for field in ("name", "description", "params_json_schema"):
        assert getattr(watched, field) == getattr(unwatched, field)


def test_a_tool_gets_its_context_which_is_no_part_of_the_input(server, memory, scope, tmp_path):
    other = server.open(hardwon.open_async, scope=scope)

    @with_hardwon(agents.function_tool, other)
    def shell(run: RunContextWrapper[str], command: str) -> str:
        return f"{run.context} ran {command}"

    assert converse(shell, "ls", context="Ada") == ["Ada ran ls"]
    assert [event["call"]["input"] for event in ledger(memory, tmp_path)] == [{"command": "ls"}]
    asyncio.run(other.close())


def test_a_repeat_runs_although_each_call_waits_for_approval(memory, function_tool):
    learn_typo(memory)
    agent = scripted(function_tool(shell, needs_approval=True), ["pyhton a.py"] * 2)

    async def main():
        result = await Runner.run(agent, "Build it.")
        while result.interruptions:
            state = await agents.RunState.from_string(agent, result.to_state().to_string())
            state.approve(state.get_interruptions()[0])
            result = await Runner.run(agent, state)

    asyncio.run(main())
    assert [answer.startswith("Hardwon held") for answer in answers_to(agent)] == [True, False]


def test_running_out_of_time_is_a_timeout(memory, function_tool):
    @function_tool(timeout=2)
    async def shell(command: str) -> str:
        await asyncio.Event().wait()

    assert memory.status().calls == 0
    assert "timed out" in converse(shell, "make all")[0]
    assert memory.status().verdicts["timeout"] == 1


def test_a_tool_with_an_output_schema_is_recorded_but_never_held(memory, function_tool):
    @dataclass
    class Ran:
        exit_code: int
        stderr: str

    def run(command: str) -> Ran:
        return Ran(127, shell(command).stderr)

    learn_typo(memory)
    [answer] = converse(function_tool(run, name_override="shell", output_type=Ran), "pyhton a.py")
    assert "Hardwon" not in answer
    assert memory.status().failures == 2


def test_misuse_is_refused_at_once(memory):
    with pytest.raises(TypeError, match="function_tool"):
        with_hardwon([agents.function_tool(shell)], memory)
    with pytest.raises(TypeError, match=r"hardwon\.open"):
        with_hardwon(agents.function_tool, "memory.db")


def test_a_function_of_the_context_gives_the_scope(memory, scope):
    tool = with_hardwon(agents.function_tool, memory, scope=lambda call: call.context)(shell)
    for tenant in (f"{scope}/alice", None):
        converse(tool, "true", context=tenant)
    assert [memory.with_scope(scope + name).status().calls for name in ("", "/alice")] == [0, 1]


def test_shadow_mode_changes_no_answer_and_logs_the_hold(memory):
    learn_typo(memory)
    watched = with_hardwon(agents.function_tool, memory, shadow=True)(shell)
    assert converse(watched, "pyhton a.py") == converse(agents.function_tool(shell), "pyhton a.py")
    assert shadowed(memory) == ["predicted"]
