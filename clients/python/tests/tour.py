"""Uses every operation once, awaiting each."""

from datetime import datetime, timedelta, timezone

import pytest
from support import MISSING, WORKED, bash

import hardwon
from hardwon import Draft, Example, Turn, models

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
    await memory.record(bash("ls", session="brief"), WORKED)
    assert (await memory.forget_session("brief", source="local")).events == 1
    [scope] = (await memory.status()).scopes
    await memory.forget_scope(scope)
    assert (await memory.status()).events == 0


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
    assert procedure.id in [item.id for item in await memory.recall("release", limit=5, embeddings=False)]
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
    assert [item.id for item in await memory.knowledge(search="staging")] == [proposed.id]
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
