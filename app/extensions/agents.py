"""Agent definitions: a system prompt, and limits on the tools, model and mode."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from roost.app.config.files import BrokenFile
from roost.app.config.launch import Effort, Mode
from roost.app.extensions.documents import Document, Found, ignored_fields
from roost.app.extensions.fields import Words, items_of, read_fields
from roost.app.extensions.sources import UNTRUSTED, Kind, Source, ranked

GENERAL = "general-purpose"
FORK = "fork"
_ORDER: tuple[Kind, ...] = ("managed", "flag", "project", "added", "user", "plugin", "bundled")
_FLAG = Source("flag", Path("--agents"))
# Going on without one of these would give the agent more than its author meant.
_LIMITS = ("tools", "disallowedTools", "permissionMode", "isolation")
_ALIASES = {"Task": "Agent"}


class AgentFields(Struct, frozen=True, rename="camel"):
    name: str = ""
    description: str = ""
    tools: Words | None = None
    disallowed_tools: Words = ""
    model: str = "inherit"
    permission_mode: Mode | Literal["manual"] | None = None
    max_turns: Annotated[int, Meta(ge=1)] | None = None
    skills: Words = ""
    mcp_servers: list[Any] | dict[str, Any] = []
    hooks: dict[str, Any] = {}
    memory: Literal["user", "project", "local"] | None = None
    background: bool = False
    effort: Effort | None = None
    isolation: Literal["worktree"] | None = None
    color: str = ""
    initial_prompt: str = ""


@dataclass(frozen=True)
class AgentType:
    name: str
    path: Path
    source: Source
    fields: AgentFields
    prompt: str

    @property
    def only_looks(self) -> bool:
        """The built-in searchers get no memory files, change nothing and cannot be resumed."""
        return self.source.kind == "bundled" and self.name in ("Explore", "Plan")

    def allows(self, tool: str) -> bool:
        if any(_names(entry, tool) for entry in self._denied() if "(" not in entry):
            return False
        if (tools := self.fields.tools) is None:
            return True
        keeps_notes = self.fields.memory and tool in ("Read", "Write", "Edit")
        return bool(keeps_notes) or any(_names(entry, tool) for entry in items_of(tools))

    def denied_calls(self) -> list[str]:
        """Entries such as `Bash(git push *)`, which are deny rules and leave the tool in place."""
        return [entry for entry in self._denied() if "(" in entry]

    def may_start(self, agent: str) -> bool:
        """`Agent(a, b)` among its tools names the only types that it may start."""
        entries = (entry.partition("(") for entry in items_of(self.fields.tools or ""))
        lists = [rest.removesuffix(")") for tool, _, rest in entries if _names(tool, "Agent")]
        return not lists or any(not names or agent in items_of(names) for names in lists)

    def _denied(self) -> list[str]:
        return items_of(self.fields.disallowed_tools)


def _names(entry: str, tool: str) -> bool:
    name = entry.partition("(")[0]
    name = _ALIASES.get(name, name)
    return fnmatchcase(tool, name) or (name.startswith("mcp__") and tool.startswith(f"{name}__"))


def find_agents(sources: Iterable[Source], given: Mapping[str, Any]) -> Found[AgentType]:
    found = Found[AgentType]()
    for source in ranked([*sources, _FLAG], _ORDER):
        if source is _FLAG:
            agents: Iterable[AgentType | None] = agents_from_flag(given)
        else:
            files = (
                path for place in source.places_of("agents") for path in found.markdown_files(place)
            )
            agents = (found.load(path, source, _define) for path in files)
        for agent in filter(None, agents):
            found.items.setdefault(agent.name, agent)
    return found


def agents_from_flag(given: Mapping[str, Any]) -> list[AgentType]:
    """Unlike a file, a flag with any fault is an error."""
    agents = []
    for name, entry in given.items():
        where = Path(f"--agents {name}")
        if not isinstance(entry, dict) or not isinstance(entry.get("prompt"), str):
            raise BrokenFile(where, 'expected an object with a "description" and a "prompt"')
        agent, problems = _define(Document(where, entry | {"name": name}, entry["prompt"]), _FLAG)
        if problems:
            raise BrokenFile(where, problems[0].replace("ignored", "bad", 1))
        assert agent
        agents.append(agent)
    return agents


def _define(document: Document, source: Source) -> tuple[AgentType | None, list[str]]:
    path = document.path
    if document.problem:
        raise BrokenFile(path, document.problem)
    if not document.meta and path.stem.upper() == "README":
        return None, []
    fields, faults = read_fields(document.meta, AgentFields)
    for key in ("name", "description", *_LIMITS):
        if key in faults:
            raise BrokenFile(path, f"bad {key}. {faults[key]}.")
    if source.kind == "plugin" and not fields.name:
        fields = replace(fields, name=path.stem)
    if not (fields.name and fields.description):
        raise BrokenFile(path, "an agent needs a name and a description")
    if ":" in fields.name:
        raise BrokenFile(path, "an agent's name cannot hold a colon")
    problems = ignored_fields(document, faults)
    if source.kind == "plugin" or not source.is_trusted:
        powerless = replace(fields, hooks={}, mcp_servers=[], permission_mode=None)
        if not source.is_trusted:
            powerless = replace(powerless, memory=None)
        if powerless != fields:
            why = "a plugin's agent cannot set them" if source.is_trusted else UNTRUSTED
            problems.append(f"ignored its hooks, servers and permissions: {why}.")
        fields = powerless
    name = source.qualify(fields.name)
    return AgentType(name, path, source, fields, source.expand(document.body)), problems
