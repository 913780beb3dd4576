"""Faults strike while sessions work. Then the sessions finish, the service stops, and we check."""

import time
from collections import Counter
from contextlib import closing, suppress

from tests.faults import checks
from tests.faults.faults import Faults
from tests.faults.office import PATIENCE, Office
from tests.faults.sabotage import blind_checks
from tests.faults.screens import Screens
from tests.kit import eventually

_DELTAS_A_SECOND = 30


def run(folder, seed, sessions, count, *, is_quick):
    """What is wrong, in words."""
    office = Office(folder, seed, sessions, _DELTAS_A_SECOND * (5 if is_quick else 1))
    screens, findings = Screens(office, 1 if is_quick else 3), []
    latecomers = office.users[sessions * 3 // 4 :]
    for user in latecomers:
        user.has_work = False
    with office.at_work(), closing(screens):
        try:
            _wait(office, lambda: len(office.seated) + len(latecomers) == sessions)
            _strike(office, screens, latecomers, count, is_quick)
            _finish(office)
        except AssertionError as error:
            findings.append(str(error))
    # Git calls and killed processes may need a moment to be gone. If they stay, a check says so.
    with suppress(AssertionError):
        office.stop_service()
        eventually(lambda: not list(checks.no_process_is_left(office)), patience=60)
    office.keep_evidence()
    findings += (finding for check in checks.CHECKS for finding in check(office))
    if not is_quick:
        findings += (f"A screen crashed:\n{output}" for output in screens.crashes)
    _summarise(office)
    return findings or list(blind_checks(office))


def _strike(office, screens, latecomers, count, is_quick):
    faults, began = Faults(office, screens, is_quick=is_quick), time.monotonic()
    plan = faults.plan(count)
    arrivals = {user: office.random.randrange(count // 2 + 1) for user in latecomers}
    try:
        for number, name in enumerate(plan, 1):
            if number % 5 == 1:
                _let_work_catch_up(office, number)
            for user, arrival in arrivals.items():
                user.has_work = number > arrival
            screens.keep_open()
            print(f"{number:4} {time.strftime('%T')} {office.model.replies:5} replies  {name}")
            faults.cause(name)
            time.sleep(office.random.random() * (0.2 if is_quick else 0.6))
    finally:
        faults.wait_until_over()
    print(f"{count} faults in {time.monotonic() - began:.0f} s:", end=" ")
    print(", ".join(f"{name} {times}" for name, times in Counter(plan).most_common()))


def _let_work_catch_up(office, faults):
    """Or crashes would keep most sessions waiting their turn, out of harm's way."""
    _wait(office, lambda: office.model.replies >= (faults + 15) * len(office.users) / 5)


def _finish(office):
    _wait(office, lambda: office.seated == office.users)
    # The checks prove nothing unless there has been work to lose.
    _wait(office, lambda: office.witness.read_text())
    _wait(office, lambda: any(checks.finished_edits(office)))
    for user in office.users:
        user.has_work = False
    _wait(office, lambda: all(user.is_at_rest for user in office.users))


def _wait(office, condition):
    def describe():
        busy = (user for user in office.users if not user.is_at_rest)
        return "".join(f"\n{user}" for user in busy)

    eventually(condition, describe, PATIENCE)


def _summarise(office):
    prompts = sum(len(user.accepted) for user in office.users)
    edits = len(list(checks.finished_edits(office)))
    commands = len(office.witness.read_text().split())
    print(f"{prompts} prompts accepted, {edits} edits finished, {commands} commands run")
