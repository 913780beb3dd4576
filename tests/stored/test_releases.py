"""What any release stored opens, whole, in this one."""

import json

import pytest

from roost import __version__
from roost.app.protocol.topics.checkpoints import ListCheckpoints, PlanUndo, RestoreFiles
from tests.kit import say
from tests.kit.machine import Machine
from tests.kit.service import watching
from tests.stored import samples

each_release = pytest.mark.parametrize("release", samples.RELEASES)


@pytest.fixture
def upgraded(tmp_path, model, release):
    machine = Machine(tmp_path, model)
    samples.unpack(release, machine.home.path)
    # Thinking signatures cover the home's old path, so the story compares the prefix instead.
    model.is_strict = False
    with machine.shared_engine():
        yield machine
    machine.shut_down()


def uncached(value):
    def without_marks(fields):
        return {name: value for name, value in fields.items() if name != "cache_control"}

    return json.loads(json.dumps(value), object_hook=without_marks)


@each_release
async def test_i_carry_on_with_a_conversation(upgraded, model):
    model.will(say("Finished."))
    async with upgraded.open("-r", "poem") as me:
        await me.see("needs violets", "Now it has violets.", "half a thought")
        await me.ask("")
        await me.see("Finished.")
        await me.press("ctrl+r")
        await me.type("violets")
        await me.see("[Pasted text #1")
    before, now = json.loads(upgraded.home.read("last-request.json")), model.last.body
    now["messages"] = now["messages"][: len(before["messages"])]
    for part in ("system", "tools", "messages"):
        assert uncached(now[part]) == uncached(before[part])

    with watching(upgraded) as me:
        session = me.until(lambda: [r.session for r in me.rows.values() if r.name == "poem"])[0]
        first = me.request(ListCheckpoints(session)).prompts[0].prompt
        me.request(RestoreFiles(session, first, me.request(PlanUndo(session, first)).files))
    assert upgraded.repo.read("poem.txt") == "roses\n"


@each_release
def test_my_fleet_its_trash_and_its_accounts_are_there(upgraded):
    repo = upgraded.repo
    rows = json.loads(upgraded.run("agents", "--json", "--all").stdout)
    assert {row["name"]: row["state"] for row in rows} == {"poem": "done", "kept": "done"}
    assert upgraded.run("land", "kept").returncode == 0
    assert repo.git("show", "main:kept.txt") == "kept\n"
    assert upgraded.run("restore", "deleted").returncode == 0
    assert repo.read(".roost/worktrees/deleted/saved.txt") == "saved\n"
    assert repo.read(".roost/worktrees/deleted/.env") == "KEY=1\n"
    assert "claude-opus" in upgraded.run("usage", "--days", "36500", "--by", "model").stdout
    assert "false" in upgraded.run("mcp", "get", "notes").stdout


@each_release
def test_no_stored_field_has_gone_and_none_is_newly_required(release):
    then = set((samples.FOLDER / release / "fields.txt").read_text().splitlines())
    now = set(samples.stored_fields())
    required = {line.removesuffix(" !") for line in now - then if line.endswith(" !")}
    assert {line for line in then - now if not line.endswith(" !")} == set()
    assert {path for path in required if f"{path.rpartition('.')[0]} object" in then} == set()


def test_this_release_has_its_sample():
    assert __version__ in samples.RELEASES, "Run `make sample`."
