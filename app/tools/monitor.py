import time
from typing import Annotated, ClassVar

from msgspec import Meta, Struct

from roost.app.config.paths import short_hash
from roost.app.permissions.effects import Fetches, Runs
from roost.app.protocol.dialogs import Body, Code, Prose
from roost.app.tools.background import allows_tasks
from roost.app.tools.base import Invocation, Tool
from roost.app.tools.bash import Bash
from roost.app.tools.errors import ToolError
from roost.app.tools.result import Result
from roost.app.tools.shell.jobs import Watch
from roost.app.tools.web.sockets import check_socket_url, listen
from roost.app.tools.workspace import Workspace


class Socket(Struct, frozen=True, forbid_unknown_fields=True):
    url: str
    protocols: list[str] = []


class Monitor(Tool, frozen=True):
    """Be told of each line that a command prints, or each WebSocket message, while you go on.

    Give `command` or `ws`. Print only the lines that you would act on, failures included, and keep
    pipes unbuffered (`grep --line-buffered`). stderr is not relayed. To wait for one thing to
    finish, use Bash with run_in_background.
    """

    is_rare: ClassVar[bool] = True

    description: Annotated[str, Meta(description="What it watches, in a few words")]
    command: str = ""
    ws: Socket | None = None
    timeout_ms: Annotated[int, Meta(ge=1, le=3_600_000, description="Default 300000")] = 300_000
    persistent: Annotated[bool, Meta(description="Until TaskStop or the session's end")] = False

    def subject(self, workspace: Workspace) -> str:
        return self.ws.url if self.ws else self.command

    def effect(self, workspace: Workspace) -> Runs | Fetches:
        if bool(self.command) == bool(self.ws):
            raise ToolError("Give either command or ws.")
        if not allows_tasks(workspace.env):
            raise ToolError("Background tasks are turned off.")
        if self.ws:
            check_socket_url(self.ws.url)
            return Fetches(self.ws.url)
        return Bash(self.command).effect(workspace)

    async def preview(self, workspace: Workspace) -> tuple[str, tuple[Body, ...]]:
        title = "Listen to this WebSocket?" if self.ws else "Run and watch this command?"
        subject = Code(self.subject(workspace), "" if self.ws else "bash")
        return title, (subject, Prose(f"The agent says: {self.description}"))

    async def run(self, call: Invocation) -> Result:
        workspace, seconds = call.workspace, None if self.persistent else self.timeout_ms / 1000
        if self.ws:
            task = await listen(
                workspace,
                short_hash(call.id),
                self.description,
                self.ws.url,
                self.ws.protocols,
                seconds,
            )
        else:
            job = await workspace.jobs.start(
                call.id, self.command, workspace.directory, workspace.env, stdout_only=True
            )
            watch = Watch(
                self.description, is_monitor=True, deadline=seconds and time.time() + seconds
            )
            task = workspace.jobs.move_to_background(job, watch)
        span = f"for up to {seconds:g} s" if seconds else "until you stop it with TaskStop"
        return Result(f"Watching as task {task.id}, {span}. Do not poll it.", "watching")
