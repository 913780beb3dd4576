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
from tests.kit import is_alive
from tests.kit.strictness import Rejected, check

_MARK = re.compile(r"mark-\d+")
_EDITORS = ("Write", "Edit")


def logs_of(office):
    """Subagents' too."""
    return sorted(office.machine.paths.projects.rglob("*.jsonl"))


def finished_edits(office):
    """Each as its file and its mark."""
    for log in logs_of(office):
        calls = {}
        for record in read_branch(log).records():
            if isinstance(record, r.Replied):
                calls |= {use["id"]: use for use in record.content if use.get("name") in _EDITORS}
            elif isinstance(record, r.CallEnded) and record.call in calls and record.seen:
                yield Path(record.seen.path), _MARK.search(str(calls[record.call]["input"]))[0]


def no_prompt_is_lost(office):
    for user in office.seated:
        records = read_branch(Path(user.row.log)).records()
        sent = Counter(each.text for each in records if isinstance(each, r.Prompted))
        for prompt in {*user.accepted, *sent}:
            if sent[prompt] != 1:
                yield f"{prompt} was sent {sent[prompt]} times in {user.row.id}."
        for prompt in user.unheard:
            yield f"{prompt} of {user.row.id} never reached the model."


def no_edit_is_lost(office):
    for file, mark in finished_edits(office):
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
    for log in logs_of(office):
        try:
            with closing(History(log, create=False).log):
                ids = [record.id for record in read_branch(log).records()]
        except RoostError as error:
            yield str(error)
        else:
            if ids != list(range(1, len(ids) + 1)):
                yield f"{log} has lost or repeated a record."


def every_history_is_accepted(office):
    yield from (f"A request was rejected: {why}" for why in office.model.rejections)
    for log in logs_of(office):
        history = History(log, create=False)
        history.log.close()
        history.apply(r.TurnEnded("interrupted"))  # As the next worker would, at the latest.
        if history.context.prefix:
            model = ModelTable({}, [], {}).resolve(history.state.configured.model)
            body = encode_request(history.context.prompt(None), model, {}, fast=False)
            try:
                check(json.loads(body.data), may_end_with_assistant=True)
            except Rejected as why:
                yield f"The history in {log} would be rejected: {why}"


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
