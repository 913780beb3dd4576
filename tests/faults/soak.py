"""Busy sessions for a long time. Memory and open files must stay flat."""

import statistics
import time
from collections import defaultdict

import psutil

from tests.faults.office import Office
from tests.kit import eventually

_SAMPLE_SECONDS = 10
_DELTAS_A_SECOND = 4
_PROMPTS_PER_SESSION = range(4, 10)
_MIB = 1 << 20
# A measure is flat if it grows by no more than this from the second quarter to the last.
_SLACK = {"MiB": lambda before: before * 0.05, "files": lambda before: 10}


def soak(folder, seed, sessions, minutes):
    """What is wrong, in words."""
    office = Office(folder, seed, sessions, _DELTAS_A_SECOND)
    machine, samples, busy = office.machine, defaultdict(list), []
    office.model.leaves_servers = False
    for user in office.users[::3]:
        user.prompts_per_session = office.random.choice(_PROMPTS_PER_SESSION)
    with office.at_work(), machine.terminal("agents", size=(160, 50)) as screen:
        service = eventually(lambda: (found := machine.service) and found.supervisor and found)
        pids = {"worker": service.pid, "supervisor": service.supervisor, "list": screen.process.pid}
        began = time.monotonic()
        while (elapsed := time.monotonic() - began) < minutes * 60:
            time.sleep(_SAMPLE_SECONDS)
            screen.chunks.clear()
            busy.append(sum(bool(row and row.is_active) for row in (u.row for u in office.users)))
            for name, process in zip(pids, map(psutil.Process, pids.values()), strict=True):
                samples[name, "MiB"].append(process.memory_info().rss / _MIB)
                samples[name, "files"].append(process.num_fds())
            now = ", ".join(f"{who} {all[-1]:.0f} {unit}" for (who, unit), all in samples.items())
            print(f"{elapsed:5.0f} s, {office.model.replies} replies: {now}", flush=True)
    compactions = sum(log.read_text().count('"context.compacted"') for log in machine.logs)
    print(f"{len(machine.logs)} sessions and {compactions} compactions in all")
    print(f"{statistics.mean(busy):.1f} sessions at work on average")
    office.stop_service()
    office.keep_evidence()
    is_slack = statistics.median(busy[len(busy) // 2 :]) < sessions * 0.8
    return [*office.model.rejections, *growth(samples), *["Too few were at work."] * is_slack]


def growth(samples):
    for (who, unit), values in samples.items():
        quarter = max(len(values) // 4, 1)
        before = statistics.median(values[quarter : 2 * quarter])
        after = statistics.median(values[-quarter:])
        print(f"{who}: {before:.1f} {unit} in the second quarter, {after:.1f} in the last")
        if after - before > _SLACK[unit](before):
            yield f"The {who} grew from {before:.0f} to {after:.0f} {unit}."
