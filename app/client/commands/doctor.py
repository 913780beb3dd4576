import asyncio
import sys
from subprocess import DEVNULL, PIPE, STDOUT

from roost.app.client.commands.registry import command
from roost.app.client.session import SessionClient
from roost.app.protocol.dialogs import Choice, Dialog, Table
from roost.app.protocol.requests import Submit

_FIX = "`roost doctor` printed this. Put right what it calls a problem, and say what you did."


@command("/doctor", "/checkup")
async def doctor(session: SessionClient) -> None:
    """Check the set-up, and offer to have it fixed"""
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-c", "from roost.app.cli.main import main; main()", "doctor"),
        stdin=DEVNULL,
        stdout=PIPE,
        stderr=STDOUT,
        cwd=session.launch.directory,
        env=session.launch.env,
    )
    report = (await process.communicate())[0].decode(errors="replace")
    lines = (line.split(maxsplit=2) for line in report.splitlines())
    rows = tuple((parts[1], f"{parts[0]}: {parts[2]}") for parts in lines if len(parts) == 3)
    fix = Choice("fix", "Ask the agent to fix the problems")
    choices = (Choice("close", "Close"), *[fix] * bool(process.returncode))
    answer = await session.front_end.ask(Dialog("Doctor", (Table("", rows),), choices, "close"))
    if answer.choice == "fix":
        await session.request(Submit(session.id, f"{_FIX}\n\n{report}"))
