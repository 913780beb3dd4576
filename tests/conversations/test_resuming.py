import json
import os
import time

import pytest

from roost.app.cli.arguments import flags_of, parse_arguments
from roost.app.client.composing.attachments import Written
from roost.app.client.composing.history import History
from roost.app.client.composing.keeper import Keeper
from roost.app.client.resume_list import has_pull
from roost.app.config.errors import RoostError
from roost.app.daemon.erasing import expire
from roost.app.engine import listing
from roost.app.engine.approving.permission_updates import apply_update
from roost.app.model.catalogue import Catalogue
from roost.app.protocol.permission_update import PermissionUpdate
from roost.app.protocol.topics.stored import ListStored, Stored
from tests.kit import say
from tests.kit.history import store_conversation


def finished(talk, prompt, *flags):
    me = talk(*flags)
    me.ask(prompt)
    me.close()
    return me


def test_a_name_finds_a_conversation_from_any_worktree_of_its_repository(talk, roost, repo, home):
    repo.commit(a="a")
    first = finished(talk, "apples", "-n", "fruit")
    repo.git("worktree", "add", "-q", str(home / "other"))
    roost.directory = home / "other"
    again = finished(talk, "more", "-r", "fruit")
    assert again.id == first.id and again.driver.session.launch.directory == str(repo.path)

    finished(talk, "pears", "-n", "fruit")
    with pytest.raises(RoostError, match="2 conversations match 'fruit'"):
        talk("-r", "fruit")
    roost.directory = home.path
    with pytest.raises(RoostError, match="No conversation found"):
        talk("-r", "fruit")
    assert talk("-r", first.id[:8]).id == talk("-r", first.id.upper()).id == first.id


def test_a_fork_leaves_the_original_untouched(talk, model):
    original = finished(talk, "apples", "-n", "fruit")
    before, new_id = original.log.read_bytes(), "00000000-0000-4000-8000-000000000001"
    fork = finished(talk, "pears", "-r", "fruit", "--fork-session", "--session-id", new_id)
    assert model.last.text.endswith("apples\npears") and fork.id == new_id
    assert original.log.read_bytes() == before and talk("-r", "fruit").id == original.id


def test_without_persistence_nothing_is_left_or_changed(roost, model):
    roost.perform()
    before = roost.logs[0].read_bytes()
    model.will(say("Marzipan answer."))
    done = roost.run("-p", "marzipan", "-c", "--no-session-persistence")
    assert done.stdout == "Marzipan answer.\n" and len(model.last.body["messages"]) == 3
    files = [path for path in roost.paths.roost.rglob("*") if path.is_file()]
    assert not any(b"marzipan" in path.read_bytes().lower() for path in files)
    assert [log.read_bytes() for log in roost.logs] == [before]


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ("--fork-session", "needs --continue or --resume"),
        ("-c --session-id x", "needs --fork-session"),
        ("--no-session-persistence", "needs -p"),
        ("-p --from-pr 1", "no list to pick from"),
        ("--autocompact 5k", "100k to 1M"),
    ],
)
def test_flags_that_make_no_sense_are_refused(flags, complaint):
    with pytest.raises(RoostError, match=complaint):
        flags_of(parse_arguments(flags.split()))


def test_a_pull_request_is_known_by_its_number_or_url():
    stored = Stored("id", "log", pulls=("https://github.com/a/b/pull/12",))
    url = stored.pulls[0]
    assert all(has_pull(stored, pull) for pull in ("", "12", "#12", url, f"{url}/files?w=1"))
    assert not any(has_pull(stored, pull) for pull in ("2", "123", f"{url}3", url[:-1]))


def test_listing_again_reads_only_what_is_new(talk, roost, monkeypatch):
    for _ in range(20):
        store_conversation(roost, messages=4)
    me = talk("-n", "live")
    assert len(me.request(ListStored(me.launched))) == 20
    me.ask("hello")
    read, read_on = [], listing._read_on
    monkeypatch.setattr(listing, "_read_on", lambda known: read.append(known) or read_on(known))
    newest, *others = me.request(ListStored(me.launched))
    assert (newest.name, newest.first_prompt, newest.branch) == ("live", "hello", "main")
    assert (len(read), len(others)) == (1, 20)


def test_conversations_expire_only_if_my_own_settings_say_so(talk, roost, home, repo):
    old, recent = finished(talk, "old"), finished(talk, "recent")
    os.utime(old.log, (0, time.time() - 40 * 86_400))
    repo.write(".roost/settings.json", {"cleanupPeriodDays": 1})
    roost.in_engine(expire(roost.host, old.launched))
    assert len(roost.logs) == 2
    home.write(".roost/settings.json", {"cleanupPeriodDays": 30})
    roost.in_engine(expire(roost.host, old.launched))
    assert roost.logs == [recent.log]


def test_purge_shows_its_plan_and_erases_one_project(talk, roost, repo, home):
    me = talk()
    me.ask("private words")
    History(me.launched, me.id).add(Written("private words"))
    Keeper(me.launched, "session").keep([Written("more private words")])
    assert me.id[:8] in roost.run("purge", ".", "-y").stderr
    me.link.close()
    roost.directory = repo.path.with_name("project-two")
    roost.directory.mkdir()
    kept = finished(talk, "other words")
    History(kept.launched, kept.id).add(Written("other words"))

    plan = roost.run("project", "purge", str(repo.path), stdin="n\n")
    assert f"1 conversation in {repo.path}" in plan.stdout and "Nothing was erased" in plan.stdout
    assert roost.run("purge", stdin="1\ny\n").returncode == 0
    assert roost.logs == [kept.log] and json.loads(roost.paths.state.read_text())["projects"] == {}
    files = [path for path in roost.paths.roost.rglob("*") if path.is_file()]
    assert not [path for path in files if b"private words" in path.read_bytes()]
    assert "other words" in home.read(".roost/history.jsonl")
    assert roost.run("purge", str(repo.path), "--dry-run").returncode == 1


def test_continuing_in_an_added_folder_finds_the_conversation(talk, roost, home):
    (home / "library").mkdir()
    me = talk()
    update = PermissionUpdate("addDirectories", "session", directories=("~/library",))

    roost.in_engine(apply_update(me.driver.session, update))
    me.ask("apples")
    roost.directory = home / "library"
    assert talk("-c").id == me.id


def test_a_model_that_the_api_has_dropped_gives_way_to_the_default(talk, roost, model):
    finished(talk, "apples", "--model", "claude-opus-4-6")
    Catalogue(roost.paths, model.url).store(
        [{"id": "claude-opus-5-6", "line": "opus", "lifecycle": "active"}]
    )
    talk("-c").ask("pears")
    assert model.last.body["model"] == "claude-opus-5-6"
