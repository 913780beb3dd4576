"""What a program can ask for. Each struct is one `subtype`, and `perform` gives the response."""

from typing import TYPE_CHECKING, Any, Literal

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from roost.app.config.errors import RoostError
from roost.app.config.launch import CallbackGroup, Mode
from roost.app.headless import describing
from roost.app.headless.printer import Frame
from roost.app.protocol import requests as q
from roost.app.protocol.topics import checkpoints, tasks
from roost.app.protocol.topics.extensions import StopAgents
from roost.app.protocol.topics.mcp import ListServers, ManageServer, ServerAction
from roost.app.protocol.topics.scripts import FindPrompt

if TYPE_CHECKING:
    from roost.app.headless.run import Run


class Subtype(Struct, tag_field="subtype"):
    def perform(self, run: "Run") -> Frame:
        raise NotImplementedError


def parse_request(fields: Frame) -> Subtype:
    for kind in Subtype.__subclasses__():
        if kind.__struct_config__.tag == fields.get("subtype"):
            return msgspec.convert(fields, kind)
    raise RoostError(f"Unsupported control request subtype: {fields.get('subtype')}")


class Initialize(Subtype, tag="initialize", rename="camel"):
    hooks: dict[str, list[CallbackGroup]] | None = None
    agents: dict[str, Any] | None = None
    skills: tuple[str, ...] | None = None
    system_prompt_snapshot: bool | None = None
    forward_subagent_text: bool = False

    def perform(self, run: "Run") -> Frame:
        session, flags = run.session, run.session.launch.flags
        run.options.forwards_subagent_text |= self.forward_subagent_text
        if session.id:
            if self != Initialize(forward_subagent_text=self.forward_subagent_text):
                raise RoostError("The session has started, so it is too late to set it up.")
            return describing.greeting(session)
        flags = replace(flags, hook_callbacks=self.hooks, skills=self.skills)
        if self.agents:
            flags = replace(flags, agents=(flags.agents or {}) | self.agents)
        if (keeps := self.system_prompt_snapshot) is not None:
            flags = replace(flags, system_prompt_snapshot="on" if keeps else "off")
        session.launch = replace(session.launch, flags=flags)
        run.open()
        return describing.greeting(session)


class Interrupt(Subtype, tag="interrupt"):
    cancel_queued: bool = False

    def perform(self, run: "Run") -> Frame:
        run.interrupt()
        queued = [message.envelope.uuid for message in run.queue]
        if not self.cancel_queued:
            return {"still_queued": queued}
        run.queue.clear()
        for uuid in queued:
            run.printer.settled(uuid, "cancelled")
        return {"still_queued": [], "cancelled": queued}


class SetPermissionMode(Subtype, tag="set_permission_mode"):
    mode: Mode | Literal["manual"]

    def perform(self, run: "Run") -> Frame:
        mode = "default" if self.mode == "manual" else self.mode
        run.session.request(q.Configure(run.session.id, mode=mode))
        return {"mode": mode}


class SetModel(Subtype, tag="set_model"):
    model: str | None = None

    def perform(self, run: "Run") -> Frame:
        run.session.request(q.Configure(run.session.id, model=self.model or "default"))
        return {}


class RewindFiles(Subtype, tag="rewind_files"):
    user_message_id: str
    dry_run: bool = False

    def perform(self, run: "Run") -> Frame:
        session = run.session
        prompt = session.request(FindPrompt(session.id, self.user_message_id))
        plan = session.request(checkpoints.PlanUndo(session.id, prompt))
        sure = tuple(undo for undo in plan.files if not undo.doubt)
        if not self.dry_run:
            undone = session.request(checkpoints.RestoreFiles(session.id, prompt, sure))
            doubted = ((undo.path, undo.doubt) for undo in plan.files if undo.doubt)
            if left := "; ".join(f"{path}: {why}" for path, why in (*doubted, *undone.skipped)):
                raise RoostError(
                    f"These files were left as they are, and any others restored: {left}"
                )
        return {"canRewind": True, "filesChanged": [undo.path for undo in sure]}


class StopTask(Subtype, tag="stop_task"):
    task_id: str

    def perform(self, run: "Run") -> Frame:
        session = run.session
        # An agent in the foreground is no background task.
        if not (self.task_id and session.request(StopAgents(session.id, self.task_id))):
            session.request(tasks.StopTask(session.id, self.task_id))
        return {}


class GetContextUsage(Subtype, tag="get_context_usage"):
    def perform(self, run: "Run") -> Frame:
        return describing.context_usage(run.session)


class McpStatus(Subtype, tag="mcp_status"):
    def perform(self, run: "Run") -> Frame:
        return {"mcpServers": describing.server_states(run.session)}


class McpReconnect(Subtype, tag="mcp_reconnect"):
    server: str = field(name="serverName")

    def perform(self, run: "Run") -> Frame:
        return _manage(run, "reconnect", self.server)


class McpToggle(Subtype, tag="mcp_toggle"):
    server: str = field(name="serverName")
    enabled: bool

    def perform(self, run: "Run") -> Frame:
        return _manage(run, "enable" if self.enabled else "disable", self.server)


def _manage(run: "Run", action: ServerAction, name: str) -> Frame:
    session = run.session
    said = session.request(ManageServer(session.id, action, name))
    states = (s.status for s in session.request(ListServers(session.id)).servers if s.name == name)
    if action != "disable" and any(state != "connected" for state in states):
        raise RoostError(said)
    return {}
