"""Pull request labels. There is no forge on loopback, so a script prints what its client would."""

import json

import pytest

from roost.app.fleet.pulls.forges import look_up
from roost.app.protocol.topics.fleet import PullRequest, Reply
from tests.kit import call, eventually, say

PULL = "https://github.com/acme/shop/pull/12"
MERGE = "https://gitlab.example.com/acme/tools/shop/-/merge_requests/7"
CLIENT = """#!/bin/sh
echo "$*" >> "$0.calls"
case $2 in view) cat "$0.json" ;; create) seq 20000; echo "$3"; seq 20000 ;; esac
"""


@pytest.fixture
def forge(machine, home):
    for name in ("gh", "glab"):
        home.write(f"bin/{name}", CLIENT).chmod(0o755)
    machine.env["PATH"] = f"{home / 'bin'}:{machine.env['PATH']}"
    return lambda name, **fields: home.write(f"bin/{name}.json", json.dumps(fields))


def test_a_created_request_is_found_in_long_output_and_outlasts_a_follow_up(forge, me, model):
    forge("gh", url=PULL, state="OPEN", isDraft=True)
    model.will(call("Bash", command=f"gh pr create {PULL}"), say("Opened."))
    row = me.dispatch("open it", "--allowedTools", "Bash")
    me.sees(row, state="done", pulls=(PullRequest(PULL, "#12", "draft"),))

    model.will(call("Bash", command="gh pr merge; echo done"), say("Merged."))
    me.request(Reply(row.id, "merge it", me.launch()))
    assert len(me.sees(row, summary="Merged.").pulls) == 1


def test_a_pushed_branch_is_looked_up_again_after_later_commands(forge, me, model, repo, home):
    repo.git("commit", "--quiet", "--allow-empty", "-m", "Start")
    home.git("init", "--quiet", "--bare", "remote.git")
    model.will(call("Bash", command="git push -u ../remote.git main:fix 2>&1"), say("Pushed."))
    row = me.sees(me.dispatch("push", "--allowedTools", "Bash"), state="done")
    eventually((home / "bin/glab.calls").exists)
    assert home.read("bin/gh.calls").startswith("pr view fix --json ")

    forge("glab", web_url=MERGE, state="opened")
    model.will(call("Bash", command="git status"), say("Clean."))
    me.request(Reply(row.id, "check", me.launch()))
    me.sees(row, pulls=(PullRequest(MERGE, "!7", "ready"),))


@pytest.mark.parametrize(
    ("url", "fields", "state"),
    [
        (PULL, {"statusCheckRollup": [{"conclusion": "SUCCESS"}, {"state": "SUCCESS"}]}, "ready"),
        (PULL, {"statusCheckRollup": [{"conclusion": ""}]}, "pending"),
        (PULL, {"statusCheckRollup": [{"conclusion": ""}, {"state": "ERROR"}]}, "failing"),
        (PULL, {"reviewDecision": "REVIEW_REQUIRED"}, "pending"),
        (PULL, {"state": "MERGED"}, "merged"),
        (MERGE, {"head_pipeline": {"status": "failed"}}, "failing"),
        (MERGE, {"state": "closed", "draft": True}, "closed"),
    ],
)
async def test_the_state_comes_from_checks_and_reviews(forge, machine, url, fields, state):
    forge("gh", **{"url": url, "state": "OPEN"} | fields)
    forge("glab", **{"web_url": url, "state": "opened"} | fields)
    assert (await look_up(url, machine.env)).state == state
