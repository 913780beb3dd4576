"""What must hold once the faults are over and the service has stopped. Each yields findings."""

import json
import os
import re
from collections import Counter
from contextlib import closing
from pathlib import Path

import psutil

from roost.app.config.errors import RoostError
from roost.app.engine.branch import read_branch
from roost.app.engine.history import History
from roost.app.model.request import encode_request
from roost.app.model.table import ModelTable
from roost.app.protocol import records as r
from roost.app.protocol.topics.worktrees import Binding
from tests.faults.agent import NOTES
from tests.kit import is_alive
from tests.kit.strictness import Rejected, check

MARK = re.compile(r"mark-\d+")


def records_of(user):
    return read_branch(Path(user.row.log)).records


def finished_calls(user, *tools):
    """Each as its tool and its mark."""
    calls = {}
    for record in records_of(user):
        if isinstance(record, r.Replied):
            calls |= {use["id"]: use for use in record.content if use.get("name") in tools}
        elif isinstance(record, r.CallEnded) and record.outcome == "done" and record.call in calls:
            yield calls[record.call]["name"], MARK.search(str(calls[record.call]["input"]))[0]


def worktree_of(user):
    return Path(Binding.of(records_of(user)).current.path)


def no_prompt_is_lost(office):
    for user in office.users:
        sent = Counter(each.text for each in records_of(user) if isinstance(each, r.Prompted))
        for prompt in {*user.accepted, *sent}:
            if sent[prompt] != 1:
                yield f"{prompt} was sent {sent[prompt]} times in {user.row.id}."
        for prompt in user.unheard:
            yield f"{prompt} of {user.row.id} never reached the model."


def no_edit_is_lost(office):
    for user in office.users:
        edits = list(finished_calls(user, "Write", "Edit"))
        worktree = edits and worktree_of(user)
        for tool, mark in edits:
            file = worktree / (NOTES if tool == "Edit" else f"parts/{mark}.txt")
            if (count := file.read_text().split().count(mark) if file.exists() else 0) != 1:
                yield f"{mark} is in {file} {count} times."
    if changes := office.machine.repo.git("status", "--porcelain"):
        yield f"The main checkout was changed: {changes}"


def no_command_ran_twice(office):
    for mark, runs in Counter(office.witness.read_text().split()).items():
        if runs > 1:
            yield f"The command {mark} ran {runs} times."


def every_log_opens(office):
    """A kill may tear a line, but that record never counted, so none is missing."""
    for log in office.machine.logs:
        try:
            with closing(History(log, create=False).log):
                ids = [record.id for record in read_branch(log).records]
        except RoostError as error:
            yield str(error)
        else:
            if ids != list(range(1, len(ids) + 1)):
                yield f"{log} has lost or repeated a record."


def every_history_is_accepted(office):
    yield from (f"A request was rejected: {why}" for why in office.model.rejections)
    for user in office.users:
        history = History(Path(user.row.log), create=False)
        history.log.close()
        if history.context.prefix:
            model = ModelTable({}, [], {}).resolve(history.state.configured.model)
            body = encode_request(history.context.prompt(None), model, {}, fast=False)
            try:
                check(json.loads(body), may_end_with_assistant=True)
            except Rejected as why:
                yield f"The history of {user.row.id} would be rejected: {why}"


def no_process_is_left(office):
    for process in psutil.process_iter(["cmdline"]):
        if process.pid not in (1, os.getpid()) and is_alive(process.pid):
            yield f"Still running: {process.info['cmdline']}"


def no_git_lock_is_left(office):
    folder = office.machine.repo / ".git"
    for lock in (*folder.rglob("*.lock"), *folder.glob("worktrees/*/locked")):
        yield f"{lock} is still there."


CHECKS = (
    no_prompt_is_lost,
    no_edit_is_lost,
    no_command_ran_twice,
    every_log_opens,
    every_history_is_accepted,
    no_process_is_left,
    no_git_lock_is_left,
)
