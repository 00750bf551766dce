"""A tour of every operation, with both clients, held against the server's own OpenAPI document."""

import asyncio
import dataclasses
import inspect
import json
import re
import types
import typing
from datetime import datetime, timedelta, timezone
from pathlib import Path

import httpx
import pytest
from support import MISSING, WORKED, bash, serve

import hardwon
from hardwon import Draft, Example, Turn, models
from hardwon._request import Request
from hardwon._wire import decode, fields_of

LEFT_OUT = {
    "for probes, scrapers and MCP clients": {"health", "metrics", "mcp"},
    "for the command line's reading of logs": {"logCursor", "logFindings", "addLog"},
    "for the command line's model extractor and embeddings": {"pendingTurns", "completeTurn", "embed"},
    "for the review page": {"background"},
}
RELEASE = "Our release process:\n1. Run the tests\n2. Build the image\n3. Push the tag\nSkip the tests and prod breaks."
EXAMPLES = [Example(f"where is my {thing}", "track", response="On its way.") for thing in ("order", "parcel", "box")]


async def tour(memory, empty, folder):
    await tour_failures(memory)
    await tour_knowledge(memory)
    await tour_reflexes(memory)
    await tour_access(memory)
    await tour_control(memory)

    assert (await memory.prune(days=30, preview=True)).applied is False
    await memory.set_retention(90)
    assert await memory.retention() == 90
    await memory.set_retention(None)
    assert await memory.retention() is None
    await memory.export(folder / "all.jsonl")
    assert (await empty.import_(folder / "all.jsonl")).events > 0
    assert (await empty.status()).calls == (await memory.status()).calls == 2
    assert (await empty.import_(folder / "all.jsonl", source="friend")).source == "friend"


async def tour_failures(memory):
    await memory.record(bash("pyhton a.py"), MISSING)
    await memory.record(bash("python3 a.py"), WORKED)
    hold = await memory.check(bash("pyhton b.py", session="later"))
    assert hold == await memory.preview(bash("pyhton b.py"))
    [rule] = (await memory.rules(status="active", search="pyhton", limit=5, all=True)).rules
    assert (rule.id, rule.class_, rule.culprit.name, rule.last_at.tzinfo) == (
        hold.id,
        "missing",
        "pyhton",
        timezone.utc,
    )
    explained = await memory.why(rule.id)
    assert (await memory.why(explained.evidence[0].id)).kind == "call"
    assert (await memory.report(limit=1)).fixed[0].fix.use == "python3"
    assert sum(day.calls for day in await memory.activity()) == 2
    assert (await memory.mute(rule.id)).muted
    assert not (await memory.unmute(rule.id)).muted
    with pytest.raises(hardwon.InputError, match="fix"):
        await memory.approve(rule.id)


async def tour_knowledge(memory):
    assert "procedure" in [item.kind for item in await memory.extract([Turn("user", RELEASE)])]
    [found] = [item for item in await memory.ingest([Turn("user", RELEASE)]) if isinstance(item, models.Procedure)]
    procedure = await memory.review(found.id, "promote", edit=models.Edit(critical_step=found.steps[0]))
    assert (procedure.status, procedure.critical_step) == ("active", found.steps[0])
    assert "promote" in [each.action for each in (await memory.why(procedure.id)).history]
    assert (await memory.recall("release", limit=1, embeddings=False))[0].id == procedure.id
    assert procedure.id in (await memory.context("release: build the image and push the tag")).ids
    assert await memory.context("good morning") is None

    run = await memory.runs.start(procedure.id)
    assert [step.number for step in (await memory.runs.step(run.id, 2)).skipped] == [1]
    assert (await memory.runs.step(run.id, 1)).accepted
    assert (await memory.runs.get(run.id)).next == 2

    ban = models.Forbid(command="yarn", instead="pnpm")
    kept = await memory.remember("We are a pnpm shop.", bindings=[ban], strict=True)
    assert (kept.bindings, kept.strict) == ([ban], True)
    assert (await memory.check(bash("yarn add zod"))).id == kept.id
    assert kept.id in (await memory.forget(kept.id)).ids
    proposed = await memory.propose("The staging database is read-only.")
    assert proposed.id in [item.id for item in await memory.knowledge(status="candidate")]
    [written] = await memory.ingest_instructions("- Never use npm, always use pnpm.", file="AGENTS.md")
    assert written.evidence[0].file == "AGENTS.md"


async def tour_reflexes(memory):
    assert all(each.admitted for each in await memory.bootstrap(EXAMPLES))
    taught = await memory.teach("cancel my plan", "cancel")
    assert (await memory.why(taught.id)).about == "example"
    assert len(await memory.teach_all(iter([Example("stop my plan", "cancel")]))) == 1
    answer = await memory.respond("where is my order")
    assert (answer.intent, (await memory.why(answer.id)).about) == ("track", "rule")
    assert await memory.respond("sing a song") is None
    assert answer.id in [reflex.id for reflex in await memory.reflexes(intent="track")]
    assert (await memory.feedback("where is my order", "track", good=True)).retired == []
    draft = await memory.perceive("where is my order")
    assert (draft.by, draft.response, draft.extra["id"]) == ("reflex", "On its way.", answer.id)
    assert await memory.drafts.publish(Draft(text="hello")) is None


async def tour_access(memory):
    expires_at = datetime.now(timezone.utc).replace(microsecond=0) + timedelta(days=1)
    issued = await memory.tokens.issue("ci", role="reviewer", scopes=("a", "b"), expires_at=expires_at)
    assert issued.token not in repr(issued)
    assert [(each.scopes, each.expires_at) for each in await memory.tokens.list()] == [(["a", "b"], expires_at)]
    assert (await memory.tokens.revoke(issued.id)).revoked_at
    assert (await memory.trust.get("ci")).uncertainty == 1
    assert (await memory.trust.report("ci", "good")).score > 0
    assert [each.good for each in (await memory.trust.show("ci")).evidence] == [True]
    assert "ci" in [each.source for each in await memory.trust.list()]
    assert await memory.trust.admit("ci") == 0
    await memory.trust.policy(threshold=0.2)
    assert (await memory.trust.policy()).threshold == 0.2


async def tour_control(memory):
    await memory.freeze()
    assert (await memory.me()).state == "frozen"
    await memory.resume()
    checkpoint = await memory.checkpoint("before")
    assert checkpoint.id in [each.id for each in await memory.checkpoints()]
    kept = await memory.remember("Deploys happen on Tuesdays.")
    assert not (await memory.rollback("before", preview=True)).applied
    assert [each.id for each in (await memory.rollback("before")).removed] == [kept.id]
    assert [each.id for each in (await memory.undo_rollback()).restored] == [kept.id]
    assert (await memory.rebuild()).events > 0


class Awaited:
    """Lets the tour await a blocking client."""

    def __init__(self, target):
        self.target = target

    def __getattr__(self, name):
        return Awaited(getattr(self.target, name))

    async def __call__(self, *args, **kwargs):
        return self.target(*args, **kwargs)


@pytest.fixture(scope="module")
def document(server):
    return httpx.get(f"{server.url}/openapi.json", timeout=None).json()


@pytest.fixture(scope="module")
def requests(tmp_path_factory):
    """Every request of the blocking client's tour."""
    made, initialise = [], Request.__init__

    def keep(request, *args, **kwargs):
        initialise(request, *args, **kwargs)
        made.append(request)

    with serve(":memory:") as first, serve(":memory:") as second, pytest.MonkeyPatch.context() as patch:
        patch.setattr(Request, "__init__", keep)
        with first.open() as memory, second.open() as empty, memory.drafts.subscribe():
            asyncio.run(tour(Awaited(memory), Awaited(empty), tmp_path_factory.mktemp("tour")))
    return made


def operation_of(document, request):
    for path, methods in document["paths"].items():
        if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", path), request.path):
            return methods[request.method.lower()]
    raise AssertionError(f"{request.path} is not documented.")


def test_every_operation_is_covered_or_left_out_for_a_reason(document, requests):
    documented = {operation["operationId"] for methods in document["paths"].values() for operation in methods.values()}
    covered = {operation_of(document, request)["operationId"] for request in requests}
    assert documented - covered == set().union(*LEFT_OUT.values())


def test_the_async_client_can_do_all_that_the_blocking_one_can(tmp_path):
    async def main():
        async with hardwon.open_async(":memory:", timeout=60) as memory, hardwon.open_async(":memory:") as empty:
            assert inspect.iscoroutinefunction(memory.recall)
            await tour(memory, empty, tmp_path)

    asyncio.run(main())


def test_results_have_the_documented_fields(document, requests):
    def variants(schema):
        if "$ref" in schema:
            return variants(document["components"]["schemas"][schema["$ref"].split("/")[-1]])
        if "allOf" in schema:
            parts = [part for each in schema["allOf"] for part in variants(each)]
            properties = {name: each for part in parts for name, each in part.get("properties", {}).items()}
            return [
                {"properties": properties, "required": [name for part in parts for name in part.get("required", [])]}
            ]
        members = schema.get("anyOf") or schema.get("oneOf")
        return [variant for member in members for variant in variants(member)] if members else [schema]

    def mismatches(kind, schema, where):
        is_union = typing.get_origin(kind) in (typing.Union, types.UnionType)
        kinds = [each for each in (typing.get_args(kind) if is_union else [kind]) if each is not type(None)]
        for variant in variants(schema):
            if variant.get("type") != "null":
                yield from min((list(differences(each, variant, where)) for each in kinds), key=len)

    def differences(kind, schema, where):
        if "items" in schema:
            yield from mismatches(typing.get_args(kind)[0], schema["items"], where)
        elif typing.get_origin(kind) is typing.Literal:
            yield from (f"{where} may be {each}" for each in set(schema["enum"]) - set(typing.get_args(kind)))
        elif dataclasses.is_dataclass(kind):
            fields = fields_of(kind)
            for name, inner in schema["properties"].items():
                if name in fields:
                    yield from mismatches(fields[name][1], inner, f"{where}.{name}")
                elif "extra" not in fields:
                    yield f"{where}.{name} is missing"
            parameters = inspect.signature(kind).parameters
            needed = {name for name, (own, _) in fields.items() if parameters[own].default is inspect.Parameter.empty}
            yield from (f"{where}.{name} may be absent" for name in needed - set(schema.get("required", [])))

    found = set()
    for request in (each for each in requests if each.gives):
        operation = operation_of(document, request)
        schema = operation["responses"]["200"]["content"]["application/json"]["schema"]
        if request.key:
            schema = variants(schema)[0]["properties"][request.key]
        found.update(mismatches(request.gives, schema, operation["operationId"]))
    # The client asks to be questioned about findings alone, and only once.
    assert found == {"check.action may be ask", "check.sought is missing", "check.names is missing"}


def test_results_are_frozen_and_ignore_fields_that_a_newer_server_adds():
    advice = decode(hardwon.Advice, {"action": "note", "new": 1, "fix": {"kind": "add", "example": "x", "new": 2}})
    assert advice == hardwon.Advice(action="note", fix=models.Fix(kind="add", example="x"))
    with pytest.raises(dataclasses.FrozenInstanceError):
        advice.action = "pass"


DRAFTS = [Draft(by="gpt", text="one\u2028two\n\ndata: é", extra={"plan_steps": [1, None]}), Draft(text="x" * 60_000)]


def test_drafts_arrive_as_they_were_published(memory, scope):
    with memory.drafts.subscribe() as drafts:
        memory.with_scope(f"not {scope}").drafts.publish(Draft(text="elsewhere"))
        for draft in DRAFTS:
            memory.drafts.publish(draft)
        assert [next(drafts), next(drafts)] == DRAFTS


def test_drafts_arrive_in_an_event_loop(server, scope):
    async def main():
        async with server.open(hardwon.open_async, scope=scope) as memory, memory.drafts.subscribe() as drafts:
            for draft in DRAFTS:
                await memory.drafts.publish(draft)
            return [await anext(drafts), await anext(drafts)]

    assert asyncio.run(main()) == DRAFTS


def test_a_failed_export_leaves_the_earlier_one(memory, server, tmp_path):
    (tmp_path / "all.jsonl").write_text("earlier")
    with server.open(token="wrong") as stranger, pytest.raises(hardwon.AccessError):
        stranger.export(tmp_path / "all.jsonl")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("all.jsonl", "earlier")]


def test_the_client_has_the_version_of_its_server():
    client = Path(__file__).parents[1]
    version = json.loads((client / "../../package.json").read_text())["version"]
    assert f'\nversion = "{version}"\n' in (client / "pyproject.toml").read_text()
