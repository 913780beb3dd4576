import sys
from subprocess import STDOUT

from roost.app.client.commands.registry import command
from roost.app.client.session import SessionClient
from roost.app.config.child import run_child
from roost.app.protocol.dialogs import Choice, Dialog, Table
from roost.app.protocol.requests import Submit

_DOCTOR = (sys.executable, "-P", "-m", "roost.app.cli", "doctor")
_FIX = "`roost doctor` printed this. Put right what it calls a problem, and say what you did."


@command("/doctor", "/checkup")
async def doctor(session: SessionClient) -> None:
    """Check the set-up, and offer to have it fixed"""
    launch = session.launch
    code, output, _ = await run_child(_DOCTOR, launch.directory, launch.env, stderr=STDOUT)
    report = output.decode(errors="replace")
    lines = (line.split(maxsplit=2) for line in report.splitlines())
    rows = tuple((parts[1], f"{parts[0]}: {parts[2]}") for parts in lines if len(parts) == 3)
    close, fix = Choice("close", "Close"), Choice("fix", "Ask the agent to fix the problems")
    choices = (close, fix) if code else (close,)
    answer = await session.front_end.ask(Dialog("Doctor", (Table("", rows),), choices, "close"))
    if answer.choice == "fix":
        await session.request(Submit(session.id, f"{_FIX}\n\n{report}"))
