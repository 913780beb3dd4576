"""Running a command from the settings, such as a check, as one of a session's own."""

from pathlib import Path

from roost.app.engine.session import Session
from roost.app.tools.shell.jobs import describe_end


async def run_to_end(session: Session, setting: str, command: str, directory: Path) -> str | None:
    """None if it succeeds; otherwise how it ended, and the end of its output."""
    jobs = session.world.jobs
    if left_by_a_crash := jobs.find(setting):
        await left_by_a_crash.kill()
    job = await jobs.start(setting, command, directory, session.world.env | {"PWD": str(directory)})
    try:
        await job.wait(None)
        if job.status != 0:
            return f"{setting}, `{command}`, {describe_end(job)}.\n{job.tail()}".rstrip()
        return None
    finally:
        if job.status is None:
            await job.kill()
        jobs.finish(job, keep_output=False)
