"""A tour of every operation, with both clients, held against the server's own OpenAPI document."""

import asyncio
import dataclasses
import functools
import inspect
import json
import re
import types
import typing
from pathlib import Path

import httpx
import pytest
from support import MISSING, bash, serve
from tour import tour

import hardwon
from hardwon import models
from hardwon._request import Request
from hardwon._wire import decode, fields_of

LEFT_OUT = {
    "for probes, scrapers and MCP clients": {"health", "metrics", "mcp"},
    "for the command line's reading of logs": {"logs.cursor", "logs.found", "logs.add"},
    "for the command line's model extractor and embeddings": {"extraction.pending", "extraction.complete", "embed"},
    "for the review page": {"background"},
    "the review page's own": {f"page.{name}" for name in ("findings", "queue", "rules", "rule", "editFile", "tryCall")},
}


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


def has_method(memory, operation_id):
    names = re.sub(r"[A-Z]", lambda letter: f"_{letter[0].lower()}", operation_id).split(".")
    return functools.reduce(lambda owner, name: getattr(owner, name, None), names, memory) is not None


def test_every_operation_is_covered_or_left_out_for_a_reason(document, requests, memory):
    documented = {operation["operationId"] for methods in document["paths"].values() for operation in methods.values()}
    covered = {operation_of(document, request)["operationId"] for request in requests}
    # A new operation gets its method from the generator, and need not join the tour.
    assert {each for each in documented - covered if not has_method(memory, each)} == set().union(*LEFT_OUT.values())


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
        is_list, is_object = typing.get_origin(kind) is list, dataclasses.is_dataclass(kind)
        if is_list != ("items" in schema) or (is_object and "properties" not in schema):
            yield f"{where} has another shape"
        elif is_list:
            yield from mismatches(typing.get_args(kind)[0], schema["items"], where)
        elif typing.get_origin(kind) is typing.Literal:
            yield from (f"{where} may be {each}" for each in set(schema["enum"]) - set(typing.get_args(kind)))
        elif is_object:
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
    # A second check carries its findings, so it gets no question; and the client never offers to look up `names`.
    gaps = ("action may be ask", "sought is missing", "names is missing", "questions is missing")
    assert found == {f"{name}.{gap}" for name in ("check", "preview") for gap in gaps}


def test_results_are_frozen_and_ignore_fields_that_a_newer_server_adds():
    advice = decode(hardwon.Advice, {"action": "note", "new": 1, "fix": {"kind": "add", "example": "x", "new": 2}})
    assert advice == hardwon.Advice(action="note", fix=models.Fix(kind="add", example="x"))
    with pytest.raises(dataclasses.FrozenInstanceError):
        advice.action = "pass"


def test_an_empty_list_of_scopes_matches_none(memory, scope):
    memory.record(bash("pyhton a.py"), MISSING)
    assert [memory.rules(scopes=scopes).total for scopes in ([scope], [])] == [1, 0]


def test_the_client_has_the_version_of_its_server():
    client = Path(__file__).parents[1]
    version = json.loads((client / "../../package.json").read_text())["version"]
    assert f'\nversion = "{version}"\n' in (client / "pyproject.toml").read_text()
