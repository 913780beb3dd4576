"""Reporting on hooks, MCP servers, plugins and skills."""

import time

from roost.app.engine import happenings as h
from roost.app.engine.features.catalogue import Catalogue
from roost.app.engine.features.hooks.runner import Hooks
from roost.app.engine.features.monitoring.privacy import Facts, Private, as_json, tool_name
from roost.app.engine.features.monitoring.reporter import Reporter, Span, Watch, milliseconds_since
from roost.app.engine.features.plugins import Plugins
from roost.app.extensions.hooks.config import enabled
from roost.app.extensions.hooks.handlers import kind_of
from roost.app.extensions.hooks.outcome import Outcome
from roost.app.extensions.mcp.server import Server
from roost.app.protocol.records import Record
from roost.app.protocol.topics.extensions import SkillInvoked

_CONNECTION = {"connected": "connected", "failed": "failed", "needs-auth": "failed"}


class Extensions(Watch):
    def __init__(self, reporter: Reporter) -> None:
        super().__init__(reporter)
        self._hooks: dict[h.HooksStarted, Span] = {}
        self._servers: dict[str, tuple[str, float]] = {}
        """The status of each, and since when."""

    def opened(self) -> None:
        world = self.session.world
        for plugin in world.feature(Plugins).found.active:
            facts: Facts = {
                "plugin.name": Private(plugin.name, "third-party"),
                "marketplace.name": Private(plugin.marketplace, "third-party"),
                "plugin.scope": plugin.scope,
            }
            self.report.event("plugins", "plugin_loaded", facts)
        for hook in enabled(world.feature(Hooks).known(), world.settings):
            facts = {
                "hook_event": hook.event,
                "hook_type": kind_of(hook.handler),
                "hook_source": Private(hook.origin),
                "hook_matcher": Private(hook.matcher),
            }
            self.report.event("hooks", "hook_registered", facts)

    def see(self, news: Record | h.Happening) -> None:
        match news:
            case h.HooksStarted():
                self._hooks[news] = self.report.begin("hook")
                definitions = {"hook_definitions": Private(as_json(news.labels))}
                self.report.event("hooks", "hook_execution_start", {**_about(news), **definitions})
            case h.HooksEnded(start, outcome) if start in self._hooks:
                self._hooks_ended(start, outcome)
            case h.ServerChanged(server):
                self._server_changed(server)
            case SkillInvoked():
                skill = self.session.world.feature(Catalogue).shelves.skills.items.get(news.name)
                source = skill.source.kind if skill else None
                name = news.name if source == "bundled" else Private(news.name, "custom_skill")
                facts = {"skill.name": name, "skill.source": source}
                self.report.event("skills", "skill_activated", facts)

    def _hooks_ended(self, start: h.HooksStarted, outcome: Outcome | None) -> None:
        span, ran = self._hooks.pop(start), outcome or Outcome()
        said = "\n".join([*ran.blocks, *ran.problems])
        facts: Facts = {
            **_about(start),
            "num_success": len(ran.succeeded),
            "num_blocking": len(ran.blocks),
            "num_non_blocking_error": len(ran.problems),
            "num_cancelled": 0 if outcome else len(start.labels),
            "total_duration_ms": span.milliseconds,
            "error": Private(said) if said else None,
        }
        self.report.event("hooks", "hook_execution_complete", facts)
        self.report.end(span, facts)

    def _server_changed(self, server: Server) -> None:
        before, since = self._servers.get(server.name, ("", time.time()))
        if server.status == before:
            return
        self._servers[server.name] = server.status, time.time()
        facts: Facts = {
            "server_name": Private(server.name),
            "transport_type": server.definition.spec.type,
            "server_scope": server.definition.scope,
            "duration_ms": milliseconds_since(since),
            "error": Private(server.error) if server.error and before != "connected" else None,
        }
        if status := "disconnected" if before == "connected" else _CONNECTION.get(server.status):
            self.report.event("mcp", "mcp_server_connection", {"status": status, **facts})
        else:
            self.report.debug("mcp", server.status, facts)


def _about(start: h.HooksStarted) -> Facts:
    tool = tool_name(start.tool)
    if isinstance(tool, Private):
        name: str | Private = Private(
            f"{start.event}:{tool.text}", f"{start.event}:{tool.otherwise}"
        )
    else:
        name = f"{start.event}:{tool}" if tool else start.event
    return {"hook_event": start.event, "hook_name": name, "num_hooks": len(start.labels)}
