import asyncio
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, ClassVar

from msgspec import Meta, field

from roost.app.config.env import number, switch
from roost.app.config.files import stamp
from roost.app.config.secrets import check_unmasked
from roost.app.config.units import size_label
from roost.app.permissions.effects import Runs
from roost.app.permissions.shell import parse
from roost.app.protocol.dialogs import Body, Code, Prose
from roost.app.protocol.records import Seen
from roost.app.protocol.text import plain_output
from roost.app.tools.background import allows_tasks
from roost.app.tools.base import Invocation, Tool
from roost.app.tools.errors import ToolError
from roost.app.tools.result import Result
from roost.app.tools.shell.job import OUTPUT_KEPT, OUTPUT_LOST, Job
from roost.app.tools.shell.jobs import Watch, describe_end
from roost.app.tools.shell.meaning import file_shown, is_success, may_outlast_timeout
from roost.app.tools.workspace import Workspace, locate

_INLINE_SUCCESS = 30_000
_INLINE_FAILURE = 10_000
_PREVIEW = 4_000


class Bash(Tool, frozen=True):
    """Run a command in the user's shell, with no terminal and no stdin.

    Each call is a new process: `cd` carries over while it stays in the project, but variables do
    not. stdout and stderr come interleaved. Long output is saved to a file that you can Read or
    Grep. A command that outlasts its timeout usually moves to the background.

    Use Read, Edit, Write, Glob and Grep for what they do, not cat, sed, echo, find or grep: they
    seldom need approval. Keep commands simple so that the user can judge them at a glance, and
    avoid flags that open an editor or a pager.
    """

    outlives_worker: ClassVar[bool] = True

    command: str
    description: Annotated[str, Meta(description="What it does, in a few words, for the user")] = ""
    timeout: (
        Annotated[int, Meta(ge=1, description="Milliseconds; default 120000, at most 600000")]
        | None
    ) = None
    run_in_background: Annotated[
        bool, Meta(description="For servers and long jobs. You are told when it ends")
    ] = False
    unconfined: bool = field(default=False, name="dangerouslyDisableSandbox")

    def subject(self, workspace: Workspace) -> str:
        return self.command

    def effect(self, workspace: Workspace) -> Runs:
        if not self.command.strip() or "\0" in self.command:
            raise ToolError("The command is empty or holds a null byte.")
        check_unmasked(self.command, ToolError)
        if self.run_in_background and not allows_tasks(workspace.env):
            raise ToolError("Background commands are turned off. Run it in the foreground.")
        return Runs(parse(self.command), workspace.directory, self.unconfined)

    async def preview(self, workspace: Workspace) -> tuple[str, tuple[Body, ...]]:
        where = workspace.paths.shorten(workspace.directory, workspace.root)
        title = "Run this command?" if where == "." else f"Run this command in {where}?"
        note = (Prose(f"The agent says: {self.description}"),) if self.description else ()
        return title, (Code(self.command, "bash"), *note)

    async def run(self, call: Invocation) -> Result:
        workspace = call.workspace
        job = await workspace.jobs.start(call.id, self.command, workspace.directory, workspace.env)
        return await self._follow(job, call)

    async def rejoin(self, call: Invocation) -> Result | None:
        job = call.workspace.jobs.find(call.id)
        if job and (job.is_running or job.status is not None):
            return await self._follow(job, call)
        return None

    async def _follow(self, job: Job, call: Invocation) -> Result:
        workspace = call.workspace
        if self.run_in_background:
            return self._leave_running(job, workspace, "Started in the background")
        default = number(workspace.env, "BASH_DEFAULT_TIMEOUT_MS", 120_000)
        ceiling = max(default, number(workspace.env, "BASH_MAX_TIMEOUT_MS", 600_000))
        seconds = min(self.timeout or default, ceiling) / 1000

        def show_tail() -> None:
            call.show_output(job.tail())

        may_move = allows_tasks(workspace.env)
        waiting = workspace.tasks.in_foreground() if may_move else nullcontext(asyncio.Event())
        try:
            with waiting as released:
                in_time = await job.wait(seconds - job.age, show_tail, released.is_set)
        except asyncio.CancelledError:
            show_tail()
            await job.kill()
            workspace.jobs.finish(job, keep_output=False)
            raise
        if in_time:
            return self._report(job, workspace, None)
        if released.is_set():
            return self._leave_running(job, workspace, "The user moved it to the background")
        if may_move and may_outlast_timeout(parse(self.command)):
            return self._leave_running(
                job, workspace, f"Still running after {seconds:g} s, so it moved to the background"
            )
        await job.kill()
        return self._report(job, workspace, f"was stopped at its timeout of {seconds:g} s")

    def _leave_running(self, job: Job, workspace: Workspace, what: str) -> Result:
        workspace.jobs.move_to_background(job, Watch(self.description))
        return Result(
            f"{what} as task {job.id}. You will be told when it ends, and TaskStop stops it. "
            f"A `cd` in it does not carry over. Output: {job.output}",
            "running in the background",
            response={"stdout": "", "stderr": "", "interrupted": False, "backgroundTaskId": job.id},
        )

    def _report(self, job: Job, workspace: Workspace, stopped: str | None) -> Result:
        status = None if stopped else job.status
        succeeded = status is not None and is_success(parse(self.command), status)
        output, is_whole = _read_back(job, workspace, succeeded)
        if succeeded:
            printed = output if is_whole else output.rpartition("\n\n")[0]
            heading, summary = "", printed.rpartition("\n")[2].strip()
        elif status is None:
            summary = stopped or describe_end(job)
            heading = f"The command {summary}."
        else:
            heading, summary = f"Exit code {status}", f"exit code {status}"
        directory, reset = _next_directory(job, workspace)
        seen = self._seen(workspace, is_whole) if status == 0 else None
        loss = f"{OUTPUT_LOST}." if status is not None and job.has_lost_output else ""
        workspace.jobs.finish(job, keep_output=not is_whole)
        text = "\n".join(filter(None, (heading, output, loss, reset))) or "(no output)"
        response = {"stdout": output, "stderr": reset, "interrupted": False, "isImage": False}
        return Result(
            text, summary[:200], not succeeded, seen=seen, directory=directory, response=response
        )

    def _seen(self, workspace: Workspace, is_output_whole: bool) -> Seen | None:
        if shown := file_shown(parse(self.command)):
            path = locate(workspace, shown[0]).resolve()
            if path.is_file() and (version := stamp(path)):
                before = workspace.seen(path)
                was_whole = bool(before and before.whole and before.stamp == version)
                return Seen(str(path), version, whole=was_whole or (shown[1] and is_output_whole))
        return None


def _read_back(job: Job, workspace: Workspace, succeeded: bool) -> tuple[str, bool]:
    """The output as the model gets it, and whether that is all of it."""
    window = min(number(workspace.env, "BASH_MAX_OUTPUT_LENGTH", _INLINE_SUCCESS), 150_000)
    # A quarter of the context, at four characters a token.
    inline = min(
        _INLINE_SUCCESS if succeeded else _INLINE_FAILURE, window, workspace.model.context_window
    )
    if (size := job.size) <= max(window, inline) * 4:
        text = plain_output(job.read(0, size)).rstrip()
        if len(text) <= inline:
            return text, True
    half = (min(_PREVIEW, inline) if succeeded else inline) // 2
    head, tail = (plain_output(job.read(start, half)) for start in (0, size - half))
    kept = (
        f"The first {size_label(OUTPUT_KEPT)} of output are"
        if size >= OUTPUT_KEPT
        else f"All {size:,} bytes of output are"
    )
    return f"{head}\n…\n{tail.rstrip()}\n\n{kept} in {job.output}", False


def _next_directory(job: Job, workspace: Workspace) -> tuple[str | None, str]:
    """Where the next command runs, if that changes, and a note if it was reset."""
    ended_in = job.note("directory")
    if not ended_in or Path(ended_in) == workspace.directory:
        return None, ""
    stay = switch(workspace.env, "CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR")
    if not stay and workspace.is_working_folder(Path(ended_in)):
        return ended_in, ""
    return str(workspace.root), f"Shell cwd was reset to {workspace.root}"
