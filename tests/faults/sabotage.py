"""Doing the harm that each check looks for, to show that it can fail."""

import subprocess
from contextlib import ExitStack, contextmanager

from tests.faults import checks


def blind_checks(office):
    """Findings for those that miss it."""
    for check in checks.CHECKS:
        with _HARM[check](office):
            if not list(check(office)):
                yield f"{check.__name__} did not notice the harm that was done on purpose."


@contextmanager
def _changed(file, change):
    was = file.read_bytes()
    file.write_bytes(change(was))
    yield
    file.write_bytes(was)


def _in_the_logs(old, new):
    @contextmanager
    def harm(office):
        with ExitStack() as stack:
            for log in checks.logs_of(office):
                stack.enter_context(_changed(log, lambda data: data.replace(old, new)))
            yield

    return harm


def _undo_an_edit(office):
    file, mark = next(checks.finished_edits(office))
    return _changed(file, lambda data: data.replace(mark.encode(), b""))


@contextmanager
def _leave_a_process(office):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE):
        yield


@contextmanager
def _leave_a_lock(office):
    lock = office.machine.repo.write(".git/index.lock", "")
    yield
    lock.unlink()


_HARM = {
    checks.no_prompt_is_lost: _in_the_logs(b'"prompt.sent"', b'"prompt.lost"'),
    checks.no_edit_is_lost: _undo_an_edit,
    checks.no_command_ran_twice: lambda office: _changed(office.witness, lambda data: data * 2),
    checks.every_log_opens: _in_the_logs(b'{"type":"session.started"', b"\0"),
    checks.every_history_is_accepted: _in_the_logs(b'"signature":"', b'"signature":"x'),
    checks.no_process_is_left: _leave_a_process,
    checks.no_git_lock_is_left: _leave_a_lock,
}
