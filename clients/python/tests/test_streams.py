import asyncio

import pytest
from support import Server

import hardwon
from hardwon import Draft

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


def test_a_subscription_that_is_cut_off_says_so(relay):
    relay.fault = "cuts the answer short"
    with Server(relay.url, "t").open() as client, client.drafts.subscribe() as drafts:
        assert next(drafts) == Draft(by="me")
        with pytest.raises(hardwon.StoreError):
            next(drafts)


def test_an_export_that_is_cut_off_leaves_the_earlier_one(relay, tmp_path):
    relay.fault = "cuts the answer short"
    (tmp_path / "all.jsonl").write_text("earlier")
    with Server(relay.url, "t").open() as client, pytest.raises(hardwon.StoreError):
        client.export(tmp_path / "all.jsonl")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("all.jsonl", "earlier")]
