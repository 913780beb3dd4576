"""What a program is told of a session: in `init`, and when it asks."""

import roost
from roost.app.client.commands.registry import Command
from roost.app.headless.commands import COMMANDS
from roost.app.headless.printer import Frame
from roost.app.headless.session import Session
from roost.app.protocol.topics.conversation import ListMemoryFiles, ListModels, MeasureContext
from roost.app.protocol.topics.extensions import ListExtensions
from roost.app.protocol.topics.mcp import ListServers, ServerEntry
from roost.app.protocol.topics.scripts import DescribeOutfit

# SDKs decide from this which parts of the protocol they may use.
_PROTOCOL_OF = "2.1.358"
_RUNNING = ("pending", "connected", "failed", "needs-auth")
_COLOURS = ("blue", "cyan", "green", "yellow", "orange", "purple")


def init_fields(session: Session) -> Frame:
    outfit = session.request(DescribeOutfit(session.id))
    found = session.request(ListExtensions(session.launch, session.id))
    listing = session.request(ListServers(session.id))
    skills = [skill.name for skill in found.skills if skill.is_for_user]
    errors = {"plugin_errors": outfit.plugin_problems, "mcp_server_errors": listing.problems}
    return {
        "cwd": outfit.directory,
        "model": outfit.model,
        "permissionMode": outfit.mode,
        "tools": outfit.tools,
        "mcp_servers": [{"name": s.name, "status": _status(s)} for s in listing.servers],
        "slash_commands": [*_built_in(session), *skills],
        "skills": skills,
        "agents": [agent.name for agent in found.agents],
        "plugins": [{"name": name, "path": path} for name, path in outfit.plugins.items()],
        "output_style": outfit.output_style,
        "apiKeySource": outfit.credential,
        "claude_code_version": _PROTOCOL_OF,
        "roost_version": roost.__version__,
        **{key: [{"message": text} for text in texts] for key, texts in errors.items() if texts},
    }


def greeting(session: Session) -> Frame:
    """The answer to `initialize`."""
    outfit = session.request(DescribeOutfit(session.id))
    found = session.request(ListExtensions(session.launch, session.id))
    commands = [(name, each.description, "") for name, each in _built_in(session).items()]
    commands += ((s.name, s.description, s.argument_hint) for s in found.skills if s.is_for_user)
    return {
        "commands": [
            {"name": name, "description": description, "argumentHint": hint}
            for name, description, hint in commands
        ],
        "agents": [
            {"name": agent.name, "description": agent.description, "model": agent.model}
            for agent in found.agents
        ],
        "models": [
            {"value": model.name, "displayName": model.name, "description": model.id}
            for model in session.request(ListModels(session.id))
        ],
        "account": {"apiKeySource": outfit.credential},
        "output_style": outfit.output_style,
        "available_output_styles": [*found.styles],
        "hooks_applied": outfit.hooks_applied,
        "hook_on_failure_supported": True,
    }


def server_states(session: Session) -> list[Frame]:
    return [
        {
            "name": server.name,
            "status": _status(server),
            "scope": server.scope,
            "tools": [{"name": name, "description": text} for name, text in server.tools.items()],
            **({"error": server.error} if server.error else {}),
        }
        for server in session.request(ListServers(session.id)).servers
    ]


def context_usage(session: Session) -> Frame:
    usage = session.request(MeasureContext(session.id))
    total, window = sum(share.tokens for share in usage.shares), usage.window
    categories = [
        {"name": share.name, "tokens": share.tokens, "color": _COLOURS[n % len(_COLOURS)]}
        for n, share in enumerate(usage.shares)
    ]
    tools = (item for share in usage.shares if share.name == "Tools" for item in share.items)
    return {
        "categories": categories,
        "totalTokens": total,
        "maxTokens": usage.compacts_at or window,
        "rawMaxTokens": window,
        "percentage": round(100 * total / window, 1),
        "model": session.request(DescribeOutfit(session.id)).model,
        "isAutoCompactEnabled": usage.compacts_at is not None,
        "memoryFiles": [{"path": path} for path in session.request(ListMemoryFiles(session.id))],
        "mcpTools": [
            {"name": name, "serverName": name.split("__")[1], "tokens": tokens}
            for name, tokens in tools
            if name.startswith("mcp__")
        ],
        "agents": [],
        "gridRows": [],
    }


def _built_in(session: Session) -> dict[str, Command]:
    is_off = session.launch.flags.disable_slash_commands
    return {} if is_off else {name[1:]: command for name, command in COMMANDS.items()}


def _status(server: ServerEntry) -> str:
    return server.status if server.status in _RUNNING else "disabled"
