import subprocess

from support import WORKED, bash

import hardwon
from hardwon import Call
from hardwon.models import ActionPattern, Check


def keep(memory, binding):
    return memory.remember("Our team does it this way.", bindings=[binding])


def edit(path, added):
    return Call("Edit", {"file_path": path, "old_string": "old", "new_string": added})


def test_a_binding_comes_back_as_it_was_sent(memory):
    binding = Check(
        when=["npm test", ActionPattern(run=["npm run build", "npm start"])],
        except_=ActionPattern(in_="web"),
        asked=True,
    )
    item = keep(memory, binding)
    [rule] = memory.written_rules()
    assert item.bindings == rule.bindings == [binding]
    assert memory.check(bash("npm start")).id == item.id


def test_a_call_has_the_branch_of_its_checkout(memory, tmp_path):
    keep(memory, Check(when=ActionPattern(run="git push", branch="main")))
    subprocess.run(["git", "init", "--quiet", "--initial-branch", "main", tmp_path], check=True)
    calls = [bash("git push", cwd=tmp_path), bash("git push", cwd=tmp_path, branch="topic"), bash("git push")]
    assert [memory.preview(call).action for call in calls] == ["hold", "pass", "pass"]


def test_a_turn_goes_on_once_for_a_step_that_is_owed(memory):
    keep(memory, Check(when="finish", after=ActionPattern(change="*.graphql"), passed="make generate"))
    assert memory.finish().action == "pass"
    memory.record(edit("schema.graphql", "type A"), WORKED)
    assert "make generate" in memory.finish().message
    assert memory.finish().action == "pass"


def test_a_hold_is_given_again_after_a_compaction(memory):
    keep(memory, Check(when="git stash"))
    assert [memory.check(bash("git stash")).action for _ in range(2)] == ["hold", "pass"]
    memory.compacted()
    assert memory.check(bash("git stash")).action == "hold"


def test_a_condition_sees_a_commits_title_but_not_the_lines_of_an_edit(memory):
    title = Check(when="git commit", except_=ActionPattern(title="^fix"))
    lines = Check(when=ActionPattern(change="*.py"), except_=ActionPattern(text="Copyright"))
    memory.remember("Our team does it this way.", bindings=[title, lines])
    calls = [bash("git commit -m stuff"), bash("git commit -m 'fix: it'"), edit("a.py", "pass")]
    assert [memory.preview(call).action for call in calls] == ["hold", "pass", "pass"]


def test_a_scripts_own_server_obeys_the_rules_file(tmp_path, monkeypatch):
    subprocess.run(["git", "init", "--quiet", tmp_path], check=True)
    (tmp_path / ".hardwon").mkdir()
    rules = 'version = 1\n[[rules]]\nquote = "No stashing."\nbindings = [{ when = "git stash" }]\n'
    (tmp_path / ".hardwon/rules.toml").write_text(rules)
    monkeypatch.chdir(tmp_path)
    with hardwon.open(":memory:") as memory:
        assert "No stashing." in memory.check(bash("git stash")).message
        assert memory.with_scope("support").check(bash("git stash")).action == "pass"
